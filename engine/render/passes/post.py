"""The targets that a frame passes through on its way to the back buffer, and the passes between them.

    scene -> resolve -> bloom -> tone mapping -> smooth edges -> the game's own passes -> back buffer

Each step is left out when the preset or the environment has no use for it. With none, the scene goes straight to the
back buffer.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import pairwise

from engine.d3d import Bind, Blend, BlendDesc, Format, Texture2D, Texture2DDesc
from engine.render.gpu.macros import defines
from engine.render.gpu.shader_library import Variant
from engine.render.passes.context import PassContext
from engine.render.passes.frame import Frame

_HDR, _LDR = Format.R16G16B16A16_FLOAT, Format.R8G8B8A8_UNORM
_SMALLEST_BLOOM = 16  # rows; fixing this makes the glow the same part of the picture at every size
_BLOOM = defines(BLOOM=True)


class PostPass:
    def __init__(self, gpu: PassContext) -> None:
        self._gpu = gpu
        self._targets: dict[Hashable, Texture2D] = {}
        self._used: set[Hashable] = set()

    def begin(self, frame: Frame, back_buffer: Texture2D) -> Texture2D:
        """Clear and bind the scene's targets, and return the colour one."""
        context = self._gpu.context
        samples = self._samples(frame)
        if frame.derived.is_hdr:
            scene = self._target("scene", frame.size, _HDR, samples)
            background = (*frame.linear(frame.environment.background)[:3].tolist(), 0.0)
        else:
            scene = self._target("scene", frame.size, _LDR) if frame.draw.posts else back_buffer
            background = (*frame.environment.background[:3], 1.0)
        depth = self._target("depth", frame.size, Format.D32_FLOAT, samples)
        context.om_set_render_targets([scene], depth)
        context.clear_render_target_view(scene, background)
        context.clear_depth_stencil_view(depth)
        return scene

    def finish(self, frame: Frame, scene: Texture2D, back_buffer: Texture2D) -> None:
        if scene is not back_buffer:
            self._post_process(frame, scene, back_buffer)
        for key in self._targets.keys() - self._used:
            self._targets.pop(key).release()
        self._used.clear()

    def release(self) -> None:
        while self._targets:
            self._targets.popitem()[1].release()

    def _post_process(self, frame: Frame, scene: Texture2D, back_buffer: Texture2D) -> None:
        gpu = self._gpu
        steps: list[tuple[Variant, str | None]] = []
        if scene.sample_count > 1:
            resolved = self._target("resolved scene", frame.size, _HDR)
            gpu.context.resolve_subresource(resolved, 0, scene)
            scene = resolved
        if frame.derived.is_hdr:
            has_bloom = frame.environment.bloom > 0
            stock = gpu.shaders.stock(
                "post.fx", frame.derived.output_defines | _BLOOM if has_bloom else frame.derived.output_defines
            )
            if has_bloom:
                self._bloom(frame, stock, scene)
            steps.append((stock, "ToneMapping"))
            if frame.environment.antialiasing and self._samples(frame) == 1:
                steps.append((stock, "Fxaa"))

        count = len(steps) + len(frame.draw.posts)
        outputs = [*(self._target(f"post {n % 2}", frame.size, _LDR) for n in range(count - 1)), back_buffer]
        for variant, technique in steps:
            scene = self._run(variant, technique, scene, outputs.pop(0))
        for material in frame.draw.posts:
            output = outputs.pop(0)
            if own := gpu.custom_variant(material, frame.derived.output_defines):
                gpu.assign(frame, own, material)
                self._run(own, None, scene, output)
            else:
                gpu.context.copy_resource(output, scene)
            scene = output

    def _samples(self, frame: Frame) -> int:
        return frame.preset.samples if frame.derived.is_hdr and frame.environment.antialiasing else 1

    def _bloom(self, frame: Frame, variant: Variant, scene: Texture2D) -> None:
        """Halve the bright parts again and again, then add each level to the one above it."""
        width, height = frame.size
        levels = range(1, max((height // _SMALLEST_BLOOM).bit_length(), 2))
        chain = [self._target(f"bloom {n}", (max(width >> n, 1), max(height >> n, 1)), _HDR) for n in levels]
        self._run(variant, "BrightPass", scene, chain[0])
        for larger, smaller in pairwise(chain):
            self._run(variant, "Blur", larger, smaller)
        for smaller, larger in pairwise(reversed(chain)):
            self._run(variant, "Blur", smaller, larger, add=True)
        variant.set_declared({"Bloom": chain[0], "BloomStrength": 2 * frame.environment.bloom / len(chain)})

    def _run(
        self, variant: Variant, technique: str | None, source: Texture2D, target: Texture2D, *, add: bool = False
    ) -> Texture2D:
        context, states = self._gpu.context, self._gpu.device.states
        context.label = technique or variant.key.path.name
        context.om_set_render_targets([target])
        context.om_set_blend_state(states.get(BlendDesc.of(Blend.ONE, Blend.ONE)) if add else states.opaque)
        context.om_set_depth_stencil_state(states.depth_none)
        context.rs_set_state(states.cull_none)
        variant.set_declared({"Scene": source, "SceneSampler": states.linear_clamp})
        if not variant.is_custom:
            variant.set_declared({"Texel": (1 / source.width, 1 / source.height)})
        self._gpu.draw_full_screen(variant, technique)
        return target

    def _target(self, label: str, size: tuple[int, int], texel: Format, samples: int = 1) -> Texture2D:
        """Targets last for as long as every frame asks for them."""
        key = label, size, texel, samples
        if key not in self._targets:
            bind = Bind.DEPTH_STENCIL if texel.is_depth else Bind.RENDER_TARGET | Bind.SHADER_RESOURCE
            desc = Texture2DDesc(*size, texel, bind, sample_count=samples, label=label)
            self._targets[key] = self._gpu.device.create_texture2d(desc)
        self._used.add(key)
        return self._targets[key]
