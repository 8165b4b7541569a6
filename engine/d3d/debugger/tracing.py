"""Traces the pixel shader of one draw, by running a probed copy in its place."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress

import numpy as np

from engine import shader
from engine.d3d.constants import ConstantBuffer
from engine.d3d.descriptors import BufferDesc
from engine.d3d.device import Device
from engine.d3d.effect import Effect
from engine.d3d.effect_values import EffectValues, slot_names
from engine.d3d.enums import Bind
from engine.d3d.objects import PixelShader, Shader, ShaderResourceView, UnorderedAccessView
from engine.d3d.pipeline import Pipeline, StageBindings
from engine.d3d.soft.fragments.watching import Fragment, watching
from engine.d3d.soft.linkage import link
from engine.shader import ShaderError, cpu
from engine.shader.guard import guarded
from engine.shader.reflection import Resource
from engine.shader.trace import Listing, Probe, Trace
from engine.shader.trace.probe import BUFFER


def trace_draw(
    device: Device,
    pixel: tuple[int, int],
    draw: Callable[[], object],
    is_wanted: Callable[[Pipeline], bool] = lambda pipeline: True,
    run: int = 0,
    listing: Listing | None = None,
) -> Trace | None:
    """Call `draw`, and trace the first draw that is wanted, if there is one. `run` counts primitives over the pixel."""
    with ExitStack() as undo:
        tracer = _Tracer(device, pixel, is_wanted, run, listing, undo)
        try:
            with watching(device, tracer):
                draw()
        except ShaderError as error:
            if tracer.is_tracing:
                tracer.end_draw(())  # the start of an endless loop shows why it is one
            if not (tracer.trace and tracer.trace.is_truncated):
                raise
            tracer.trace.error = error
        return tracer.trace


class _Tracer:
    def __init__(
        self,
        device: Device,
        pixel: tuple[int, int],
        is_wanted: Callable[[Pipeline], bool],
        run: int,
        listing: Listing | None,
        undo: ExitStack,
    ) -> None:
        self.pixel = pixel
        self.trace: Trace | None = None
        self.is_tracing = False
        self._device, self._is_wanted, self._run, self._listing, self._undo = device, is_wanted, run, listing, undo

    def begin_draw(self, pipeline: Pipeline) -> bool:
        original = pipeline.ps
        if self.trace or not self._is_wanted(pipeline) or not original.shader:
            return False
        device, effect = self._device, _effect_of(self._device, original.shader)
        with guarded():
            self._probe = Probe(self._listing or Listing(_unoptimised(pipeline, effect), original.shader.label))
        # This skips the check at creation, since the probe's buffer may be in a slot beyond the last.
        probed = device.adopt(PixelShader(device, self._probe.bytecode, original.shader.label), counted=False)
        self._undo.callback(probed.release)
        self._trace_buffer = device.create_buffer(
            BufferDesc(bind_flags=Bind.UNORDERED_ACCESS),
            self._probe.blank(self.pixel, self._run, pipeline.target_size[1]),
        )
        self._undo.callback(self._trace_buffer.release)

        pipeline.ps = _stage_for(probed, original, effect)
        self._undo.callback(setattr, pipeline, "ps", original)
        slot = next(each.slot for each in probed.reflection.buffers if each.name == BUFFER)
        pipeline.ps.unordered = [*original.unordered, *[None] * slot]
        pipeline.ps.unordered[slot] = device.view_of(UnorderedAccessView, self._trace_buffer)
        self.is_tracing = True
        return True

    def end_draw(self, fragments: Sequence[Fragment]) -> None:
        self.trace = self._probe.read(self._device.context.read(self._trace_buffer).view(np.uint32))
        self.is_tracing = False
        self._undo.close()


def _effect_of(device: Device, pixel_shader: Shader) -> Effect | None:
    for child in device.children:
        if isinstance(child, Effect) and any(pixel_shader in used.values() for used in child.shaders.values()):
            return child
    return None


def _unoptimised(pipeline: Pipeline, effect: Effect | None) -> bytes:
    """The pixel shader as it was before it was optimised, if its source is still there and has not changed."""
    vertex_shader, pixel_shader = pipeline.vs.shader, pipeline.ps.shader
    assert vertex_shader
    assert pixel_shader
    if effect and (origin := effect.compiled.origin):
        with suppress(ShaderError):
            optimised, plain = (
                shader.compile_effect(
                    origin.path, origin.defines, origin.include_dirs, optimize=optimize, roots=origin.roots
                ).stated
                for optimize in (True, False)
            )
            if pixel_shader.bytecode in optimised:
                bytecode = plain[optimised.index(pixel_shader.bytecode)]
                link(vertex_shader.handle.signature, cpu.describe(bytecode))
                return bytecode
    return pixel_shader.bytecode


def _stage_for(probed: Shader, original: StageBindings, effect: Effect | None) -> StageBindings:
    stage = StageBindings(probed, [*original.constant_buffers], [*original.resources], [*original.samplers])
    if effect and original.shader:
        _bind_unoptimised(stage, probed, original.shader, effect.values)
    return stage


def _bind_unoptimised(stage: StageBindings, probed: Shader, optimised: Shader, values: EffectValues) -> None:
    """Code that was optimised away may read what the effect has seen no need to bind."""
    found, known = probed.reflection, optimised.reflection
    bound = {each.name for each in (*known.constant_buffers, *known.samplers, *optimised.views) if each.used}

    def unbound(declared: Iterable[Resource]) -> list[tuple[int, str]]:
        return [pair for each in declared if each.used and each.name not in bound for pair in slot_names(each)]

    for slot, name in unbound(found.constant_buffers):
        stage.constant_buffers[slot] = values.buffers.get(name)
        if isinstance(block := values.blocks.get(name), ConstantBuffer):
            block.upload()
    for slot, name in unbound(found.samplers):
        stage.samplers[slot] = values.samplers.get(name)
    for slot, name in unbound(probed.views):
        if isinstance(view := values.views.get(name), ShaderResourceView):
            stage.resources[slot] = view
