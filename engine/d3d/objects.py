"""What a device creates: resources, views, shaders, layouts, states and queries. All are immutable and labelled."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine import shader as compiler
from engine.base.internal import Internal, internal
from engine.base.lifetime import mark_freed, unless_freed
from engine.d3d.descriptors import (
    BlendDesc,
    Box,
    BufferDesc,
    DepthStencilDesc,
    InputElement,
    RasterizerDesc,
    SamplerDesc,
    Texture1DDesc,
    Texture2DDesc,
    Texture3DDesc,
)
from engine.d3d.enums import Dimension, QueryKind
from engine.d3d.errors import ValidationError
from engine.d3d.features import Features
from engine.d3d.formats import Format
from engine.shader import reflection

D = TypeVar("D")
A = TypeVar("A", bound="StateObject[Any]")
V = TypeVar("V", bound="ResourceView")

_DECLARED_DIMENSIONS = {
    ("buffer", False, False): Dimension.BUFFER,
    ("1d", False, False): Dimension.TEXTURE1D,
    ("1d", True, False): Dimension.TEXTURE1D_ARRAY,
    ("2d", False, False): Dimension.TEXTURE2D,
    ("2d", True, False): Dimension.TEXTURE2D_ARRAY,
    ("2d", False, True): Dimension.TEXTURE2DMS,
    ("3d", False, False): Dimension.TEXTURE3D,
    ("cube", False, False): Dimension.TEXTURECUBE,
    ("cube", True, False): Dimension.TEXTURECUBE_ARRAY,
}


class ParentDevice(Protocol):
    """The `Device`, as the layers below it see it. They cannot import it, since it imports them."""

    renderer: str
    features: Features
    debug: bool
    context: Any

    def destroy(self, child: DeviceChild) -> None: ...

    def view_of(self, kind: type[V], given: V | Resource) -> V: ...

    def create_state(self, kind: type[A], desc: Any, counted: bool = True) -> A: ...


class DeviceChild:
    """Lives until it or its device is released. Using it after that raises an error that names it."""

    def __init__(self, device: ParentDevice, label: str) -> None:
        self.device = device
        self.label: str = label or f"unnamed {type(self).__name__}"
        self.handle: Internal[Any] = None
        """The driver's side of the object."""

    @unless_freed
    def release(self) -> None:
        self.device.destroy(self)
        mark_freed(self, repr(self))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.release()

    def __repr__(self) -> str:
        return f"{type(self).__name__} {self.label!r}"


class Resource(DeviceChild):
    """A buffer or a texture. Given where a view is expected, it stands for a default view of itself."""

    desc: BufferDesc | Texture1DDesc | Texture2DDesc | Texture3DDesc

    def __init__(self, device: ParentDevice, label: str) -> None:
        super().__init__(device, label)
        self.views: Internal[list[ResourceView]] = []
        self.default_views: Internal[dict[type[ResourceView], Any]] = {}

    @unless_freed
    def release(self) -> None:
        """Release the resource and all its views."""
        for view in list(self.views):
            view.release()
        super().release()


class Buffer(Resource):
    desc: BufferDesc

    def __init__(self, device: ParentDevice, desc: BufferDesc) -> None:
        super().__init__(device, desc.label)
        self.desc = desc
        self.size: int = desc.byte_width
        self.counter: Internal[UnorderedAccessView | None] = None
        """The view of a hidden buffer of one integer, which shaders find in a slot of its own."""

    @unless_freed
    def release(self) -> None:
        if self.counter:
            self.counter.resource.release()
        super().release()


class Texture(Resource):
    """The common part of all textures. A subresource's number is `mip + array_slice * mip_levels`."""

    desc: Texture1DDesc | Texture2DDesc | Texture3DDesc

    def __init__(self, device: ParentDevice, desc: Texture1DDesc | Texture2DDesc | Texture3DDesc) -> None:
        super().__init__(device, desc.label)
        self.desc = desc
        self.format: Format = desc.format
        self.width: int = desc.width
        self.height: int = 1 if isinstance(desc, Texture1DDesc) else desc.height
        self.depth = self.array_size = self.sample_count = 1
        if isinstance(desc, Texture3DDesc):
            self.depth = desc.depth
        else:
            self.array_size = desc.array_size
        if isinstance(desc, Texture2DDesc):
            self.sample_count = desc.sample_count
        self.mip_levels: int = desc.mip_levels or max(self.width, self.height, self.depth).bit_length()
        self.dimension: Dimension = _dimension(desc)
        self._boxes: dict[int, Box] = {}

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def subresource(self, mip: int = 0, array_slice: int = 0) -> int:
        return mip + array_slice * self.mip_levels

    @internal
    def box(self, subresource: int = 0) -> Box:
        """The whole of one subresource."""
        mip = subresource % self.mip_levels
        if mip not in self._boxes:
            self._boxes[mip] = Box(0, 0, 0, *(max(side >> mip, 1) for side in (self.width, self.height, self.depth)))
        return self._boxes[mip]

    @internal
    def locate(self, subresource: int, box: Box | None = None) -> tuple[int, Box]:
        """The mip of a subresource, and `box` or all of it with its front and back moved to the array slice."""
        (layer, mip), box = divmod(subresource, self.mip_levels), box or self.box(subresource)
        return mip, box._replace(front=box.front + layer, back=box.back + layer) if layer else box


