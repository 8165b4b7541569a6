"""The model passes: culled and instanced, opaque front to back, then translucent back to front."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.content.assets import Asset
from engine.content.model import Model
from engine.d3d import Buffer, Cull, Topology
from engine.render.gpu.model import GpuModel
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.vertices import DynamicBuffer
from engine.render.material import Material
from engine.render.passes.context import PassContext
from engine.render.passes.draw_calls import DrawCall, DrawCallCache, DrawState
from engine.render.passes.frame import Frame
from engine.render.passes.instance_kernels import WORLD
from engine.render.passes.instances import Bucket, CullParams, Instances

_MAX_SORTED_DRAWS = 512  # past this, translucent instances are sorted only among their own kind
_FLUSH_INDICES = 3 * 12_000  # indices
_FAR_QUEUE_DEPTH = 50_000  # millimetres; what lies farther away is more often hidden by the ground than hides it

InstancedCall = tuple[DrawCall, int, int]
"""A draw call, its instance count and its first instance."""


class Queues(NamedTuple):
    """A view's render queues. Other passes are drawn between them."""

    rows: Floats
    near: dict[int, list[InstancedCall]]
    far: dict[int, list[InstancedCall]]
    translucent: list[tuple[DrawCall, range]]


class ModelPass(ResourceOwner):
    def __init__(self, gpu: PassContext) -> None:
        super().__init__(gpu.device)
        self.instances = Instances(self._gpu_model, gpu.pools.poses)
        self._gpu = gpu
        self._opaque = self.own(DynamicBuffer(self.device, "instances"))
        self._casters = self.own(DynamicBuffer(self.device, "shadow casters"))
        self._translucent = self.own(DynamicBuffer(self.device, "translucent instances"))
        self._buffer: Buffer | None = None
        self._cache_version = gpu.models.version
        self._cache = DrawCallCache(gpu)
        self._cache_key: object = None

    def gather(self, frame: Frame) -> None:
        gpu = self._gpu
        if self._cache_version != gpu.models.version:
            self._cache_version = gpu.models.version
            self.instances.reset()
        self.instances.gather(frame)
        if (key := (frame.style, self.instances.version, gpu.shaders.version)) != self._cache_key:
            self._cache, self._cache_key = DrawCallCache(gpu), key

    def draw_shadows(self, frame: Frame, params: CullParams) -> None:
        rows, runs = self.instances.select(frame, params)
        known, calls = self._cache.shadow, defaultdict(list)
        for _, bucket, count, first in runs:
            draws = known[bucket] if bucket in known else self._resolve(frame, bucket, known, self._cache.for_shadows)
            for call in draws:
                calls[call.state].append((call, count, first))
        if calls:
            self._buffer = self._casters.write(rows)
            self.draw_opaque(frame, calls)

    def cull(self, frame: Frame) -> Queues:
        """Build a view's queues. They are valid until the next culling."""
        params = CullParams(frame.planes, frame.width_of(frame.preset.model_error))
        rows, runs = self.instances.select(frame, params, nearest_first=True)
        queues, known, calls = Queues(rows, {}, {}, []), self._cache.color, dict[int, list[InstancedCall]]()
        for depth, bucket, count, first in runs:
            draws = known[bucket] if bucket in known else self._resolve(frame, bucket, known, self._cache.for_camera)
            for call in draws:
                if (number := call.state) not in calls:
                    if (state := self._cache.states[number]).is_fading or not state.is_opaque:
                        queues.translucent.append((call, range(first, first + count)))
                        continue
                    calls[number] = (queues.near if depth < _FAR_QUEUE_DEPTH else queues.far)[number] = []
                calls[number].append((call, count, first))
        if calls:
            self._buffer = self._opaque.write(rows)
        return queues

    def draw_opaque(self, frame: Frame, calls: dict[int, list[InstancedCall]]) -> None:
        states = None
        for number, its_calls in calls.items():
            state = self._cache.states[number]
            if states != (state.cull, state.mirrored):
                self._gpu.set_states(cull=state.cull, mirrored=state.mirrored)
            states = None if state.material.shader else (state.cull, state.mirrored)  # a game's passes may set any
            if self._gpu.needs_flushes:
                for portion in _chunks(its_calls):
                    self._submit(frame, state, portion)
                    self._gpu.flush_if_software()
            else:
                self._submit(frame, state, its_calls)

    def draw_translucent(self, frame: Frame, queues: Queues) -> None:
        if not queues.translucent:
            return
        draws, members = zip(*queues.translucent, strict=True)
        rows = queues.rows[np.concatenate([np.arange(each.start, each.stop) for each in members])]
        kinds = np.repeat(np.arange(len(draws)), [len(each) for each in members])
        centres = np.array([(*call.centre, 1) for call in draws], np.float32)[kinds]
        sort_keys = -np.einsum("nij,nj->ni", rows[:, WORLD].reshape(-1, 3, 4), centres) @ frame.axes[2, :3]
        order = np.argsort(sort_keys, kind="stable")
        if np.count_nonzero(np.diff(kinds[order])) > max(_MAX_SORTED_DRAWS, len(draws)):
            order = np.lexsort((sort_keys, kinds))

        self._buffer, kinds = self._translucent.write(rows[order]), kinds[order]
        for first, end in _runs(kinds):
            call = draws[kinds[first]]
            state = self._cache.states[call.state]
            # The inside of a glass must be drawn before its outside, which blends over it.
            is_glass = state.cull is Cull.NONE and state.alpha == "blend" and state.topology is Topology.TRIANGLE_LIST
            for cull in (Cull.FRONT, Cull.BACK) if is_glass else (state.cull,):
                self._gpu.set_states(blend=True, write_depth=state.is_opaque, cull=cull, mirrored=state.mirrored)
                self._submit(frame, state, [(call, end - first, first)])

    def _resolve(
        self,
        frame: Frame,
        bucket: int,
        known: dict[int, list[DrawCall]],
        find: Callable[[Frame, Bucket], list[DrawCall]],
    ) -> list[DrawCall]:
        known[bucket] = find(frame, self.instances.bucket(bucket))
        return known[bucket]

    def _submit(self, frame: Frame, state: DrawState, calls: list[InstancedCall]) -> None:
        gpu, pool = self._gpu, state.pool
        variant = gpu.variant(state.material, state.macros, state.stock)
        variant.set_immutable(state.gpu_material.values)
        gpu.assign(frame, variant, state.material)
        if state.is_posed:
            variant.set_declared({"Poses": gpu.pools.poses.texture})
        if state.morphs is not None:
            variant.set_declared({"MorphOffsets": state.morphs.texture})
        if state.sway or state.material.dissolve:
            variant.set_declared({"Sway": state.sway, "DissolveWithin": state.material.dissolve})
        gpu.set_input(pool.layout, [pool.vertices.buffer, self._buffer], pool.indices.buffer, state.topology)
        context = gpu.context
        for _ in variant.passes(state.technique):
            for call, count, first in calls:
                context.label = call.label
                context.draw_indexed_instanced(call.length, count, call.first, 0, first)

    def _gpu_model(self, frame: Frame, asset: Asset[Model], material: Material) -> GpuModel:
        # A game's shader may sample the textures itself, its constants replace factors, and unlit colours are exact.
        is_plain = material.shader is None and not material.constants and material.lighting != "unlit"
        make = partial(GpuModel, self._gpu.pools, asset, frame.preset, srgb=frame.is_srgb, bake_colors=is_plain)
        return self._gpu.models.of_asset(asset, ("model", is_plain), make)


def _chunks(calls: list[InstancedCall]) -> Iterator[list[InstancedCall]]:
    """Split the draws, in order, into chunks of about `_FLUSH_INDICES` indices."""
    portion, room = [], _FLUSH_INDICES
    for call, count, first in calls:
        while count:
            taken = min(count, room // call.length + 1)
            portion.append((call, taken, first))
            count, first, room = count - taken, first + taken, room - taken * call.length
            if room < 0:
                yield portion
                portion, room = [], _FLUSH_INDICES
    if portion:
        yield portion


def _runs(values: Ints) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each run of equal values."""
    yield from pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)])
