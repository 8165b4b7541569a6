"""The optional capabilities and the limits of a device."""

from dataclasses import dataclass

from engine.d3d.formats import Format


@dataclass(frozen=True, slots=True)
class Features:
    """The optional features and the limits of a device."""

    compute: bool
    """Compute shaders, structured buffers, unordered access and indirect draws."""
    cube_arrays: bool
    independent_blend: bool
    """A different way to blend for each render target."""
    mirror_once: bool
    """`Address.MIRROR_ONCE`."""
    max_sample_count: int
    max_texture_size: int
    max_texture3d_size: int
    max_array_size: int
    max_typed_buffer_elements: int
    formats: frozenset[Format]
    """The supported texture formats."""