class Texture1D(Texture):
    desc: Texture1DDesc


class Texture2D(Texture):
    desc: Texture2DDesc


class Texture3D(Texture):
    desc: Texture3DDesc


def _dimension(desc: Texture1DDesc | Texture2DDesc | Texture3DDesc) -> Dimension:
    if isinstance(desc, Texture3DDesc):
        return Dimension.TEXTURE3D
    if isinstance(desc, Texture1DDesc):
        return Dimension.TEXTURE1D if desc.array_size == 1 else Dimension.TEXTURE1D_ARRAY
    if desc.cube:
        return Dimension.TEXTURECUBE if desc.array_size == 6 else Dimension.TEXTURECUBE_ARRAY
    if desc.sample_count > 1:
        return Dimension.TEXTURE2DMS
    return Dimension.TEXTURE2D if desc.array_size == 1 else Dimension.TEXTURE2D_ARRAY


class ResourceView(DeviceChild):
    """Some mips and slices of a resource, for one use."""

    def __init__(self, resource: Resource, dimension: Dimension, mips: range, slices: range, label: str) -> None:
        super().__init__(resource.device, label or resource.label)
        self.resource = resource
        self.dimension = dimension
        self.mips = mips
        self.slices = slices

    @internal
    def overlaps(self, other: ResourceView) -> bool:
        if self.resource is not other.resource or not _intersect(self.mips, other.mips):
            return False
        return isinstance(self.resource, Texture3D) or _intersect(self.slices, other.slices)

    @unless_freed
    def release(self) -> None:
        self.resource.views.remove(self)
        if self.resource.default_views.get(type(self)) is self:
            del self.resource.default_views[type(self)]
        super().release()


def _intersect(a: range, b: range) -> bool:
    return a.start < b.stop and b.start < a.stop


class ShaderResourceView(ResourceView):
    pass


class UnorderedAccessView(ResourceView):
    pass


class TargetView(ResourceView):
    """One mip of one slice, as a render or depth target."""

    resource: Texture

    @cached_property
    def size(self) -> tuple[int, int]:
        return self.resource.box(self.mips.start).size[:2]


class RenderTargetView(TargetView):
    pass


class DepthStencilView(TargetView):
    pass


@lru_cache(maxsize=256)
def reflect(bytecode: bytes) -> reflection.Reflection:
    """Cached, because tests make one device after another with the same shaders."""
    return compiler.reflect(bytecode)


def semantic_of(element: reflection.Element) -> str:
    return element.semantic and f"{element.semantic}{element.semantic_index}"


def dimension_of(declared: reflection.Texture) -> Dimension | None:
    """None if the device has no resource of that kind."""
    return _DECLARED_DIMENSIONS.get((declared.dimension, declared.arrayed, declared.multisampled))


def _counter_slots(shader: reflection.Reflection) -> dict[int, int]:
    slots = {f"{each.name}_counter": each.slot for each in shader.buffers}
    counters = [each for each in shader.buffers if each.used and each.declared.startswith("counter")]
    return {it.slot + at: slots[it.name] + at for it in counters if it.name in slots for at in range(it.count)}


