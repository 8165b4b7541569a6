"""Adds post-processing to a frame graph: bloom, tone mapping and FXAA, and a game's own passes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.d3d import Blend, BlendDesc, Format
from engine.render.custom_pass import PassInfo
from engine.render.draw_views import CustomItem, PostItem
from engine.render.gpu.macros import Defines, defines
from engine.render.gpu.shader_library import PassNeeds
from engine.render.gpu.targets import HDR, LDR
from engine.render.graph import FrameGraph, Resource
from engine.render.passes.context import PassContext
from engine.render.passes.frame import Frame

_SMALLEST_BLOOM = 16  # rows; fixing this makes the glow the same part of the picture at every size
_BLOOM = defines(BLOOM=True)
_POST_PASS = defines(POST_PASS=True)
_ADD = BlendDesc.of(Blend.ONE, Blend.ONE)


class PostPlan(NamedTuple):
    """The parts of a post pass that determine the frame graph. A game may make its `Material` anew on every frame."""

    number: int
    """Its index in `Frame.posts`."""
    stage: str
    shader: str | None = None
    """`None` for a Python callback."""
    scale: float = 1.0
    target: tuple[tuple[int, int], Format] | None = None
    passes: tuple[PassNeeds, ...] = ()


def plan_posts(gpu: PassContext, frame: Frame) -> tuple[PostPlan, ...]:
    """A shader that is broken under `--dev` is left out."""
    plans = []
    for number, post in enumerate(frame.posts):
        if isinstance(post, CustomItem):
            plans.append(PostPlan(number, post.stage))
        elif variant := gpu.custom_variant(post.material, frame.env_constants.output_defines | _POST_PASS):
            target = (post.target.size, HDR if post.target.hdr else LDR) if post.target else None
            plans.append(PostPlan(number, post.stage, post.material.shader, post.scale, target, variant.needs))
    return tuple(plans)


def scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


class PostBuilder:
    """Each method adds passes that read a picture, and returns the picture that they make."""

    def __init__(self, gpu: PassContext, graph: FrameGraph[Frame], geometry: Mapping[str, Resource]) -> None:
        """`geometry` holds the depth and the normals, by their names in screen.hlsli."""
        self._gpu, self._graph, self._geometry = gpu, graph, geometry

    def copy(self, source: Resource, target: Resource) -> Resource:
        def run(frame: Frame) -> None:
            self._gpu.copy(source.texture, target.texture)
            if target.texture.mip_levels > 1:
                self._gpu.context.generate_mips(target.texture)

        self._graph.add("post", run, [source], [target])
        return target

    def resolve(self, source: Resource) -> Resource:
        if source.desc.sample_count == 1:
            return source
        target, context = self._graph.create("resolved scene", source.size, source.desc.format), self._gpu.context
        self._graph.add(
            "post", lambda _: context.resolve_subresource(target.texture, 0, source.texture), [source], [target]
        )
        return target

    def tone_map(self, picture: Resource, macros: Defines, *, bloom: bool, fxaa: bool) -> Resource:
        macros |= _BLOOM if bloom else frozenset()
        glow, levels = self._bloom(picture, macros) if bloom else (None, 1)

        def set_bloom(frame: Frame) -> dict[str, object]:
            return {"Bloom": glow.texture, "BloomStrength": 2 * frame.environment.bloom / levels} if glow else {}

        result = self._graph.create("tone-mapped scene", picture.size, LDR)
        self._stock(macros, "ToneMapping", picture, result, [glow] if glow else [], set_bloom)
        return self._stock(macros, "Fxaa", result, self._graph.create("FXAA", picture.size, LDR)) if fxaa else result

    def callback(self, plan: PostPlan, color: Resource, depth: Resource | None = None) -> None:
        def run(frame: Frame) -> None:
            post, context = frame.posts[plan.number], self._gpu.context
            assert isinstance(post, CustomItem)
            context.clear_state()
            context.label = "custom pass"
            context.om_set_render_targets([color.texture], depth.texture if depth else None)
            if depth:
                self._gpu.context.set_states(self._gpu.states())
            PassInfo(self._gpu, frame, color.texture, depth.texture if depth else None).run(post.callback)

        targets = [color, depth] if depth else [color]
        self._graph.add("custom", run, targets, targets, has_side_effect=True)

    def technique(self, plan: PostPlan, picture: Resource, size: tuple[int, int]) -> Resource:
        """Chain the passes of a game's technique. `size` is what a scale of 1 means."""
        graph, result = self._graph, picture
        size, texel = plan.target or (scaled(size, plan.scale), LDR if plan.stage == "screen" else HDR)
        inputs = {**self._geometry, "_Original": picture}
        if any("_Previous" in needs.reads for needs in plan.passes):
            inputs["_Previous"] = self._history(picture, size, texel)
        for index, needs in enumerate(plan.passes):
            is_last = index == len(plan.passes) - 1
            output = graph.create(plan.shader or "", scaled(size, needs.scale), texel if is_last else HDR)
            if needs.is_partial:
                self.copy(result, output)
            reads = {name: (inputs | {"Scene": result, "iChannel0": result})[name] for name in needs.reads}
            result = self._custom(plan, index, reads, output)
        if "_Previous" in inputs:
            self.copy(result, inputs["_Previous"])
        if plan.target is None:
            return result

        def store(frame: Frame) -> None:
            post = frame.posts[plan.number]
            assert isinstance(post, PostItem)
            assert post.target is not None
            self._gpu.copy(result.texture, self._gpu.target(post.target).surface)
            self._gpu.finish_target(post.target)

        graph.add("post", store, [result], has_side_effect=True)
        return picture

    def _history(self, picture: Resource, size: tuple[int, int], texel: Format) -> Resource:
        """It starts as the pass's first input, so that a trail does not fade in from black."""
        history, is_filled = self._graph.create("previous frame", size, texel, is_persistent=True), False

        def fill(frame: Frame) -> None:
            nonlocal is_filled
            if not is_filled:
                self._gpu.copy(picture.texture, history.texture)
                is_filled = True

        self._graph.add("post", fill, [picture], [history])
        return history

    def _custom(self, plan: PostPlan, index: int, reads: dict[str, Resource], output: Resource) -> Resource:
        gpu = self._gpu

        def run(frame: Frame) -> None:
            post = frame.posts[plan.number]
            assert isinstance(post, PostItem)
            variant = gpu.custom_variant(post.material, frame.env_constants.output_defines | _POST_PASS)
            assert variant is not None
            variant.set_declared({"iTime": frame.draw.time, "iResolution": (*output.size, 1)})  # as Shadertoy has them
            gpu.assign(frame, variant, post.material)
            variant.set_declared({name: reads[name].texture for name in reads if name not in post.material.names})
            variant.set_declared({"SceneSampler": gpu.device.states.linear_clamp})
            gpu.shaders.set_constants("_View", {"Resolution": output.size})
            gpu.begin_full_screen(variant.key.path.name, output.texture)
            gpu.draw_full_screen(variant, None, index)
            gpu.shaders.set_constants("_View", {"Resolution": frame.size})

        self._graph.add("post", run, [*reads.values(), *[output] * plan.passes[index].is_partial], [output])
        return output

    def _bloom(self, picture: Resource, macros: Defines) -> tuple[Resource, int]:
        """Bright pass, then a downsample chain, then an additive upsample chain."""
        width, height = picture.size
        levels = range(1, max((height // _SMALLEST_BLOOM).bit_length(), 2))
        chain = [self._graph.create(f"bloom {n}", (max(width >> n, 1), max(height >> n, 1)), HDR) for n in levels]
        self._stock(macros, "BrightPass", picture, chain[0])
        for larger, smaller in pairwise(chain):
            self._stock(macros, "Blur", larger, smaller)
        for smaller, larger in pairwise(reversed(chain)):
            self._stock(macros, "Blur", smaller, larger, [larger])
        return chain[0], len(chain)

    def _stock(
        self,
        macros: Defines,
        technique: str,
        source: Resource,
        target: Resource,
        also_reads: Sequence[Resource] = (),
        values: Callable[[Frame], dict[str, object]] = lambda frame: {},
    ) -> Resource:
        """A pass of post.fx. If it reads its own target, it adds to that."""
        gpu, texel = self._gpu, (1 / source.size[0], 1 / source.size[1])
        sampler, states = gpu.device.states.linear_clamp, gpu.full_screen_states
        if target in also_reads:
            states = gpu.device.states.get(_ADD), *states[1:]

        def run(frame: Frame) -> None:
            variant = gpu.shaders.stock("post.fx", macros)
            variant.set_declared({"Scene": source.texture, "SceneSampler": sampler, "Texel": texel})
            variant.set_declared(values(frame))
            gpu.begin_full_screen(technique, target.texture)
            gpu.draw_full_screen(variant, technique, states=states)

        self._graph.add("post", run, [source, *also_reads], [target])
        return target
