"""Turns a view's descriptor into the mips, slices and dimension that it means."""

from typing import TypeVar

from engine.d3d.debug import creation
from engine.d3d.descriptors import (
    DepthStencilViewDesc,
    RenderTargetViewDesc,
    ShaderResourceViewDesc,
    UnorderedAccessViewDesc,
)
from engine.d3d.enums import CUBES, Dimension
from engine.d3d.objects import Resource, ResourceView, ShaderResourceView, TargetView, Texture, Texture1D

V = TypeVar("V", bound=ResourceView)
ViewDesc = ShaderResourceViewDesc | RenderTargetViewDesc | DepthStencilViewDesc | UnorderedAccessViewDesc


def make_view(kind: type[V], resource: Resource, desc: ViewDesc | None) -> V:
    if desc is None:
        if kind is ShaderResourceView:
            desc = ShaderResourceViewDesc()
        else:
            desc = RenderTargetViewDesc() if issubclass(kind, TargetView) else UnorderedAccessViewDesc()
    if isinstance(resource, Texture):
        view = kind(resource, *_extent(resource, desc), desc.label)
    else:
        view = kind(resource, Dimension.BUFFER, range(1), range(1), desc.label)
    creation.check_view(view)
    return view


def _extent(texture: Texture, desc: ViewDesc) -> tuple[Dimension, range, range]:
    if isinstance(desc, ShaderResourceViewDesc):
        mips = _span(desc.most_detailed_mip, desc.mip_levels, texture.mip_levels)
        slices = _span(desc.first_array_slice, desc.array_size, texture.array_size)
        return desc.dimension or _natural_dimension(texture, len(slices)), mips, slices
    mip = range(desc.mip_slice, desc.mip_slice + 1)
    if isinstance(desc, UnorderedAccessViewDesc):
        dimension = Dimension.TEXTURE2D_ARRAY if texture.dimension in CUBES else texture.dimension
        return dimension, mip, range(texture.array_size)
    dimension = Dimension.TEXTURE2DMS if texture.sample_count > 1 else Dimension.TEXTURE2D
    return dimension, mip, range(desc.array_slice, desc.array_slice + 1)


def _span(first: int, count: int | None, total: int) -> range:
    return range(first, total if count is None else first + count)


def _natural_dimension(texture: Texture, slices: int) -> Dimension:
    if slices == texture.array_size:
        return texture.dimension
    if slices == 1:
        return Dimension.TEXTURE1D if isinstance(texture, Texture1D) else Dimension.TEXTURE2D
    if isinstance(texture, Texture1D):
        return Dimension.TEXTURE1D_ARRAY
    return Dimension.TEXTURECUBE if texture.dimension in CUBES and slices == 6 else Dimension.TEXTURE2D_ARRAY