class Shader(DeviceChild):
    def __init__(self, device: ParentDevice, bytecode: bytes, label: str) -> None:
        super().__init__(device, label)
        self.bytecode: bytes = bytes(bytecode)
        self.reflection: reflection.Reflection = reflect(self.bytecode)
        self.inputs: Internal[list[reflection.Element]] = [
            each for each in self.reflection.inputs if each.used and each.location is not None
        ]
        """The inputs that it reads, which the stage before must supply."""
        declared: list[reflection.Texture | reflection.Buffer] = [*self.reflection.textures, *self.reflection.buffers]
        self.views: Internal[list[reflection.Texture | reflection.Buffer]] = [each for each in declared if each.used]
        """The textures and buffers that it uses."""
        self.writes: Internal[bool] = any(each.writable for each in self.views)
        self.counters: Internal[dict[int, int]] = _counter_slots(self.reflection)
        """From the u slot of each counter to that of its structured buffer."""
        self.input_bindings: Internal[dict[InputLayout | None, InputBinding]] = {}
        """For each input layout that it has drawn with. A reloaded shader must fit them all too."""

    @cached_property
    @internal
    def used_slots(self) -> list[set[int]]:
        """Its b, t and s slots."""
        read = [each for each in self.views if not each.writable]
        kinds = self.reflection.constant_buffers, read, self.reflection.samplers
        return [{each.slot + n for each in kind if each.used for n in range(each.count)} for kind in kinds]

    @cached_property
    @internal
    def slot_counts(self) -> list[int]:
        """One past the last of each of those."""
        return [max(slots, default=-1) + 1 for slots in self.used_slots]


class VertexShader(Shader):
    pass


class PixelShader(Shader):
    pass


class ComputeShader(Shader):
    pass


class VertexAttribute(NamedTuple):
    """An input element with its offset worked out."""

    format: Format
    slot: int
    offset: int
    step_rate: int


class InputBinding:
    """An input layout, matched to the inputs of one vertex shader."""

    def __init__(self, attributes: list[VertexAttribute]) -> None:
        self.attributes = attributes
        """One for each of the shader's `inputs`."""
        by_end = sorted(attributes, key=lambda each: each.offset + each.format.size)
        self.slots = {each.slot: each for each in by_end}
        """The slots that are read, each with the attribute that reaches furthest into a vertex."""


def full_semantic(semantic: str) -> str:
    """Spell a semantic as matching needs it: `Position` is `POSITION0`."""
    name = semantic.rstrip("0123456789")
    return f"{name.upper()}{int(semantic[len(name) :] or 0)}"


class InputLayout(DeviceChild):
    """Feeds any vertex shader whose inputs it has, by semantic. It may have more."""

    def __init__(self, device: ParentDevice, elements: tuple[InputElement, ...], label: str) -> None:
        super().__init__(device, label)
        self.elements = elements
        self.attributes: Internal[dict[str, VertexAttribute]] = {}
        self.strides: Internal[dict[int, int]] = {}
        """For each slot, the stride of a vertex with no padding at its end."""
        ends: dict[int, int] = {}
        for element in elements:
            slot = element.input_slot
            offset = ends.get(slot, 0) if element.aligned_byte_offset is None else element.aligned_byte_offset
            ends[slot] = offset + element.format.size
            self.strides[slot] = max(self.strides.get(slot, 0), ends[slot])
            attribute = VertexAttribute(element.format, slot, offset, element.instance_step_rate)
            self.attributes[full_semantic(element.semantic)] = attribute

    @internal
    def attribute_for(self, element: reflection.Element) -> VertexAttribute | None:
        """Bytecode with no semantics, such as that made from GLSL, takes the elements in order."""
        if element.semantic:
            return self.attributes.get(semantic_of(element))
        return dict(enumerate(self.attributes.values())).get(element.location or 0)


class StateObject(DeviceChild, Generic[D]):
    def __init__(self, device: ParentDevice, desc: D, label: str) -> None:
        super().__init__(device, label)
        self.desc = desc


class BlendState(StateObject[BlendDesc]):
    desc: BlendDesc


class DepthStencilState(StateObject[DepthStencilDesc]):
    desc: DepthStencilDesc


class RasterizerState(StateObject[RasterizerDesc]):
    desc: RasterizerDesc


class SamplerState(StateObject[SamplerDesc]):
    desc: SamplerDesc


class Query(DeviceChild):
    def __init__(self, device: ParentDevice, kind: QueryKind, label: str) -> None:
        super().__init__(device, label)
        self.kind = kind
        self.has_ended: Internal[bool] = False


def as_bytes(data: Any) -> NDArray[np.uint8]:
    """View an array, a pyglm value or any bytes-like object as flat bytes; copy only if it is not contiguous."""
    if isinstance(data, np.ndarray):
        return data.ravel().view(np.uint8)
    if type(data).__module__.endswith("glm"):  # the buffer of a pyglm matrix is transposed
        data = data.to_bytes()
    try:
        return np.frombuffer(data, np.uint8)
    except TypeError:
        raise ValidationError(
            "data-type",
            f"a {type(data).__name__} has no layout in memory; give a NumPy array of the right type, or bytes",
        ) from None
