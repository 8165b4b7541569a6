"""The `null` driver, which draws nothing. The layers above it still validate and count, and every read gives zeros."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.features import Features
from engine.d3d.formats import Format
from engine.d3d.objects import Buffer, Query, Shader, Texture
from engine.shader.effect import Stage


class NullDriver:
    name = "null"
    renderer = "null"
    is_software = False
    translator: Callable[[Mapping[Stage, bytes]], object] | None = None
    features = Features(
        compute=True,
        cube_arrays=True,
        independent_blend=True,
        mirror_once=True,
        max_sample_count=8,
        max_texture_size=16384,
        max_texture3d_size=2048,
        max_array_size=2048,
        max_typed_buffer_elements=1 << 27,
        formats=frozenset(Format),
    )

    def _nothing(self, *args: Any, **kwargs: Any) -> None:
        pass

    create = destroy = release = _nothing
    write_buffer = write_buffer_no_overwrite = discard_buffer = copy_buffer = _nothing
    write_texture = copy_texture = generate_mips = _nothing
    clear_color = clear_depth_stencil = bind = draw = draw_indexed = dispatch = _nothing
    clear_unordered = draw_indirect = dispatch_indirect = set_marker = _nothing
    begin_query = end_query = present = flush = finish = _nothing

    def multi_draw_indexed(self, index: object, draws: object) -> bool:
        return True

    def link(self, shaders: tuple[Shader, ...], wait: bool) -> bool:
        return True

    def read_buffer(self, buffer: Buffer, offset: int, size: int) -> NDArray[np.uint8]:
        return np.zeros(size, np.uint8)

    def read_texture(self, texture: Texture, subresource: int) -> NDArray[Any]:
        return texture.format.zeros(*texture.box(subresource).size)

    def query_result(self, query: Query, wait: bool) -> int | None:
        return 0
