"""Works out once how each bucket of instances is drawn, so that a frame only looks that up."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from engine.base.arrays import Floats
from engine.d3d import Cull, Topology
from engine.render.gpu.flatten import Span
from engine.render.gpu.heap import Arena, SlotHeap
from engine.render.gpu.model import NO_LOOK, Look
from engine.render.gpu.shader_library import NO_DEFINES, Defines, defines
from engine.render.material import AS_MODELLED, Alpha, Material
from engine.render.passes.frame import VERTEX_LIGHT, Frame
from engine.render.passes.instance_kernels import COARSE, FADING, MIRRORED
from engine.render.passes.instances import Bucket
from engine.render.passes.painter import Painter

_TOPOLOGIES = {"triangles": Topology.TRIANGLE_LIST, "lines": Topology.LINE_LIST, "points": Topology.POINT_LIST}
_ALPHA_DEFINES: dict[Alpha, Defines] = {
    "opaque": defines(),
    "mask": defines(ALPHA_MASK=True),
    "blend": defines(ALPHA_BLEND=True),
    "add": defines(ALPHA_ADD=True),
}
_BASE_MAP = defines(BASE_MAP=True)


class Brush(NamedTuple):
    """All that is bound for a draw. Draws that have the same brush follow one another with nothing in between."""

    arena: Arena
    topology: Topology
    cull: Cull
    mirrored: bool
    is_posed: bool
    morphs: SlotHeap | None
    sway: float
    macros: Defines = NO_DEFINES
    stock: str = "standard.fx"
    """The shader, unless the material has its own."""
    technique: str | None = None
    material: Material = AS_MODELLED
    look: Look = NO_LOOK
    alpha: Alpha = "opaque"
    is_fading: bool = False

    @property
    def is_solid(self) -> bool:
        return self.alpha in ("opaque", "mask")


class Stroke(NamedTuple):
    """One draw of a bucket, but for which instances it has."""

    brush: int
    label: str
    length: int
    first: int
    centre: Floats


class Brushes:
    """Numbers the brushes. It holds for one `Frame.style`, one numbering of the buckets and one set of shaders."""

    def __init__(self, painter: Painter) -> None:
        self.all: list[Brush] = []
        self.seen: dict[int, list[Stroke]] = {}
        """By a bucket's number, for the camera."""
        self.cast: dict[int, list[Stroke]] = {}
        """The same for the sun."""
        self._painter = painter
        self._numbers: dict[Hashable, int] = {}

    def for_camera(self, frame: Frame, bucket: Bucket) -> list[Stroke]:
        level = bucket.batch.mesh.level(bucket.level)
        return [self._stroke(_lit(frame, bucket, span), bucket, span) for span in level.spans]

    def for_sun(self, frame: Frame, bucket: Bucket) -> list[Stroke]:
        level, strokes = bucket.batch.mesh.level(bucket.level), []
        for span in level.spans:
            lit = _lit(frame, bucket, span)
            if not lit.is_solid or span.topology != "triangles":
                continue
            own = self._painter.own_variant(lit.material, lit.macros)
            sway = 0 if bucket.batch.has_still_shadow else lit.sway
            macros = bucket.batch.mesh.defines | defines(SWAY=bool(sway))
            brush = _bare(bucket, span)._replace(stock="shadow.fx", macros=macros, sway=sway)
            if own and "Shadow" in own.effect.techniques:
                brush = lit._replace(technique="Shadow")
            elif lit.alpha == "mask":
                macros |= _ALPHA_DEFINES["mask"] | (lit.look.defines & _BASE_MAP)
                brush = brush._replace(macros=macros, look=lit.look)
            else:
                span = span._replace(first=span.first + level.welded_offset)
            strokes.append(self._stroke(brush, bucket, span))
        return strokes

    def _stroke(self, brush: Brush, bucket: Bucket, span: Span) -> Stroke:
        if brush not in self._numbers:
            self._numbers[brush] = len(self.all)
            self.all.append(brush)
        return Stroke(self._numbers[brush], bucket.batch.model.name, span.length, span.first, span.centre)


def _bare(bucket: Bucket, span: Span) -> Brush:
    """What puts the triangles in their place."""
    batch, mesh = bucket.batch, bucket.batch.mesh
    wanted = batch.material.double_sided
    both_sides = batch.model.model.materials[span.material].double_sided if wanted is None else wanted
    cull = Cull.NONE if both_sides or mesh.turns_inside_out else Cull.BACK
    mirrored = bool(bucket.kind & MIRRORED)
    return Brush(
        mesh.arena, _TOPOLOGIES[span.topology], cull, mirrored, batch.is_posed, mesh.morph_offsets, batch.material.sway
    )


def _lit(frame: Frame, bucket: Bucket, span: Span) -> Brush:
    """The brush with what the model and the game's material together say about the span."""
    brush, material, model = _bare(bucket, span), bucket.batch.material, bucket.batch.model
    source, look = model.model.materials[span.material], model.look(span.material)
    alpha, both_sides = material.alpha or source.alpha_mode, brush.cull is Cull.NONE
    is_fading = bool(bucket.kind & FADING) and alpha in ("opaque", "mask")

    is_unlit = source.unlit or span.topology != "triangles"
    lighting = material.lighting or ("unlit" if is_unlit else frame.environment.lighting)
    if lighting == "pbr" and frame.preset.thrifty and look.is_matt and material.keeps_surface:
        lighting = "lambert"
    # In even light a flat triangle is the same all over, however large it is.
    is_fine = not bucket.kind & COARSE or (frame.has_even_light and bucket.batch.mesh.flat.is_faceted)
    macros = frame.lit(lighting, is_fine=is_fine and not both_sides)
    macros |= bucket.batch.mesh.defines | look.defines | _ALPHA_DEFINES[alpha]
    if material.sway:
        macros |= defines(SWAY=True, STILL_SHADOW=bucket.batch.has_still_shadow)
    macros |= defines(DOUBLE_SIDED=both_sides, ALPHA_FADE=is_fading, DISSOLVE=material.dissolve > 0)
    is_prelit = macros >= VERTEX_LIGHT and alpha == "opaque" and not is_fading and not look.is_textured
    stock = "prelit.fx" if is_prelit else "standard.fx"
    return brush._replace(macros=macros, stock=stock, material=material, look=look, alpha=alpha, is_fading=is_fading)
