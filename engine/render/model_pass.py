"""Draws models and crowds: culled, instanced, with the solid parts first and the translucent ones from the back."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from engine.content.assets import Asset
from engine.content.model import Model
from engine.d3d import Buffer, Topology
from engine.render.arrays import Floats
from engine.render.flatten import Span
from engine.render.frame import Frame
from engine.render.gpu import Owner, Stream
from engine.render.gpu_model import GpuModel, Look
from engine.render.instances import Instances, Run, stretches
from engine.render.material import Alpha, Material
from engine.render.painter import Painter
from engine.render.shader_library import Defines, Variant, defines
from engine.render.textures import SlotTable

_TOPOLOGIES = {"triangles": Topology.TRIANGLE_LIST, "lines": Topology.LINE_LIST, "points": Topology.POINT_LIST}
_ALPHA_DEFINES: dict[Alpha, Defines] = {
    "opaque": defines(),
    "mask": defines(ALPHA_MASK=True),
    "blend": defines(ALPHA_BLEND=True),
    "add": defines(ALPHA_ADD=True),
}
_FADE, _SWAY, _DOUBLE_SIDED = defines(ALPHA_FADE=True), defines(SWAY=True), defines(DOUBLE_SIDED=True)
_BASE_MAP = defines(BASE_MAP=True)
_NO_MATERIAL = Material()
_MOST_SORTED_DRAWS = 512  # past this, translucent instances are sorted only among their own kind


class _Part(NamedTuple):
    """One span of a run's mesh, with what the model and the game's material together say about it."""

    run: Run
    span: Span
    look: Look
    material: Material
    alpha: Alpha
    both_sides: bool

    @property
    def is_solid(self) -> bool:
        return self.alpha in ("opaque", "mask")

    @property
    def placement(self) -> Defines:
        return self.run.batch.mesh.defines | _SWAY if self.material.sway else self.run.batch.mesh.defines


class ModelPass(Owner):
    def __init__(self, painter: Painter) -> None:
        super().__init__(painter.device)
        self._painter = painter
        self._stream = self.own(Stream(self.device, "instances"))
        self._poses = self.own(SlotTable(self.device, "poses"))

    def gather(self, frame: Frame) -> Instances:
        def copy_of(asset: Asset[Model]) -> GpuModel:
            return self._painter.copies.of_asset(
                asset,
                "model",
                lambda: GpuModel(self.device, asset.value, asset.name, frame.preset, srgb=frame.environment.srgb),
            )

        return Instances(frame, copy_of, self._poses)

    def draw_shadows(self, frame: Frame, instances: Instances, planes: Floats) -> None:
        rows, runs = instances.select(planes)
        parts = [part for run in runs if run.batch.shadow for part in _parts(run)]
        parts = [part for part in parts if part.is_solid and part.span.topology == "triangles"]
        if not parts:
            return
        buffer = self._stream.write(rows)
        for part in parts:
            self._painter.set_states(both_sides=part.both_sides, mirrored=part.run.is_mirrored)
            own = part.material.shader and self._painter.own_variant(part.material, self._defines(frame, part))
            if own and "Shadow" in own.effect.techniques:
                self._draw(frame, own, part, buffer, part.run.first, part.run.count, "Shadow")
                continue
            macros = part.placement
            if part.alpha == "mask":
                macros |= _ALPHA_DEFINES["mask"] | (part.look.defines & _BASE_MAP)
            variant = self._painter.shaders.stock("shadow.fx", macros)
            self._draw(None, variant, part, buffer, part.run.first, part.run.count)

    def draw_solid(self, frame: Frame, instances: Instances) -> tuple[Floats, list[_Part]]:
        """Return what is left for `draw_translucent`."""
        rows, runs = instances.select(frame.planes)
        solid, translucent = [], []
        for run in runs:
            for part in _parts(run):
                if part.is_solid and not run.is_fading:
                    solid.append((self._painter.variant(run.batch.material, self._defines(frame, part)), part))
                else:
                    translucent.append(part)
        if solid:
            buffer = self._stream.write(rows)
            for variant, part in sorted(solid, key=lambda pair: (pair[1].alpha == "mask", pair[0].key)):
                self._painter.set_states(both_sides=part.both_sides, mirrored=part.run.is_mirrored)
                self._draw(frame, variant, part, buffer, part.run.first, part.run.count)
        return rows, translucent

    def draw_translucent(self, frame: Frame, rows: Floats, parts: list[_Part]) -> None:
        if not parts:
            return
        members = np.concatenate([np.arange(part.run.first, part.run.first + part.run.count) for part in parts])
        kinds = np.repeat(np.arange(len(parts)), [part.run.count for part in parts])
        centres = np.array([(*part.span.centre, 1) for part in parts], np.float32)[kinds]
        rows = rows[members]
        nearness = -np.einsum("nij,nj->ni", rows[:, :12].reshape(-1, 3, 4), centres) @ frame.forward
        order = np.argsort(nearness, kind="stable")
        if np.count_nonzero(np.diff(kinds[order])) > max(_MOST_SORTED_DRAWS, len(parts)):
            order = np.lexsort((nearness, kinds))

        buffer, kinds = self._stream.write(rows[order]), kinds[order]
        for first, end in stretches(kinds):
            part = parts[kinds[first]]
            self._painter.set_states(
                blend=True, write_depth=part.is_solid, both_sides=part.both_sides, mirrored=part.run.is_mirrored
            )
            variant = self._painter.variant(part.run.batch.material, self._defines(frame, part))
            self._draw(frame, variant, part, buffer, first, end - first)

    def _defines(self, frame: Frame, part: _Part) -> Defines:
        is_unlit = part.look.source.unlit or part.span.topology != "triangles"
        lighting = part.material.lighting or ("unlit" if is_unlit else frame.environment.lighting)
        macros = frame.lit(lighting) | part.placement | part.look.defines | _ALPHA_DEFINES[part.alpha]
        if part.both_sides:
            macros |= _DOUBLE_SIDED
        return macros | _FADE if part.run.is_fading and part.is_solid else macros

    def _draw(
        self,
        frame: Frame | None,
        variant: Variant,
        part: _Part,
        instances: Buffer,
        first: int,
        count: int,
        technique: str | None = None,
    ) -> None:
        """With no `frame`, the game's own constants are left out, as the stock shadow shader has none of them."""
        batch, span = part.run.batch, part.span
        variant.offer_lasting(part.look.values)
        if batch.poses is not None:
            variant.offer({"Poses": batch.poses.texture, "MorphOffsets": batch.mesh.morph_offsets.texture})
        if part.material.sway:
            variant.offer({"Sway": part.material.sway})
        if frame is not None:
            self._painter.assign(frame, variant, batch.material)

        mesh = batch.mesh
        self._painter.set_input(mesh.layout, [mesh.vertices, instances], mesh.indices, _TOPOLOGIES[span.topology])
        for _ in variant.passes(technique):
            self.device.context.draw_indexed_instanced(span.length, count, span.first, 0, first)


def _parts(run: Run) -> list[_Part]:
    material, parts = run.batch.material or _NO_MATERIAL, []
    for span in run.batch.mesh.spans:
        look = run.batch.model.look(span.material)
        both_sides = look.source.double_sided if material.double_sided is None else material.double_sided
        parts.append(_Part(run, span, look, material, material.alpha or look.source.alpha_mode, both_sides))
    return parts
