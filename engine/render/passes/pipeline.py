"""Builds, keeps and runs the frame graph of each view.

    sun shadows -> opaque -> [depth, normals] -> "opaque" passes -> translucent -> "hdr" passes
                -> bloom -> tone mapping -> FXAA -> "screen" passes -> the view's output

What a preset, an environment or a game does not use is left out. With none of it, the scene is drawn straight to the
back buffer.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from engine.d3d import Format, RenderTargetView, Texture2D
from engine.render.gpu.macros import Defines
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.targets import HDR, LDR
from engine.render.graph import FrameGraph, Resource, TexturePool
from engine.render.passes.context import PassContext
from engine.render.passes.frame import Frame
from engine.render.passes.models import ModelPass
from engine.render.passes.post import PostBuilder, PostPlan, plan_posts
from engine.render.passes.scene import ScenePass
from engine.render.passes.shadows import ShadowPass

_KEPT_FRAMES = 8  # so that a camera which is drawn only now and then keeps its graph and its textures


class _Layout(NamedTuple):
    """Everything that determines a view's frame graph: its cache key."""

    slot: int
    scene_size: tuple[int, int]
    output_size: tuple[int, int]
    is_hdr: bool
    samples: int
    has_bloom: bool
    has_fxaa: bool
    output_defines: Defines
    material_reads: frozenset[str]
    posts: tuple[PostPlan, ...]
    fills_screen: bool
    """Whether the last pass may draw straight to the output."""
    has_linear_output: bool


class _Compiled(Struct):
    graph: FrameGraph[Frame]
    picture: Resource
    last_frame: int = 0


