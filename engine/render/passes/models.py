"""The model passes: culled and instanced, opaque front to back, then translucent back to front."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Floats
from engine.content.assets import Asset
from engine.content.model import Model
from engine.d3d import Buffer, Comparison, Cull, DepthStencilDesc, Topology
from engine.d3d.state_block import States
from engine.render.gpu.model import GpuModel
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.vertices import DynamicBuffer
from engine.render.material import Material
from engine.render.passes.context import PassContext
from engine.render.passes.draw_calls import Draws, DrawState, DrawTable, Table, camera_calls, shadow_calls
from engine.render.passes.draw_kernels import DRAW, GROUP, draw_in_order, list_members
from engine.render.passes.frame import Frame
from engine.render.passes.instance_kernels import ROW
from engine.render.passes.instances import CullParams, Instances
from engine.render.quads import DECAL_SHADER

_MAX_SORTED_DRAWS = 512  # past this, translucent instances are sorted only within each draw call
_FLUSH_INDICES = 3 * 12_000
_FAR_QUEUE_DEPTH = 50_000  # millimetres; farther models are drawn after the terrain, which often occludes them
_BEHIND = DepthStencilDesc(depth_write=False, depth_func=Comparison.GREATER)
_NO_DRAWS = Draws(np.zeros((0, GROUP), np.int32), np.zeros((0, DRAW), np.int32), np.zeros(0, np.int32))

Group = list[int]
"""Draws of one state: its number, the depth of the first, and the start and end of their rows."""


class Queues(NamedTuple):
    """A view's render queues. Other passes are drawn between them."""

    table: DrawTable
    draws: Draws
    buffer: Buffer | None
    """The instances of the opaque queues."""
    rows: Floats
    near: list[Group]
    far: list[Group]
    silhouetted: list[Group]
    translucent: list[Group]
    decals: list[Group]

    @property
    def screen_reads(self) -> frozenset[str]:
        return frozenset().union(
            *[self.table.states[group[0]].screen_reads for group in self.translucent + self.decals]
        )


