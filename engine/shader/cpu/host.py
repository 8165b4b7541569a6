"""The interface between a shader and the driver's routine that it is emitted into.

A value is a vector with one lane for each invocation, or a scalar if it is the same in all. Pixels come in quads: lanes
4q to 4q+3 are top left, top right, bottom left and bottom right. A mask is a vector of BOOL.
The shader gives F32 and I32, and reinterprets any 32-bit type that it is given; a pointer may point to any type.

The host emits its answer at the place of the question, which may be inside a branch. So it must keep no value from one
answer for the next, though it may use any that it made before the shader began.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from engine.shader.cpu.signature import Buffer, Port, Texture

if TYPE_CHECKING:
    from engine.native import Pointer, Value

Atomic = Literal["add", "and", "or", "xor", "min", "max", "umin", "umax", "exchange", "compare_exchange"]


@dataclass(frozen=True, slots=True)
class Sample:
    """A filtered lookup. With neither `lod` nor `gradients`, the level comes from the quads of `coordinates`.

    Lanes outside `mask` may hold any bits. Their answer must not depend on other quads, as a derivative may see it.
    """

    texture: Texture
    sampler: int
    coordinates: tuple[Value, ...]  # float vectors; an array's layer comes last
    mask: Value  # with helper lanes
    channels: tuple[int, ...] = (0, 1, 2, 3)  # those that the shader goes on to use; the rest may be anything
    offset: tuple[Value | int, ...] = ()  # in texels, for each axis
    reference: Value | None = None  # to compare with; then the answer is channel 0
    lod: Value | float | None = None
    bias: Value | float | None = None
    min_lod: Value | float | None = None
    gradients: tuple[tuple[Value, ...], tuple[Value, ...]] | None = None  # along x, and along y


@dataclass(frozen=True, slots=True)
class Texel:
    """One texel for each lane. Outside the texture, reading gives 0 and writing does nothing."""

    texture: Texture
    coordinates: tuple[Value, ...]  # int vectors, with any offset added; the layer or face comes last
    mask: Value  # for a write, without helper lanes
    channels: tuple[int, ...] = (0, 1, 2, 3)
    level: Value | int = 0
    sample: Value | int = 0


class Textures(Protocol):
    """Slots are always known: an index into an array of textures becomes one masked request for each element."""

    def sample(self, request: Sample) -> Sequence[Value]:
        """Four channels."""

    def gather(self, request: Sample, channel: int) -> Sequence[Value]:
        """One channel, or comparison, of the texels at (left, bottom), (right, bottom), (right, top), (left, top)."""

    def level_of_detail(self, request: Sample) -> Sequence[Value]:
        """The level that `sample` would use, then the same before it is clamped."""

    def load(self, texel: Texel) -> Sequence[Value]:
        """Four channels."""

    def store(self, texel: Texel, channels: Sequence[Value]) -> None:
        """Where lanes write to one texel, the last wins."""

    def atomic(self, texel: Texel, operation: Atomic, value: Value, expected: Value | None) -> Value:
        """Lane by lane, in order. Return what each found."""

    def size(self, texture: Texture, level: Value | int) -> Sequence[Value]:
        """Integers: one for each axis (two for a cube), then the count of layers or cubes if it is arrayed."""

    def levels(self, texture: Texture) -> Value: ...

    def samples(self, texture: Texture) -> Value: ...


class Host(Protocol):
    @property
    def textures(self) -> Textures: ...

    def input(self, port: Port, component: int) -> Value:
        """One component of an input, counted from the port's first. "frag_coord" has 1/w, and "front_facing" is 0 or 1.

        "helper_invocation" and the system values of a compute shader are never asked for.
        """

    def input_at(self, port: Port, component: int, offset: tuple[Value, Value]) -> Value:
        """The same, interpolated so many pixels from the centre. For the centroid, `input` gets a changed port."""

    def sample_offset(self, sample: Value) -> tuple[Value, Value]:
        """Where a sample lies, in pixels from the centre."""

    def constants(self, slot: int) -> Pointer:
        """The address of a constant buffer. The signature says how many bytes must be there; pad it with zeros."""

    def buffer(self, buffer: Buffer) -> tuple[Pointer, Value]:
        """The address, and the size in bytes as a 32-bit integer. With a size of 0 the address is not used."""

    def scratch(self) -> Pointer:
        """The address of `Signature.scratch_bytes` that no other thread is using. They may hold anything."""


@dataclass(frozen=True, slots=True)
class Outcome:
    outputs: dict[Port, list[Value]]  # a vector for each component of each output; 0 for one that was never written
    alive: Value  # the mask that came in, less the lanes that were discarded
    # A scalar, which is 0 unless a loop did not end. Then the routine should stop its work, and give the number to
    # `endless_loop`. None if the shader has no such loop.
    stuck: Value | None
