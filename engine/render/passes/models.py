"""The model passes: culled and instanced, opaque front to back, then translucent back to front."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.content.assets import Asset
from engine.content.model import Model
from engine.d3d import Buffer, Comparison, Cull, DepthStencilDesc, Topology
from engine.render.gpu.model import GpuModel
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.vertices import DynamicBuffer
from engine.render.material import Material
from engine.render.passes.context import PassContext
from engine.render.passes.draw_calls import DrawCall, DrawCallCache, DrawState
from engine.render.passes.frame import Frame
from engine.render.passes.instance_kernels import WORLD
from engine.render.passes.instances import CullParams, Instances
from engine.render.quads import DECAL_SHADER

_MAX_SORTED_DRAWS = 512  # past this, translucent instances are sorted only within each draw call
_FLUSH_INDICES = 3 * 12_000
_FAR_QUEUE_DEPTH = 50_000  # millimetres; farther models are drawn after the terrain, which often occludes them
_BEHIND = DepthStencilDesc(depth_write=False, depth_func=Comparison.GREATER)

InstancedCall = tuple[DrawCall, int, int]
"""A draw call, its instance count and its first instance."""


class Queues(NamedTuple):
    """A view's render queues. Other passes are drawn between them."""

    states: list[DrawState]
    buffer: Buffer | None
    """The instances of the opaque queues."""
    rows: Floats
    near: dict[int, list[InstancedCall]]
    far: dict[int, list[InstancedCall]]
    silhouetted: dict[int, list[InstancedCall]]
    translucent: list[tuple[DrawCall, range]]
    decals: list[tuple[DrawCall, range]]

    @property
    def screen_reads(self) -> frozenset[str]:
        return frozenset().union(*(self.states[call.state].screen_reads for call, _ in self.translucent + self.decals))