class ModelPass(ResourceOwner):
    def __init__(self, gpu: PassContext) -> None:
        super().__init__(gpu.device)
        self.instances = Instances(self._gpu_model, gpu.pools.poses, gpu.rigid_shaders)
        self._gpu = gpu
        self._opaque = self.own(DynamicBuffer(self.device, "instances"))
        self._overlay = self.own(DynamicBuffer(self.device, "overlay instances"))
        self._casters = self.own(DynamicBuffer(self.device, "shadow casters"))
        self._translucent = self.own(DynamicBuffer(self.device, "translucent instances"))
        self._behind = self.device.states.get(_BEHIND)
        self._cache_version = gpu.models.version
        self._color_tables: dict[object, DrawTable] = {}  # by `Frame.variant_key`
        self._shadow_tables: dict[object, DrawTable] = {}
        self._tables_key: object = None

    def gather(self, frame: Frame) -> None:
        gpu = self._gpu
        if self._cache_version != gpu.models.version:
            self._cache_version = gpu.models.version
            self.instances.reset()
        self.instances.gather(frame)
        if (key := (self.instances.version, gpu.shaders.version, gpu.pools.lods.finished)) != self._tables_key:
            self._tables_key = key
            self._color_tables = defaultdict(partial(DrawTable, gpu, self.instances, camera_calls))
            self._shadow_tables = defaultdict(partial(DrawTable, gpu, self.instances, shadow_calls))

    def draw_shadows(self, frame: Frame, params: CullParams) -> None:
        rows, runs = self.instances.select(frame, params)
        table = self._shadow_tables[frame.variant_key]
        if len(runs) and len((found := table.draws_of(frame, runs)).groups):
            self._draw_opaque(frame, table, self._casters.write(rows), found.draws, found.groups.tolist())

    def cull(self, frame: Frame, *, is_overlay: bool = False) -> Queues:
        """Build a view's queues. They are valid until the next view of the same kind is culled."""
        params = CullParams(frame.planes, frame.pixel_footprint(frame.preset.model_error))
        rows, runs = self.instances.select(frame, params, nearest_first=True)
        table = self._color_tables[frame.variant_key]
        draws = table.draws_of(frame, runs) if len(runs) else _NO_DRAWS
        queues: list[list[Group]] = [[], [], [], [], []]
        near, far, silhouetted, translucent, decals = queues
        for group in draws.groups.tolist():
            state = table.states[group[0]]
            if state.is_fading or not state.is_opaque or state.screen_reads:
                (decals if state.material.shader == DECAL_SHADER else translucent).append(group)
            elif state.material.silhouette:
                silhouetted.append(group)
            else:
                (near if group[1] < _FAR_QUEUE_DEPTH else far).append(group)
        buffer = (self._overlay if is_overlay else self._opaque).write(rows) if near or far or silhouetted else None
        return Queues(table, draws, buffer, rows.copy() if translucent or decals else rows, *queues)

    def draw_opaque(self, frame: Frame, queues: Queues, queue: list[Group]) -> None:
        self._draw_opaque(frame, queues.table, queues.buffer, queues.draws.draws, queue)

    def draw_silhouetted(self, frame: Frame, queues: Queues) -> None:
        """All silhouettes come before these models themselves, so that neither a limb nor a held thing hides one."""
        gpu, table = self._gpu, queues.table
        for number, _, start, end in queues.silhouetted:
            state = table.adapted(number, DrawState.for_silhouette)
            blend, _, rasterizer = gpu.states(cull=state.cull, mirrored=state.mirrored)
            states = blend, self._behind, rasterizer
            color = frame.env_constants.linear_rgb(state.material.silhouette or ())
            gpu.variant(state.material, state.macros, state.stock, is_stock=True).assign({"SilhouetteColor": color})
            self._submit(frame, state, states, queues.buffer, queues.draws.draws[start:end], table.labels[number])
        self.draw_opaque(frame, queues, queues.silhouetted)

    def draw_normals(self, frame: Frame, queues: Queues) -> None:
        opaque = queues.near + queues.far + queues.silhouetted
        self._draw_opaque(frame, queues.table, queues.buffer, queues.draws.draws, opaque, DrawState.for_normals)

    def draw_translucent(self, frame: Frame, queues: Queues, queue: list[Group]) -> None:
        if not queue:
            return
        rows, draws, groups = _back_to_front(frame, queues, np.array(queue, np.int32))
        buffer = self._translucent.write(rows)
        for number, _, start, end in groups.tolist():
            state, labels = queues.table.states[number], queues.table.labels[number]
            # Double-sided translucency: back faces first, then front faces over them.
            if state.cull is Cull.NONE and state.alpha == "blend" and state.topology is Topology.TRIANGLE_LIST:
                steps = [(cull, draws[n : n + 1]) for n in range(start, end) for cull in (Cull.FRONT, Cull.BACK)]
            else:
                steps = [(state.cull, draws[start:end])]
            for cull, its_draws in steps:
                states = self._gpu.states(
                    blend=state.is_fading or not state.is_opaque,
                    write_depth=state.is_opaque,
                    cull=cull,
                    mirrored=state.mirrored,
                )
                self._submit(frame, state, states, buffer, its_draws, labels)

    def _draw_opaque(
        self,
        frame: Frame,
        table: DrawTable,
        buffer: Buffer | None,
        draws: Table,
        groups: list[Group],
        adapt: Callable[[DrawState], DrawState] | None = None,
    ) -> None:
        for number, _, start, end in groups:
            state = table.adapted(number, adapt) if adapt else table.states[number]
            states = self._gpu.states(cull=state.cull, mirrored=state.mirrored)
            if self._gpu.needs_flushes:
                for chunk in _chunks(draws[start:end]):
                    self._submit(frame, state, states, buffer, chunk, table.labels[number])
                    self._gpu.flush_if_software()
            else:
                self._submit(frame, state, states, buffer, draws[start:end], table.labels[number])

    def _submit(
        self,
        frame: Frame,
        state: DrawState,
        states: States,
        buffer: Buffer | None,
        draws: Table,
        labels: dict[int, str],
    ) -> None:
        gpu, pool, material = self._gpu, state.pool, state.material
        variant = gpu.variant(material, state.macros, state.stock, is_stock=state.is_stock)
        variant.set_immutable(state.gpu_material.values)
        gpu.assign(frame, variant, material, state.cutoff)
        if state.is_posed:
            variant.set_declared({"Poses": gpu.pools.poses.texture})
        if state.morphs is not None:
            variant.set_declared({"MorphOffsets": state.morphs.texture})
        if state.sway or material.dissolve:
            variant.set_declared({"Sway": state.sway, "DissolveWithin": material.dissolve})
        inputs = pool.layout, (pool.vertices.buffer, buffer), pool.indices.buffer, state.topology
        for _ in variant.passes(inputs, states, state.technique):
            gpu.context.multi_draw_indexed(draws, labels)

    def _gpu_model(self, frame: Frame, asset: Asset[Model], material: Material) -> GpuModel:
        # A game's shader may sample the textures, its values replace the model's, and unlit colours are exact.
        is_plain = not (material.shader or material.names or material.crisp) and material.lighting != "unlit"
        make = partial(GpuModel, self._gpu.pools, asset, frame.preset, srgb=frame.is_srgb, bake_colors=is_plain)
        return self._gpu.models.of_asset(asset, ("model", is_plain), make)


def _back_to_front(frame: Frame, queues: Queues, groups: Table) -> tuple[Floats, Table, Table]:
    """The instances of these groups in that order, with their draws and groups."""
    calls, most = queues.table.calls, len(queues.rows)
    while True:  # an instance is listed once for each of its submeshes
        members, keys = np.empty((most, 2), np.int32), np.empty(most, np.float32)
        count = list_members(groups, *queues.draws[1:], calls, queues.rows, frame.axes, members, keys)
        if count <= most:
            break
        most = count
    rows = np.empty((count, ROW), np.float32)
    draws, groups = np.empty((count, DRAW), np.int32), np.empty((count, GROUP), np.int32)
    keys, sources = keys[:count], members[:count, 0]
    order = keys.argsort(kind="stable")
    if count > _MAX_SORTED_DRAWS and _changes(sources[order]) > max(_MAX_SORTED_DRAWS, _changes(sources) + 1):
        order = np.lexsort((keys, sources))
    return rows, draws, groups[: draw_in_order(order, members, calls, queues.rows, rows, draws, groups)]


def _changes(values: Table) -> int:
    return int(np.count_nonzero(values[1:] != values[:-1]))


def _chunks(draws: Table) -> Iterator[Table]:
    """Split the draws, in order, into chunks of about `_FLUSH_INDICES` indices."""
    chunk, room = [], _FLUSH_INDICES
    for length, count, first_index, base_vertex, first in draws.tolist():
        while count:
            taken = min(count, room // length + 1)
            chunk.append((length, taken, first_index, base_vertex, first))
            count, first, room = count - taken, first + taken, room - taken * length
            if room < 0:
                yield np.array(chunk, np.int32)
                chunk, room = [], _FLUSH_INDICES
    if chunk:
        yield np.array(chunk, np.int32)
