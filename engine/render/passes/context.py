"""What the passes share: the shader library, the GPU caches, and state setting."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from engine.content.assets import Asset
from engine.content.image import Image
from engine.d3d import Buffer, Cull, Device, InputLayout, RasterizerDesc, Texture2D, Topology
from engine.render.gpu.heap import GeometryPools
from engine.render.gpu.macros import Defines
from engine.render.gpu.ownership import GpuCache, ResourceOwner
from engine.render.gpu.shader_library import ShaderLibrary, Variant
from engine.render.gpu.textures import upload_image
from engine.render.material import Material
from engine.render.passes.frame import Frame


class PassContext(ResourceOwner):
    def __init__(self, device: Device, find: Callable[[str], Path]) -> None:
        super().__init__(device)
        self.context = device.context
        self.needs_flushes = device.is_software and device.driver == "gl"
        """llvmpipe shades vertices on the caller's thread, and its own threads idle until a flush or a pass's end."""
        self.shaders = self.own(ShaderLibrary(device, find))
        self.pools = self.own(GeometryPools(device))
        self.cache = self.own(GpuCache())
        self.models = self.own(GpuCache())
        """Apart from the rest, since freeing a model rebuilds the instance table."""
        self._rasterizers = {
            (cull, mirrored): device.states.get(RasterizerDesc(cull_mode=cull, front_counter_clockwise=mirrored))
            for cull in Cull
            for mirrored in (False, True)
        }

    def variant(self, material: Material, macros: Defines, stock: str = "standard.fx") -> Variant:
        """The material's own shader, or else the stock one."""
        return self.custom_variant(material, macros) or self.shaders.stock(stock, macros, _names(material))

    def custom_variant(self, material: Material, macros: Defines) -> Variant | None:
        if material.shader is None:
            return None
        if material.defines:
            others = {macro for macro in macros if macro[0] not in material.defines}
            macros = frozenset(others | {(name, str(value)) for name, value in material.defines.items()})
        return self.shaders.custom(material.shader, macros, _names(material))

    def assign(self, frame: Frame, variant: Variant, material: Material) -> None:
        """Give a variant the material's constants and textures."""
        if not (material.constants or material.textures or material.data_textures):
            return
        values: dict[str, Any] = dict(material.constants)
        for images, srgb in ((material.textures, frame.is_srgb), (material.data_textures, False)):
            values |= {name: self.texture(image, srgb=srgb) for name, image in images.items()}
        if material.shader is None or variant.is_custom:
            variant.assign(values)

    def texture(self, image: Asset[Image], *, srgb: bool) -> Texture2D:
        return self.cache.of_asset(image, srgb, lambda: upload_image(self.device, image.value, image.name, srgb=srgb))

    def set_states(
        self, *, blend: bool = False, write_depth: bool = True, cull: Cull = Cull.BACK, mirrored: bool = False
    ) -> None:
        states = self.device.states
        self.context.om_set_blend_state(states.alpha_blend if blend else states.opaque)
        self.context.om_set_depth_stencil_state(states.depth_default if write_depth else states.depth_read)
        self.context.rs_set_state(self._rasterizers[cull, mirrored])

    def set_input(
        self,
        layout: InputLayout | None,
        buffers: Sequence[Buffer | None],
        indices: Buffer | None = None,
        topology: Topology = Topology.TRIANGLE_LIST,
    ) -> None:
        self.context.ia_set_input_layout(layout)
        self.context.ia_set_vertex_buffers(0, buffers)
        self.context.ia_set_index_buffer(indices)
        self.context.ia_set_primitive_topology(topology)

    def flush_if_software(self) -> None:
        if self.needs_flushes:
            self.context.flush()

    def draw_full_screen(self, variant: Variant, technique: str | None = None) -> None:
        """Draw the triangle of `ScreenVS`."""
        self.set_input(None, [])
        for _ in variant.passes(technique):
            self.context.draw(3)


def _names(material: Material) -> frozenset[str]:
    return frozenset((*material.constants, *material.textures, *material.data_textures))
