"""Resolves each bucket of instances to its draw calls and their state once, so that a frame only looks them up."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple
from weakref import ref

import numpy as np
from numpy.typing import NDArray

from engine.d3d import Cull, Topology
from engine.render.gpu.flatten import Submesh
from engine.render.gpu.heap import GeometryPool, TextureHeap
from engine.render.gpu.macros import NO_DEFINES, PBR_ONLY, Defines, defines, listed
from engine.render.gpu.materials import NO_MATERIAL, GpuMaterial, alpha_cutoff
from engine.render.material import DEFAULT_MATERIAL, Alpha, Material
from engine.render.passes.context import PassContext
from engine.render.passes.draw_kernels import CALL, DRAW, GROUP, group_draws
from engine.render.passes.frame import VERTEX_LIGHT, Frame
from engine.render.passes.instance_kernels import BUCKET, COARSE, FADING, MIRRORED
from engine.render.passes.instances import Bucket, Instances
from engine.render.quads import DECAL_SHADER
from engine.world.rows import grown

_TOPOLOGIES = {"triangles": Topology.TRIANGLE_LIST, "lines": Topology.LINE_LIST, "points": Topology.POINT_LIST}
_ALPHA_DEFINES: dict[Alpha, Defines] = {
    "opaque": defines(),
    "mask": defines(ALPHA_MASK=True),
    "blend": defines(ALPHA_BLEND=True),
    "add": defines(ALPHA_ADD=True),
}
_BILLBOARDS = {None: NO_DEFINES, "facing": defines(BILLBOARD=1), "upright": defines(BILLBOARD=2)}
_NORMALS_MACROS = listed("normals.fx")
_SILHOUETTE_MACROS = listed("silhouette.fx")
_TRANSMISSION = defines(TRANSMISSION=True)
_BASE_MAP = defines(BASE_MAP=True)


class DrawState(NamedTuple):
    """Everything that is bound for a draw. Draws with the same state need no rebinding between them."""

    pool: GeometryPool
    topology: Topology
    cull: Cull
    mirrored: bool
    is_posed: bool
    morphs: TextureHeap | None
    sway: float
    macros: Defines = NO_DEFINES
    stock: str = "standard.fx"
    """The shader, unless the material has its own."""
    technique: str | None = None
    material_ref: ref[Material] = ref(DEFAULT_MATERIAL)
    gpu_material: GpuMaterial = NO_MATERIAL
    alpha: Alpha = "opaque"
    cutoff: float | None = None
    """As `alpha_cutoff` gives it."""
    is_stock: bool = False
    """Whether the stock shader draws even if the material has its own, as for shadows and normals."""
    is_fading: bool = False
    screen_reads: frozenset[str] = frozenset()
    """The screen textures that its shader samples. They hold the opaque scene, so it is drawn after that."""

    @property
    def material(self) -> Material:
        return self.material_ref() or DEFAULT_MATERIAL

    @property
    def is_opaque(self) -> bool:
        return self.alpha in ("opaque", "mask")

    def for_normals(self) -> DrawState:
        macros = self.macros & _NORMALS_MACROS
        return self._replace(stock="normals.fx", macros=macros, is_stock=True)

    def for_silhouette(self) -> DrawState:
        return self._replace(stock="silhouette.fx", macros=self.macros & _SILHOUETTE_MACROS, is_stock=True)


Calls = Iterator[tuple[DrawState, Submesh]]
Table = NDArray[np.int32]


class Draws(NamedTuple):
    """The draws of one view. `draw_kernels` explains the tables."""

    groups: Table
    draws: Table
    sources: Table


class DrawTable:
    """The calls of each bucket in one kind of pass, and their states, which are numbered.

    It is valid for one variant key, bucket numbering and shader version.
    """

    def __init__(
        self, gpu: PassContext, instances: Instances, resolve: Callable[[PassContext, Frame, Bucket], Calls]
    ) -> None:
        self.states: list[DrawState] = []
        self.labels: list[dict[int, str]] = []
        """For each state, the names of its models by their first indices."""
        self.calls = np.zeros((0, CALL), np.int32)
        self._gpu, self._instances, self._resolve = gpu, instances, resolve
        self._call_count = 0
        self._numbers: dict[DrawState, int] = {}
        self._adapted: dict[object, DrawState] = {}
        self._spans, self._group_of = np.zeros((0, 2), np.int32), np.zeros(0, np.int32)

    def draws_of(self, frame: Frame, runs: Table) -> Draws:
        if len(self._spans) < self._instances.bucket_count:
            self._spans = grown(self._spans, 2 * self._instances.bucket_count, -1)
        groups, sources = np.empty((len(self.states), GROUP), np.int32), np.empty(self._call_count, np.int32)
        draws = np.empty((self._call_count, DRAW), np.int32)
        count = group_draws(runs, self._spans, self.calls, self._group_of, groups, draws, sources)
        if count >= 0:
            return Draws(groups[:count], draws, sources)
        for bucket in runs[self._spans[runs[:, BUCKET], 0] < 0, BUCKET].tolist():
            self._add(frame, bucket)
        return self.draws_of(frame, runs)

    def adapted(self, number: int, adapt: Callable[[DrawState], DrawState]) -> DrawState:
        """A state as another pass has it, such as `DrawState.for_normals`."""
        if (number, adapt) not in self._adapted:
            self._adapted[number, adapt] = adapt(self.states[number])
        return self._adapted[number, adapt]

    def _add(self, frame: Frame, number: int) -> None:
        bucket, first = self._instances.bucket(number), self._call_count
        for state, submesh in self._resolve(self._gpu, frame, bucket):
            if (index := self._numbers.setdefault(state, len(self.states))) == len(self.states):
                self.states.append(state)
                self.labels.append({})
            if self._call_count == len(self.calls):  # there are never more states than calls
                self.calls = grown(self.calls, 2 * self._call_count + 16)
                self._group_of = np.full(len(self.calls), -1, np.int32)
            centre = submesh.centre.astype(np.float32).view(np.int32).tolist()
            self.calls[self._call_count] = index, submesh.length, submesh.first, *centre
            self.labels[index][submesh.first] = bucket.batch.model.name
            self._call_count += 1
        self._spans[number] = first, self._call_count


def camera_calls(gpu: PassContext, frame: Frame, bucket: Bucket) -> Calls:
    for submesh in bucket.batch.mesh.lod(bucket.lod).submeshes:
        state = _shaded_state(frame, bucket, submesh)
        if (name := state.material.shader) and (custom := gpu.custom_variant(state.material, state.macros)):
            (gpu.rigid_shaders.discard if custom.moves_vertices else gpu.rigid_shaders.add)(name)
            state = state._replace(screen_reads=custom.screen_reads)
        yield state, submesh


def shadow_calls(gpu: PassContext, frame: Frame, bucket: Bucket) -> Calls:
    lod = bucket.batch.mesh.lod(bucket.lod)
    for submesh in lod.submeshes:
        lit = _shaded_state(frame, bucket, submesh)
        is_clear = (
            lit.macros >= _TRANSMISSION
            and lit.material.constants.get("Transmission", lit.gpu_material.values["Transmission"]) > 0.5
        )
        if not lit.is_opaque or is_clear or submesh.topology != "triangles":
            continue
        own = gpu.custom_variant(lit.material, lit.macros)
        sway = 0 if bucket.batch.has_static_shadow else lit.sway
        macros = bucket.batch.mesh.defines | defines(SWAY=bool(sway)) | _BILLBOARDS[lit.material.billboard]
        state = _geometry_state(bucket, submesh)._replace(stock="shadow.fx", macros=macros, sway=sway)
        if own and "Shadow" in own.effect.techniques:
            state = lit._replace(technique="Shadow")
        elif lit.alpha == "mask":
            macros |= _ALPHA_DEFINES["mask"] | (lit.gpu_material.defines & _BASE_MAP)
            state = lit._replace(stock="shadow.fx", macros=macros, sway=sway, is_stock=True)
        else:
            submesh = submesh._replace(first=submesh.first + lod.welded_offset)
        yield state, submesh


def _geometry_state(bucket: Bucket, submesh: Submesh) -> DrawState:
    """Geometry and rasteriser state only."""
    batch, mesh = bucket.batch, bucket.batch.mesh
    wanted = batch.material.double_sided
    both_sides = batch.model.model.materials[submesh.material].double_sided if wanted is None else wanted
    cull = Cull.NONE if both_sides or mesh.is_mirrored_by_clip else Cull.BACK
    mirrored = bool(bucket.kind & MIRRORED)
    return DrawState(
        mesh.pool,
        _TOPOLOGIES[submesh.topology],
        cull,
        mirrored,
        batch.is_posed,
        mesh.morph_offsets,
        batch.material.sway,
    )


def _shaded_state(frame: Frame, bucket: Bucket, submesh: Submesh) -> DrawState:
    """The full state, from the model's material and the game's overrides."""
    state, material, model = _geometry_state(bucket, submesh), bucket.batch.material, bucket.batch.model
    source, gpu_material = model.model.materials[submesh.material], model.material(submesh.material, material)
    alpha, both_sides = material.alpha or source.alpha_mode, state.cull is Cull.NONE
    is_fading = bool(bucket.kind & FADING) and alpha in ("opaque", "mask")

    is_unlit = source.unlit or submesh.topology != "triangles"
    lighting = material.lighting or ("unlit" if is_unlit else frame.environment.lighting)
    if lighting == "pbr" and frame.preset.vertex_lighting and gpu_material.is_matt and material.keeps_surface:
        lighting = "lambert"
    # With no fog or point lights, a flat triangle of any size can be lit per vertex.
    small_triangles = not bucket.kind & COARSE or (frame.has_uniform_lighting and bucket.batch.mesh.flat.is_faceted)
    macros = frame.lit(lighting, small_triangles=small_triangles and not both_sides and material.shader != DECAL_SHADER)
    macros |= bucket.batch.mesh.defines | gpu_material.defines | _ALPHA_DEFINES[alpha] | _BILLBOARDS[material.billboard]
    if material.sway:
        macros |= defines(SWAY=True, STATIC_SHADOW=bucket.batch.has_static_shadow)
    if lighting != "pbr":
        macros -= PBR_ONLY
    macros |= defines(GLOSSY=lighting == "pbr" and not (gpu_material.is_matt and material.keeps_surface))
    macros |= defines(SCREEN_SPACE=material.screen_space and macros >= _BASE_MAP)
    macros |= defines(DOUBLE_SIDED=both_sides, ALPHA_FADE=is_fading)
    macros |= defines(DISSOLVE=material.dissolve > 0 and bool(bucket.kind & FADING))
    is_vertex_lit = macros >= VERTEX_LIGHT and alpha == "opaque" and not is_fading and not gpu_material.is_textured
    stock = "vertex_lit.fx" if is_vertex_lit else "standard.fx"
    return state._replace(
        macros=macros,
        stock=stock,
        material_ref=ref(material),
        gpu_material=gpu_material,
        alpha=alpha,
        cutoff=alpha_cutoff(source, material),
        is_fading=is_fading,
        screen_reads=frozenset({"Scene"} if macros >= _TRANSMISSION else ()),
    )
