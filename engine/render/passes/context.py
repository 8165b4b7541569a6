"""What the passes share: the shader library, the GPU caches, and state setting."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

from engine.content.assets import Asset
from engine.content.image import Image
from engine.d3d import (
    Address,
    Cull,
    Device,
    RasterizerDesc,
    RenderTargetView,
    Texture2D,
    Topology,
    Viewport,
)
from engine.d3d.state_block import Inputs, States
from engine.render.gpu.heap import GeometryPools
from engine.render.gpu.lod_builder import LodBuilder
from engine.render.gpu.macros import Defines
from engine.render.gpu.materials import EXTRA_CONSTANTS
from engine.render.gpu.ownership import GpuCache, ResourceOwner
from engine.render.gpu.shader_library import SCREEN_TEXTURES, ShaderLibrary, Variant
from engine.render.gpu.targets import ContentsVersion, GpuTarget
from engine.render.gpu.textures import sampler, upload_image
from engine.render.material import Material
from engine.render.passes.frame import Frame
from engine.render.sprites import Rect
from engine.render.target import RenderTarget

_EXTENSION_CONSTANTS = {*EXTRA_CONSTANTS, "Thickness", "Absorption", "ClearcoatRoughness", "SheenRoughness"}
_NO_INPUTS: Inputs = None, (), None, Topology.TRIANGLE_LIST
_DATA_MAPS = "NormalMap", "MetalMap", "OcclusionMap"  # never sRGB, whichever of a material's tables has them


class PassContext(ResourceOwner):
    def __init__(self, device: Device, find: Callable[[str], Path], *, is_live: bool) -> None:
        super().__init__(device)
        self.context = device.context
        self.needs_flushes = device.is_software and device.driver == "gl"
        """llvmpipe shades vertices on the caller's thread, and its own threads idle until a flush or a pass's end."""
        self.shaders = self.own(ShaderLibrary(device, find))
        self.pools = self.own(GeometryPools(device, LodBuilder(in_background=is_live)))
        self.cache = self.own(GpuCache())
        self.models = self.own(GpuCache())
        """A separate cache, since freeing a model rebuilds the instance table."""
        self.targets = self.own(GpuCache())
        """A separate cache, since their contents must survive a change of preset."""
        self.screen_textures: dict[str, Texture2D | None] = dict.fromkeys(SCREEN_TEXTURES)
        """What a translucent material may read of the opaque scene."""
        self.rigid_shaders: set[str] = set()
        """The game's shaders that are known to leave vertices where they are, so that culling by bounds is right."""
        self.flips_winding = False
        """Whether the current view is a mirror image."""
        states = device.states
        self.full_screen_states: States = states.opaque, states.depth_none, states.cull_none
        self._states = {
            (blend, write_depth, cull, mirrored): (
                states.alpha_blend if blend else states.opaque,
                states.depth_default if write_depth else states.depth_read,
                states.get(RasterizerDesc(cull_mode=cull, front_counter_clockwise=mirrored)),
            )
            for blend, write_depth, cull, mirrored in product((False, True), (False, True), Cull, (False, True))
        }

    def variant(self, material: Material, macros: Defines, stock: str, *, is_stock: bool = False) -> Variant:
        """The material's own shader, or else the stock one."""
        custom = None if is_stock else self.custom_variant(material, macros)
        return custom or self.shaders.stock(stock, macros, frozenset(material.names))

    def custom_variant(self, material: Material, macros: Defines) -> Variant | None:
        if material.shader is None:
            return None
        if material.defines:
            others = {macro for macro in macros if macro[0] not in material.defines}
            macros = frozenset(others | {(name, str(value)) for name, value in material.defines.items()})
        return self.shaders.custom(material.shader, macros, frozenset(material.names))

    def assign(self, frame: Frame, variant: Variant, material: Material, cutoff: float | None = None) -> None:
        """Give a variant the material's constants and textures, and what it reads of the screen."""
        if variant.screen_reads:
            variant.set_declared(self.screen_textures | {"SceneSampler": self.device.states.linear_clamp})
        if not (material.constants or material.textures or material.data_textures or material.crisp):
            return
        values: dict[str, Any] = dict(material.constants)
        for images, srgb in ((material.textures, frame.is_srgb), (material.data_textures, False)):
            for name, image in images.items():
                is_data = name in _DATA_MAPS and variant.has_include
                values[name] = self.texture(
                    image, srgb=srgb and not is_data, cutoff=cutoff if name == "BaseMap" else None
                )
        is_target = isinstance(material.textures.get("BaseMap"), RenderTarget)
        if (material.crisp or is_target) and "BaseSampler" in variant.effect:
            address = Address.CLAMP if is_target else Address.WRAP
            values["BaseSampler"] = sampler(self.device, frame.preset, address, address, smooth=not material.crisp)
        if not variant.is_custom and (material.shader or not _EXTENSION_CONSTANTS.isdisjoint(values)):
            # A stock shader may stand in for the game's own, and lacks the extensions that are off.
            values = {
                name: value
                for name, value in values.items()
                if name in variant.effect or not (material.shader or name in _EXTENSION_CONSTANTS)
            }
        variant.assign(values)

    def texture(self, image: Asset[Image], *, srgb: bool, cutoff: float | None = None) -> Texture2D:
        if isinstance(image, RenderTarget):
            target = self.target(image)
            return (srgb and target.decoded) or target.surface
        return self.cache.of_asset(
            image, (srgb, cutoff), lambda: upload_image(self.device, image.value, image.name, srgb=srgb, cutoff=cutoff)
        )

    def target(self, target: RenderTarget) -> GpuTarget:
        return self.targets.of_asset(target, "target", lambda: GpuTarget(self.device, target))

    def finish_target(self, target: RenderTarget) -> None:
        """Call this after drawing into a target, to refresh the copy that materials read."""
        textures = self.target(target)
        textures.picture = ContentsVersion()
        if textures.decoded:
            self.copy(textures.surface, textures.decoded, technique="Decode")
            self.context.generate_mips(textures.decoded)

    def set_view(self, frame: Frame) -> None:
        self.shaders.set_constants("_View", frame.constants())
        self.flips_winding = frame.is_mirrored

    def states(
        self, *, blend: bool = False, write_depth: bool = True, cull: Cull = Cull.BACK, mirrored: bool = False
    ) -> States:
        return self._states[blend, write_depth, cull, mirrored != self.flips_winding]

    def flush_if_software(self) -> None:
        if self.needs_flushes:
            self.context.flush()

    def begin_full_screen(self, label: str, target: Texture2D | RenderTargetView, viewport: Rect | None = None) -> None:
        """Bind a target for drawing the triangle of `ScreenVS` over it."""
        context = self.context
        context.label = label
        context.om_set_render_targets([target])
        context.rs_set_viewports([Viewport(*map(int, viewport))] if viewport else [])

    def draw_full_screen(
        self, variant: Variant, technique: str | None = None, pass_index: int = 0, states: States | None = None
    ) -> None:
        variant.technique(technique)[pass_index].apply_with(_NO_INPUTS, states or self.full_screen_states)
        self.context.draw(3)

    def copy(
        self,
        source: Texture2D,
        target: Texture2D | RenderTargetView,
        viewport: Rect | None = None,
        technique: str = "Copy",
    ) -> None:
        """Stretch a texture over a target of any format and sample count, by a technique of copy.fx."""
        variant = self.shaders.stock("copy.fx")
        variant.set_declared({"Scene": source, "SceneSampler": self.device.states.linear_clamp})
        self.begin_full_screen("copy", target, viewport)
        self.draw_full_screen(variant, technique)
