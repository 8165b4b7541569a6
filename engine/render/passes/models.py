"""Draws models and crowds: culled, instanced, with the solid parts first and the translucent ones from the back."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.content.assets import Asset
from engine.content.model import Model
from engine.d3d import Buffer, Cull, Topology
from engine.render.arrays import Floats
from engine.render.gpu.flatten import Span
from engine.render.gpu.model import GpuModel, Look
from engine.render.gpu.objects import Owner, Stream
from engine.render.gpu.shader_library import Defines, Variant, defines
from engine.render.gpu.textures import SlotTable
from engine.render.material import Alpha, Material
from engine.render.passes.frame import VERTEX_LIGHT, Frame
from engine.render.passes.instances import Instances, Run, stretches
from engine.render.passes.painter import Painter

_TOPOLOGIES = {"triangles": Topology.TRIANGLE_LIST, "lines": Topology.LINE_LIST, "points": Topology.POINT_LIST}
_ALPHA_DEFINES: dict[Alpha, Defines] = {
    "opaque": defines(),
    "mask": defines(ALPHA_MASK=True),
    "blend": defines(ALPHA_BLEND=True),
    "add": defines(ALPHA_ADD=True),
}
_FADE, _SWAY, _DOUBLE_SIDED = defines(ALPHA_FADE=True), defines(SWAY=True), defines(DOUBLE_SIDED=True)
_BASE_MAP = defines(BASE_MAP=True)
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
    def cull(self) -> Cull:
        return Cull.NONE if self.both_sides else Cull.BACK

    @property
    def placement(self) -> Defines:
        return self.run.batch.mesh.defines | _SWAY if self.material.sway else self.run.batch.mesh.defines


class ModelPass(Owner):
    def __init__(self, painter: Painter) -> None:
        super().__init__(painter.device)
        self._painter = painter
        self._stream = self.own(Stream(self.device, "instances"))
        self._poses = self.own(SlotTable(self.device, "poses"))
        self._instances: Buffer | None = None

    def gather(self, frame: Frame) -> Instances:
        def copy_of(asset: Asset[Model], material: Material) -> GpuModel:
            # A game's shader may sample the textures itself, and unlit colours are exact.
            simplify = frame.preset.thrifty and material.shader is None and material.lighting != "unlit"
            make = partial(GpuModel, self.device, asset, frame.preset, srgb=frame.environment.srgb, simplify=simplify)
            return self._painter.copies.of_asset(asset, ("model", simplify), make)

        return Instances(frame, copy_of, self._poses)

    def draw_shadows(self, frame: Frame, instances: Instances, planes: Floats) -> None:
        rows, runs = instances.select(planes, smallest=frame.preset.smallest_caster * frame.is_perspective)
        parts = [part for run in runs if run.batch.shadow for part in _parts(run)]
        if parts := [part for part in parts if part.is_solid and part.span.topology == "triangles"]:
            self._instances = self._stream.write(rows)
            for part in parts:
                self._draw_shadow(frame, part)

    def draw_solid(self, frame: Frame, instances: Instances) -> tuple[Floats, list[_Part]]:
        """Return what is left for `draw_translucent`."""
        rows, runs = instances.select(frame.planes, nearest_first=True)
        depths = rows[:, 3:12:4] @ frame.forward
        by_variant: dict[Variant, list[_Part]] = defaultdict(list)
        translucent = []
        for part in (part for run in sorted(runs, key=lambda run: depths[run.first]) for part in _parts(run)):
            if part.is_solid and not part.run.is_fading:
                by_variant[self._solid_variant(frame, part)].append(part)
            else:
                translucent.append(part)
        if by_variant:
            self._instances = self._stream.write(rows)
        for variant, parts in by_variant.items():
            for part in parts:
                self._painter.set_states(cull=part.cull, mirrored=part.run.is_mirrored)
                self._dress(frame, variant, part)
                self._draw(variant, part, part.run.first, part.run.count)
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

        self._instances, kinds = self._stream.write(rows[order]), kinds[order]
        for first, end in stretches(kinds):
            part = parts[kinds[first]]
            variant = self._painter.variant(part.material, _defines(frame, part))
            self._dress(frame, variant, part)
            # The inside of a glass must be drawn before its outside, which blends over it.
            is_two_layers = part.both_sides and part.alpha == "blend" and part.span.topology == "triangles"
            for cull in (Cull.FRONT, Cull.BACK) if is_two_layers else (part.cull,):
                self._painter.set_states(
                    blend=True, write_depth=part.is_solid, cull=cull, mirrored=part.run.is_mirrored
                )
                self._draw(variant, part, first, end - first)

    def _solid_variant(self, frame: Frame, part: _Part) -> Variant:
        macros = _defines(frame, part)
        is_prelit = macros >= VERTEX_LIGHT and part.alpha == "opaque" and not part.look.is_textured
        return self._painter.variant(part.material, macros, "prelit.fx" if is_prelit else "standard.fx")

    def _draw_shadow(self, frame: Frame, part: _Part) -> None:
        run, technique = part.run, None
        variant = self._painter.own_variant(part.material, _defines(frame, part)) if part.material.shader else None
        if variant and "Shadow" in variant.effect.techniques:
            technique = "Shadow"
            self._dress(frame, variant, part)
        elif part.alpha == "mask":
            macros = part.placement | _ALPHA_DEFINES["mask"] | (part.look.defines & _BASE_MAP)
            variant = self._painter.shaders.stock("shadow.fx", macros)
            variant.offer_lasting(part.look.values)
        else:
            variant = self._painter.shaders.stock("shadow.fx", part.placement)
            part = part._replace(span=part.span._replace(first=part.span.first + run.batch.mesh.welded_offset))
        self._painter.set_states(cull=part.cull, mirrored=run.is_mirrored)
        self._draw(variant, part, run.first, run.count, technique)

    def _dress(self, frame: Frame, variant: Variant, part: _Part) -> None:
        variant.offer_lasting(part.look.values)
        self._painter.assign(frame, variant, part.material)

    def _draw(self, variant: Variant, part: _Part, first: int, count: int, technique: str | None = None) -> None:
        mesh, poses, span = part.run.batch.mesh, part.run.batch.poses, part.span
        if poses is not None:
            variant.offer({"Poses": poses.texture, "MorphOffsets": mesh.morph_offsets.texture})
        if part.material.sway:
            variant.offer({"Sway": part.material.sway})
        self._painter.set_input(mesh.layout, [mesh.vertices, self._instances], mesh.indices, _TOPOLOGIES[span.topology])
        for _ in variant.passes(technique):
            self.device.context.draw_indexed_instanced(span.length, count, span.first, 0, first)


def _defines(frame: Frame, part: _Part) -> Defines:
    is_unlit = part.look.source.unlit or part.span.topology != "triangles"
    lighting = part.material.lighting or ("unlit" if is_unlit else frame.environment.lighting)
    if lighting == "pbr" and frame.preset.thrifty and part.look.is_matt and part.material.keeps_surface:
        lighting = "lambert"
    macros = frame.lit(lighting, is_fine=part.run.is_fine and not part.both_sides)
    macros |= part.placement | part.look.defines | _ALPHA_DEFINES[part.alpha]
    if part.both_sides:
        macros |= _DOUBLE_SIDED
    return macros | _FADE if part.run.is_fading and part.is_solid else macros


def _parts(run: Run) -> list[_Part]:
    material, parts = run.batch.material, []
    for span in run.batch.mesh.spans:
        look = run.batch.model.look(span.material)
        both_sides = look.source.double_sided if material.double_sided is None else material.double_sided
        both_sides |= run.batch.mesh.turns_inside_out
        parts.append(_Part(run, span, look, material, material.alpha or look.source.alpha_mode, both_sides))
    return parts
