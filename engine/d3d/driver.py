"""The driver interface. A driver only executes: every call has been checked, and its defaults filled in."""

import struct
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import Box, Color
from engine.d3d.features import Features
from engine.d3d.objects import (
    Buffer,
    DepthStencilView,
    DeviceChild,
    Query,
    RenderTargetView,
    Shader,
    Texture,
    UnorderedAccessView,
)
from engine.d3d.pipeline import IndexStream, Pipeline
from engine.shader.effect import Stage

Bytes = bytes | bytearray | NDArray[np.uint8]


class Surface(Protocol):
    """A window to present to. Its OpenGL context, if it has one, is current when it is handed to a device."""

    @property
    def size(self) -> tuple[int, int]:
        """In drawable pixels."""

    @property
    def has_opengl(self) -> bool: ...

    def show(self, pixels: NDArray[np.uint8]) -> None:
        """Stretch `[height, width, 4]` over the window. The rest serves OpenGL."""

    def swap(self) -> None: ...

    def gl_function(self, name: str) -> int:
        """The address of an OpenGL function."""

    def make_current(self, current: bool) -> None:
        """Make its context current, or none. Called only when several devices share a thread."""


class Driver(Protocol):
    name: str
    renderer: str
    is_software: bool
    features: Features
    translator: Callable[[Mapping[Stage, bytes]], object] | None

    def create(self, child: DeviceChild) -> object:
        """Return the `handle` for a new object. A resource starts as zeros."""

    def destroy(self, child: DeviceChild) -> None: ...

    def link(self, shaders: tuple[Shader, ...], wait: bool) -> bool:
        """Link shaders that run together, or raise `ShaderError`. A draw does this too, if it must.

        Unless it is to `wait`, a driver may work in the background, and return False until it has finished.
        """

    def write_buffer(self, buffer: Buffer, data: Bytes, offset: int) -> None: ...

    def write_buffer_no_overwrite(self, buffer: Buffer, data: Bytes, offset: int) -> None:
        """The caller changes no byte that an earlier draw reads, so the write need not wait for any."""

    def discard_buffer(self, buffer: Buffer) -> None:
        """The contents are no longer needed, so the next write need not wait for earlier draws."""

    def read_buffer(self, buffer: Buffer, offset: int, size: int) -> NDArray[np.uint8]: ...

    def write_texture(self, texture: Texture, subresource: int, box: Box, data: NDArray[np.uint8]) -> None: ...

    def read_texture(self, texture: Texture, subresource: int) -> NDArray[Any]:
        """Return an array of `Format.shape`."""

    def copy_buffer(self, dest: Buffer, offset: int, source: Buffer, box: Box) -> None: ...

    def copy_texture(
        self, dest: Texture, dest_subresource: int, dest_box: Box, source: Texture, subresource: int, box: Box
    ) -> None:
        """Copy between boxes of one size and format. Resolve if only the source is multisampled."""

    def generate_mips(self, texture: Texture) -> None: ...

    def clear_color(self, view: RenderTargetView, color: Color) -> None: ...

    def clear_depth_stencil(self, view: DepthStencilView, depth: float | None, stencil: int | None) -> None: ...

    def clear_unordered(self, view: UnorderedAccessView, texel: bytes) -> None:
        """Repeat these bytes over all of the view."""

    def bind(self, pipeline: Pipeline, changed: int) -> None:
        """Apply the parts that `changed` flags, for the draws that follow.

        Calls about buffers and queries must leave that in place. After any other, the context names every part.
        """

    def draw(self, count: int, first: int, instances: int, first_instance: int) -> None: ...

    def draw_indexed(
        self, index: IndexStream, count: int, first: int, base_vertex: int, instances: int, first_instance: int
    ) -> None: ...

    def multi_draw_indexed(self, index: IndexStream, draws: NDArray[np.int32]) -> bool:
        """Make the draws of `Context.multi_draw_indexed` at once, or make none and return False."""

    def draw_indirect(self, index: IndexStream | None, arguments: Buffer, offset: int) -> None: ...

    def dispatch(self, pipeline: Pipeline, x: int, y: int, z: int) -> None: ...

    def dispatch_indirect(self, pipeline: Pipeline, arguments: Buffer, offset: int) -> None: ...

    def set_marker(self, label: str) -> None:
        """Group the calls that follow under `label` in capture tools. An empty label just ends the last group."""

    def begin_query(self, query: Query) -> None: ...

    def end_query(self, query: Query) -> None: ...

    def query_result(self, query: Query, wait: bool) -> int | None: ...

    def present(self, texture: Texture) -> None:
        """Show it on the surface, if there is one."""

    def flush(self) -> None:
        """Start on all that was asked for, without waiting for it."""

    def finish(self) -> None: ...

    def release(self) -> None:
        """Free the driver. Every object has been destroyed."""


def read_arguments(driver: Driver, buffer: Buffer, offset: int, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, driver.read_buffer(buffer, offset, struct.calcsize(layout)).data)


def run_indirect(
    driver: Driver,
    index: IndexStream | None,
    arguments: Buffer,
    offset: int,
    draw: Callable[[int, int, int, int], None],
    draw_indexed: Callable[[IndexStream, int, int, int, int, int], None],
) -> None:
    """Read back the arguments of an indirect draw, and pass them to one of two functions like `Driver`'s."""
    if index:
        count, instances, first, base_vertex, first_instance = read_arguments(driver, arguments, offset, "3IiI")
        draw_indexed(index, count, first, base_vertex, instances, first_instance)
    else:
        count, instances, first, first_instance = read_arguments(driver, arguments, offset, "4I")
        draw(count, first, instances, first_instance)