class ModelPass(ResourceOwner):
    def __init__(self, gpu: PassContext) -> None:
        super().__init__(gpu.device)
        self.instances = Instances(self._gpu_model, gpu.pools.poses, gpu.rigid_shaders)
        self._gpu = gpu
        self._opaque = self.own(DynamicBuffer(self.device, "instances"))
        self._overlay = self.own(DynamicBuffer(self.device, "overlay instances"))
        self._casters = self.own(DynamicBuffer(self.device, "shadow casters"))
        self._translucent = self.own(DynamicBuffer(self.device, "translucent instances"))
        self._cache_version = gpu.models.version
        self._caches: dict[object, DrawCallCache] = {}  # by `Frame.variant_key`
        self._caches_key: object = None

    def gather(self, frame: Frame) -> None:
        gpu = self._gpu
        if self._cache_version != gpu.models.version:
            self._cache_version = gpu.models.version
            self.instances.reset()
        self.instances.gather(frame)
        if (key := (self.instances.version, gpu.shaders.version, gpu.pools.lods.finished)) != self._caches_key:
            self._caches, self._caches_key = defaultdict(lambda: DrawCallCache(gpu)), key

    def draw_shadows(self, frame: Frame, params: CullParams) -> None:
        rows, runs = self.instances.select(frame, params)
        cache, calls = self._caches[frame.variant_key], defaultdict(list)
        for _, bucket, count, first in runs:
            if bucket not in cache.shadow:
                cache.shadow[bucket] = cache.for_shadows(frame, self.instances.bucket(bucket))
            for call in cache.shadow[bucket]:
                calls[call.state].append((call, count, first))
        if calls:
            self.draw_opaque(frame, cache.states, self._casters.write(rows), calls)

    def cull(self, frame: Frame, *, is_overlay: bool = False) -> Queues:
        """Build a view's queues. They are valid until the next view of the same kind is culled."""
        params = CullParams(frame.planes, frame.pixel_footprint(frame.preset.model_error))
        rows, runs = self.instances.select(frame, params, nearest_first=True)
        cache, calls = self._caches[frame.variant_key], dict[int, list[InstancedCall]]()
        queues = Queues(cache.states, None, rows, {}, {}, {}, [], [])
        for depth, bucket, count, first in runs:
            if bucket not in cache.color:
                cache.color[bucket] = cache.for_camera(frame, self.instances.bucket(bucket))
            for call in cache.color[bucket]:
                if (number := call.state) not in calls:
                    if (state := cache.states[number]).is_fading or not state.is_opaque or state.screen_reads:
                        queue = queues.decals if state.material.shader == DECAL_SHADER else queues.translucent
                        queue.append((call, range(first, first + count)))
                        continue
                    by_depth = queues.near if depth < _FAR_QUEUE_DEPTH else queues.far
                    calls[number] = (queues.silhouetted if state.material.silhouette else by_depth)[number] = []
                calls[number].append((call, count, first))
        buffer = (self._overlay if is_overlay else self._opaque).write(rows) if calls else None
        return queues._replace(buffer=buffer, rows=rows.copy() if queues.translucent or queues.decals else rows)

    def draw_opaque(
        self,
        frame: Frame,
        states: list[DrawState] | dict[int, DrawState],
        buffer: Buffer | None,
        calls: dict[int, list[InstancedCall]],
    ) -> None:
        bound = None
        for number, its_calls in calls.items():
            state = states[number]
            if bound != (state.cull, state.mirrored):
                self._gpu.set_states(cull=state.cull, mirrored=state.mirrored)
            bound = None if state.material.shader else (state.cull, state.mirrored)  # a game's passes may set any
            if self._gpu.needs_flushes:
                for chunk in _chunks(its_calls):
                    self._submit(frame, state, buffer, chunk)
                    self._gpu.flush_if_software()
            else:
                self._submit(frame, state, buffer, its_calls)

    def draw_silhouetted(self, frame: Frame, queues: Queues) -> None:
        """All silhouettes come before these models themselves, so that neither a limb nor a held thing hides one."""
        gpu = self._gpu
        for number, calls in queues.silhouetted.items():
            state = queues.states[number].for_silhouette()
            gpu.set_states(cull=state.cull, mirrored=state.mirrored)
            gpu.context.om_set_depth_stencil_state(self.device.states.get(_BEHIND))
            color = frame.linear(state.material.silhouette or ())[:3]
            gpu.variant(state.material, state.macros, state.stock, is_stock=True).assign({"SilhouetteColor": color})
            self._submit(frame, state, queues.buffer, calls)
        self.draw_opaque(frame, queues.states, queues.buffer, queues.silhouetted)

    def draw_normals(self, frame: Frame, queues: Queues) -> None:
        calls = queues.near | queues.far | queues.silhouetted
        states = {number: queues.states[number].for_normals() for number in calls}
        self.draw_opaque(frame, states, queues.buffer, calls)

    def draw_translucent(self, frame: Frame, queues: Queues, queue: list[tuple[DrawCall, range]]) -> None:
        if not queue:
            return
        draws, members = zip(*queue, strict=True)
        rows = queues.rows[np.concatenate([np.arange(each.start, each.stop) for each in members])]
        kinds = np.repeat(np.arange(len(draws)), [len(each) for each in members])
        centres = np.array([(*call.centre, 1) for call in draws], np.float32)[kinds]
        sort_keys = -np.einsum("nij,nj->ni", rows[:, WORLD].reshape(-1, 3, 4), centres) @ frame.axes[2, :3]
        order = np.argsort(sort_keys, kind="stable")
        if np.count_nonzero(np.diff(kinds[order])) > max(_MAX_SORTED_DRAWS, len(draws)):
            order = np.lexsort((sort_keys, kinds))

        buffer, kinds = self._translucent.write(rows[order]), kinds[order]
        for first, end in _runs(kinds):
            call = draws[kinds[first]]
            state = queues.states[call.state]
            # Double-sided translucency: back faces first, then front faces over them.
            is_glass = state.cull is Cull.NONE and state.alpha == "blend" and state.topology is Topology.TRIANGLE_LIST
            for cull in (Cull.FRONT, Cull.BACK) if is_glass else (state.cull,):
                self._gpu.set_states(
                    blend=state.is_fading or not state.is_opaque,
                    write_depth=state.is_opaque,
                    cull=cull,
                    mirrored=state.mirrored,
                )
                self._submit(frame, state, buffer, [(call, end - first, first)])

    def _submit(self, frame: Frame, state: DrawState, buffer: Buffer | None, calls: list[InstancedCall]) -> None:
        gpu, pool = self._gpu, state.pool
        variant = gpu.variant(state.material, state.macros, state.stock, is_stock=state.is_stock)
        variant.set_immutable(state.gpu_material.values)
        gpu.assign(frame, variant, state.material, state.cutoff)
        if state.is_posed:
            variant.set_declared({"Poses": gpu.pools.poses.texture})
        if state.morphs is not None:
            variant.set_declared({"MorphOffsets": state.morphs.texture})
        if state.sway or state.material.dissolve:
            variant.set_declared({"Sway": state.sway, "DissolveWithin": state.material.dissolve})
        gpu.set_input(pool.layout, [pool.vertices.buffer, buffer], pool.indices.buffer, state.topology)
        context = gpu.context
        for _ in variant.passes(state.technique):
            for call, count, first in calls:
                context.label = call.label
                context.draw_indexed_instanced(call.length, count, call.first, 0, first)

    def _gpu_model(self, frame: Frame, asset: Asset[Model], material: Material) -> GpuModel:
        # A game's shader may sample the textures, its values replace the model's, and unlit colours are exact.
        is_plain = not (material.shader or material.names or material.crisp) and material.lighting != "unlit"
        make = partial(GpuModel, self._gpu.pools, asset, frame.preset, srgb=frame.is_srgb, bake_colors=is_plain)
        return self._gpu.models.of_asset(asset, ("model", is_plain), make)


def _chunks(calls: list[InstancedCall]) -> Iterator[list[InstancedCall]]:
    """Split the draws, in order, into chunks of about `_FLUSH_INDICES` indices."""
    chunk, room = [], _FLUSH_INDICES
    for call, count, first in calls:
        while count:
            taken = min(count, room // call.length + 1)
            chunk.append((call, taken, first))
            count, first, room = count - taken, first + taken, room - taken * call.length
            if room < 0:
                yield chunk
                chunk, room = [], _FLUSH_INDICES
    if chunk:
        yield chunk


def _runs(values: Ints) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each run of equal values."""
    yield from pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)])
