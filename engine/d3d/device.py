"""The device, which opens a driver and creates every object."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Self, TypeVar

from engine.base.errors import log, suggest
from engine.base.internal import Internal, internal
from engine.base.lifetime import mark_freed, unless_freed
from engine.d3d import views
from engine.d3d.context import Context
from engine.d3d.debug import creation
from engine.d3d.debug.ownership import check_owned
from engine.d3d.descriptors import (
    BlendDesc,
    BufferDesc,
    DepthStencilDesc,
    DepthStencilViewDesc,
    InputElement,
    RasterizerDesc,
    RenderTargetViewDesc,
    SamplerDesc,
    ShaderResourceViewDesc,
    Texture1DDesc,
    Texture2DDesc,
    Texture3DDesc,
    UnorderedAccessViewDesc,
)
from engine.d3d.driver import Driver, Surface
from engine.d3d.enums import Bind, QueryKind, Usage
from engine.d3d.errors import DriverError
from engine.d3d.features import Features
from engine.d3d.null import NullDriver
from engine.d3d.objects import (
    BlendState,
    Buffer,
    ComputeShader,
    DepthStencilState,
    DepthStencilView,
    DeviceChild,
    InputLayout,
    PixelShader,
    Query,
    RasterizerState,
    RenderTargetView,
    Resource,
    ResourceView,
    SamplerState,
    Shader,
    ShaderResourceView,
    StateObject,
    Texture,
    Texture1D,
    Texture2D,
    Texture3D,
    UnorderedAccessView,
    VertexShader,
    as_bytes,
)
from engine.d3d.states import CommonStates, StateDesc
from engine.shader.effect import Stage

A = TypeVar("A", bound=StateObject[Any])
C = TypeVar("C", bound=DeviceChild)
S = TypeVar("S", bound=Shader)
T = TypeVar("T", bound=Texture)
V = TypeVar("V", bound=ResourceView)


class Device:
    """Creates resources, shaders and states, as `ID3D11Device` does. Use it on the thread that made it.

    `debug` checks every draw against what is bound. Creation and copies are checked either way.
    """

    def __init__(self, driver: str = "auto", *, surface: Internal[Surface | None] = None, debug: bool = True) -> None:
        self.backend: Internal[Driver] = _open_driver(driver, surface)
        self.children: Internal[dict[DeviceChild, bool]] = {}  # the value says whether `live_objects` lists it
        self.driver: str = self.backend.name
        self.renderer: str = self.backend.renderer
        self.is_software: bool = self.backend.is_software
        self.features: Features = self.backend.features
        self.translator: Internal[Callable[[Mapping[Stage, bytes]], object] | None] = self.backend.translator
        """Takes a `Pass.shaders`, and fills the disk cache for this driver. It pickles, for another process."""
        self.debug = debug
        self.context = Context(self, self.backend)
        self.states = CommonStates(self)

    def create_buffer(self, desc: BufferDesc, data: Any = None, *, counted: Internal[bool] = True) -> Buffer:
        """`data` is a NumPy array, a pyglm value or bytes. Without it, the buffer holds zeros."""
        content = None if data is None else as_bytes(data)
        if not desc.byte_width and content is not None:
            desc = replace(desc, byte_width=content.size)
        buffer = Buffer(self, desc)
        creation.check_buffer(buffer, content)
        creation.check_buffer_data(buffer, data)
        self.adopt(buffer, counted)
        if desc.counter:
            counter = BufferDesc(4, Bind.UNORDERED_ACCESS, label=f"the counter of {buffer.label}")
            buffer.counter = self.view_of(UnorderedAccessView, self.create_buffer(counter, counted=False))
        if content is not None:
            self.context.write_buffer(buffer, content, 0)
        return buffer

    def create_vertex_buffer(self, data: Any, label: str = "") -> Buffer:
        """An immutable vertex buffer."""
        return self.create_buffer(BufferDesc(0, Bind.VERTEX_BUFFER, Usage.IMMUTABLE, label=label), data)

    def create_index_buffer(self, data: Any, label: str = "") -> Buffer:
        """An immutable index buffer."""
        return self.create_buffer(BufferDesc(0, Bind.INDEX_BUFFER, Usage.IMMUTABLE, label=label), data)

    def create_texture1d(self, desc: Texture1DDesc, data: Any = None) -> Texture1D:
        """`data` is as for `create_texture2d`."""
        return self._create_texture(Texture1D(self, desc), data)

    def create_texture2d(self, desc: Texture2DDesc, data: Any = None) -> Texture2D:
        """`data` is a list with an array or bytes for each subresource, rows from the top and with no padding.

        Or it is the top mip alone (one array for all slices, or a list with one for each), and the rest is generated.
        """
        return self._create_texture(Texture2D(self, desc), data)

    def create_texture3d(self, desc: Texture3DDesc, data: Any = None) -> Texture3D:
        """`data` is a list with an array or bytes for each mip, or the top mip alone."""
        return self._create_texture(Texture3D(self, desc), data)

    def create_shader_resource_view(
        self, resource: Resource, desc: ShaderResourceViewDesc | None = None
    ) -> ShaderResourceView:
        return self._create_view(ShaderResourceView, resource, desc)

    def create_render_target_view(self, texture: Texture, desc: RenderTargetViewDesc | None = None) -> RenderTargetView:
        return self._create_view(RenderTargetView, texture, desc)

    def create_depth_stencil_view(self, texture: Texture, desc: DepthStencilViewDesc | None = None) -> DepthStencilView:
        return self._create_view(DepthStencilView, texture, desc)

    def create_unordered_access_view(
        self, resource: Resource, desc: UnorderedAccessViewDesc | None = None
    ) -> UnorderedAccessView:
        return self._create_view(UnorderedAccessView, resource, desc)

    def create_input_layout(self, elements: Sequence[InputElement], label: str = "") -> InputLayout:
        """Needs no bytecode: the layout is matched with the vertex shader at each draw."""
        layout = InputLayout(self, tuple(elements), label)
        creation.check_input_layout(layout)
        return self.adopt(layout)

    def create_vertex_shader(self, bytecode: bytes, label: str = "") -> VertexShader:
        return self.create_shader(VertexShader, bytecode, label)

    def create_pixel_shader(self, bytecode: bytes, label: str = "") -> PixelShader:
        return self.create_shader(PixelShader, bytecode, label)

    def create_compute_shader(self, bytecode: bytes, label: str = "") -> ComputeShader:
        return self.create_shader(ComputeShader, bytecode, label)

    def create_blend_state(self, desc: BlendDesc) -> BlendState:
        return self.create_state(BlendState, desc)

    def create_depth_stencil_state(self, desc: DepthStencilDesc) -> DepthStencilState:
        return self.create_state(DepthStencilState, desc)

    def create_rasterizer_state(self, desc: RasterizerDesc) -> RasterizerState:
        return self.create_state(RasterizerState, desc)

    def create_sampler_state(self, desc: SamplerDesc) -> SamplerState:
        return self.create_state(SamplerState, desc)

    def create_query(self, kind: QueryKind, label: str = "") -> Query:
        return self.adopt(Query(self, kind, label))

    def live_objects(self) -> list[str]:
        """The labels of the objects that were created and not released, oldest first."""
        return [child.label for child, counted in self.children.items() if counted]

    @unless_freed
    def release(self) -> None:
        """Free the driver and every object that is still alive."""
        driver = self.backend
        for child in reversed(self.children):  # views before their resources
            driver.destroy(child)
            mark_freed(child, f"{child!r}, with its device,")
        mark_freed(self.context, "the device's context")
        mark_freed(self.states, "the device's states")
        mark_freed(self, "the device")
        driver.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.release()

    @internal
    def adopt(self, child: C, counted: bool = True) -> C:
        """Give a new object its driver handle. Only one that is `counted` is among `live_objects`."""
        self.context.invalidate()
        child.handle = self.backend.create(child)
        self.children[child] = counted
        return child

    @internal
    def destroy(self, child: DeviceChild) -> None:
        self.context.forget(child)
        del self.children[child]
        self.backend.destroy(child)

    def _create_texture(self, texture: T, data: Any) -> T:
        creation.check_texture(texture, has_data=data is not None)
        contents = {} if data is None else creation.split_texture_data(texture, data)
        self.adopt(texture)
        for subresource, content in contents.items():
            self.backend.write_texture(texture, subresource, texture.box(subresource), content)
        if 0 < len(contents) < texture.mip_levels * texture.array_size:
            self.backend.generate_mips(texture)
        return texture

    def _create_view(self, kind: type[V], resource: Resource, desc: views.ViewDesc | None, counted: bool = True) -> V:
        check_owned(self, resource, Resource)
        view = self.adopt(views.make_view(kind, resource, desc), counted)
        resource.views.append(view)
        return view

    @internal
    def view_of(self, kind: type[V], given: V | Resource) -> V:
        """Return `given` if it is a view of this kind and device, or else the default view of that resource."""
        if not isinstance(given, Resource):
            return check_owned(self, given, kind)
        if kind not in check_owned(self, given, Resource).default_views:
            given.default_views[kind] = self._create_view(kind, given, None, counted=False)
        view: V = given.default_views[kind]
        return view

    @internal
    def create_shader(self, kind: type[S], bytecode: bytes, label: str, counted: bool = True) -> S:
        created = kind(self, bytecode, label)
        creation.check_shader(created)
        return self.adopt(created, counted)

    @internal
    def create_state(self, kind: type[A], desc: StateDesc, counted: bool = True) -> A:
        state = kind(self, desc, desc.label)
        creation.check_state(state)
        return self.adopt(state, counted)


@cache
def announce_fallback(reason: str) -> None:
    """Once in a process, since tests make one device after another."""
    log.warning("drawing on the CPU with the 'soft' driver, because %s", reason)


def _open_driver(name: str, surface: Surface | None) -> Driver:
    match name:
        case "auto":
            try:
                return _open_gl(surface)
            except DriverError as error:
                announce_fallback(str(error))
            return _open_driver("soft", surface)
        case "gl":
            try:
                return _open_gl(surface)
            except DriverError as error:
                raise DriverError(f"{error}, or use the 'soft' driver, which needs none") from None
        case "soft":
            from engine.d3d.soft.driver import SoftDriver

            return SoftDriver(surface)
        case "null":
            return NullDriver()
    raise DriverError(f"there is no driver {name!r}; {suggest(name, ('auto', 'gl', 'soft', 'null'))}")


def _open_gl(surface: Surface | None) -> Driver:
    from engine.d3d.gl.driver import GlDriver

    if surface is not None and not surface.has_opengl:
        raise DriverError("the window has no OpenGL; open it with opengl=True")
    return GlDriver(surface)
