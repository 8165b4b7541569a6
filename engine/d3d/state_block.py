"""State blocks, as Direct3D 9 has them: all that is bound for a draw, kept so that one call binds it again."""

from __future__ import annotations

from typing import Any, NamedTuple

from engine.d3d import pipeline as parts
from engine.d3d.enums import Topology
from engine.d3d.objects import BlendState, Buffer, DepthStencilState, InputLayout, RasterizerState, Shader
from engine.d3d.pipeline import Pipeline, StageBindings

Inputs = tuple[InputLayout | None, tuple[Buffer | None, ...], Buffer | None, Topology]
"""A layout, the vertex buffers from slot 0 on, the indices, and the topology."""
States = tuple[BlendState, DepthStencilState, RasterizerState]

_ALWAYS_CHANGED = parts.SHADERS | parts.CONSTANTS | parts.RESOURCES | parts.INPUT


class _Stage(NamedTuple):
    shader: Shader | None
    constant_buffers: list[Any]
    resources: list[Any]
    samplers: list[Any]

    @staticmethod
    def of(stage: StageBindings) -> _Stage:
        """Only the slots that the shader uses, so that a block holds on to nothing else."""
        if (shader := stage.shader) is None:
            return _Stage(None, [], [], [])
        slots: tuple[list[Any], ...] = stage.constant_buffers, stage.resources, stage.samplers
        kept = (
            [bound[slot] if slot in used else None for slot in range(max(used, default=-1) + 1)]
            for bound, used in zip(slots, shader.used_slots, strict=True)
        )
        return _Stage(shader, *kept)


class StateBlock:
    """The shaders with their slots, the input and the three states. Targets and the viewport are no part of it."""

    def __init__(self, pipeline: Pipeline, vertex_slots: int) -> None:
        self.handle: Any = None
        """What the driver has worked out from it."""
        self._vs, self._ps = _Stage.of(pipeline.vs), _Stage.of(pipeline.ps)
        self._input = pipeline.input_layout, pipeline.index_stream, pipeline.topology
        self._streams = pipeline.vertex_streams[:vertex_slots]
        self._blend, self._blend_with = pipeline.blend, (pipeline.blend_factor, pipeline.sample_mask)
        self._depth_stencil, self._stencil_ref = pipeline.depth_stencil, pipeline.stencil_ref
        self._rasterizer = pipeline.rasterizer

    def write_to(self, pipeline: Pipeline) -> int:
        """Return the parts that may have changed."""
        for stage, (shader, constant_buffers, resources, samplers) in (pipeline.vs, self._vs), (pipeline.ps, self._ps):
            stage.shader = shader
            stage.constant_buffers[: len(constant_buffers)] = constant_buffers
            stage.resources[: len(resources)] = resources
            stage.samplers[: len(samplers)] = samplers
        pipeline.input_layout, pipeline.index_stream, pipeline.topology = self._input
        pipeline.vertex_streams[: len(self._streams)] = self._streams
        pipeline.block, changed = self, _ALWAYS_CHANGED
        # Descriptors are slow to compare, and equal ones are usually one object.
        if self._blend is not pipeline.blend or self._blend_with != (pipeline.blend_factor, pipeline.sample_mask):
            pipeline.blend, (pipeline.blend_factor, pipeline.sample_mask) = self._blend, self._blend_with
            changed |= parts.BLEND
        if self._depth_stencil is not pipeline.depth_stencil or self._stencil_ref != pipeline.stencil_ref:
            pipeline.depth_stencil, pipeline.stencil_ref = self._depth_stencil, self._stencil_ref
            changed |= parts.DEPTH_STENCIL
        if self._rasterizer is not pipeline.rasterizer:
            pipeline.rasterizer = self._rasterizer
            changed |= parts.RASTERIZER
        return changed