class Pipelines(ResourceOwner):
    def __init__(self, gpu: PassContext, models: ModelPass) -> None:
        super().__init__(gpu.device)
        self._gpu = gpu
        self._scene = self.own(ScenePass(gpu, models))
        self._shadows = self.own(ShadowPass(gpu, models))
        self._pool = self.own(TexturePool(gpu.device))
        self._compiled: dict[_Layout, _Compiled] = {}
        self._frame_number = 0
        self._output: Texture2D | RenderTargetView | None = None

    def draw(
        self, frame: Frame, output: Texture2D | RenderTargetView, done: Callable[[str, Sequence[Resource]], None]
    ) -> None:
        """Draw a view into its viewport of `output`."""
        self._gpu.set_view(frame)
        env_constants, viewport = frame.env_constants, frame.camera.viewport
        target = frame.camera.target
        layout = _Layout(
            frame.slot,
            frame.size,
            (int(viewport.width), int(viewport.height)),
            env_constants.is_hdr,
            env_constants.samples,
            env_constants.has_bloom,
            env_constants.has_fxaa,
            env_constants.output_defines,
            self._scene.cull(frame),
            plan_posts(self._gpu, frame),
            isinstance(output, Texture2D) and not target and viewport == (0, 0, *output.size) and output.format is LDR,
            target.hdr if target else isinstance(output, RenderTargetView),
        )
        if (compiled := self._compiled.get(layout)) is None:
            compiled = self._compiled[layout] = self._build(layout)
        compiled.last_frame, self._output = self._frame_number, output
        if compiled.picture.is_imported and isinstance(output, Texture2D):
            compiled.picture.texture = output
        compiled.graph.run(frame, done)

    def end_frame(self) -> None:
        """Free the graphs that have gone out of use: at once if their view now has another, as while resizing."""
        now = self._frame_number
        self._frame_number += 1
        if all(each.last_frame == now for each in self._compiled.values()):
            return
        resized = {layout.slot: layout.scene_size for layout, each in self._compiled.items() if each.last_frame == now}
        self._compiled = {
            layout: each
            for layout, each in self._compiled.items()
            if now - each.last_frame < _KEPT_FRAMES and resized.get(layout.slot, layout.scene_size) == layout.scene_size
        }
        self._pool.retain(texture for each in self._compiled.values() for texture in each.graph.textures)
        self._shadows.retain({layout.slot for layout in self._compiled})

    def _build(self, layout: _Layout) -> _Compiled:
        graph, size = FrameGraph[Frame](), layout.scene_size
        color = graph.create("scene", size, HDR if layout.is_hdr else LDR, samples=layout.samples)
        depth = graph.create("depth", size, Format.D32_FLOAT, samples=layout.samples)
        graph.add("shadows", self._shadows.draw, has_side_effect=True)
        graph.add(
            "scene", lambda frame: self._scene.draw_opaque(frame, color.texture, depth.texture), [], [color, depth]
        )
        geometry = self._add_geometry(graph, depth)
        post = PostBuilder(self._gpu, graph, geometry)

        for plan in (plan for plan in layout.posts if plan.stage == "opaque"):
            if plan.shader is None:
                post.callback(plan, color, depth)
            elif (result := post.technique(plan, source := post.resolve(color), size)) is not source:
                post.copy(result, color)
        self._add_translucent(graph, post, layout, color, depth, geometry)

        picture = _add_stage(post, layout, "hdr", post.resolve(color), size)
        if layout.is_hdr and not layout.has_linear_output:
            if picture.size != size:
                picture = post.copy(picture, graph.create("scene", size, HDR))
            picture = post.tone_map(picture, layout.output_defines, bloom=layout.has_bloom, fxaa=layout.has_fxaa)
        picture = _add_stage(post, layout, "screen", picture, layout.output_size)

        if layout.fills_screen and (picture.size, picture.desc.format) == (layout.output_size, LDR):
            picture.is_imported = True
        else:
            technique = "CopyOpaque" if layout.has_linear_output else "Copy"
            graph.add("post", lambda frame: self._present(frame, picture, technique), [picture], has_side_effect=True)
        graph.compile(self._pool)
        return _Compiled(graph, picture)

    def _add_geometry(self, graph: FrameGraph[Frame], depth: Resource) -> dict[str, Resource]:
        """The depth is copied, since the translucent pass goes on testing and writing it while shaders read it."""
        context, is_multisampled = self._gpu.context, depth.desc.sample_count > 1
        copy, normals = (
            graph.create("depth copy", depth.size, Format.D32_FLOAT),
            graph.create("normals", depth.size, HDR),
        )

        def copy_depth(frame: Frame) -> None:
            if is_multisampled:
                context.resolve_subresource(copy.texture, 0, depth.texture)
            else:
                context.copy_resource(copy.texture, depth.texture)

        graph.add("depth", copy_depth, [depth], [copy])
        graph.add(
            "normals", lambda frame: self._scene.draw_normals(frame, copy.texture, normals.texture), [copy], [normals]
        )
        return {"_Depth": copy, "_Normals": normals}

    def _add_translucent(
        self,
        graph: FrameGraph[Frame],
        post: PostBuilder,
        layout: _Layout,
        color: Resource,
        depth: Resource,
        geometry: dict[str, Resource],
    ) -> None:
        opaque = post.copy(post.resolve(color), graph.create("opaque scene", color.size, color.desc.format, mips=True))
        reads = {name: each for name, each in (geometry | {"Scene": opaque}).items() if name in layout.material_reads}

        def run(frame: Frame) -> None:
            inputs = {name: each.texture for name, each in reads.items()}
            self._scene.draw_translucent(frame, color.texture, depth.texture, inputs)

        graph.add("scene", run, [color, depth, *reads.values()], [color, depth])

    def _present(self, frame: Frame, picture: Resource, technique: str) -> None:
        assert self._output is not None
        self._gpu.copy(picture.texture, self._output, frame.camera.viewport, technique)


def _add_stage(post: PostBuilder, layout: _Layout, stage: str, picture: Resource, size: tuple[int, int]) -> Resource:
    for plan in (plan for plan in layout.posts if plan.stage == stage):
        if plan.shader is None:
            post.callback(plan, picture)
        else:
            picture = post.technique(plan, picture, size)
    return picture
