"""A shader's signature: the inputs, outputs and resources that a driver builds a routine around."""

from dataclasses import dataclass
from typing import Literal

from engine.shader.effect import Stage
from engine.shader.reflection import Dimension

Kind = Literal["float", "int", "uint"]


@dataclass(frozen=True, slots=True)
class Port:
    """An input or output of 32-bit components. A bool passes as 0 or 1, and a double as a float."""

    name: str
    system_value: str  # as in reflection: "position", "frag_coord", "vertex_index". Empty for any other port.
    semantic: str  # with its number: "TEXCOORD0". Empty if the bytecode has none.
    location: int  # the attribute, or the render target
    component: int  # where it starts within the location
    kind: Kind
    count: int  # up to 4; clip and cull distances may have 8
    used: tuple[int, ...]  # the components that the shader reads or writes, from 0
    interpolation: Literal["perspective", "linear", "flat"] = "perspective"
    at: Literal["center", "centroid", "sample"] = "center"
    blend_source: int = 0  # 1 for the second colour of dual-source blending

    @property
    def place(self) -> tuple[str, int, int]:
        """What tells it from the other inputs. Names may repeat, or be empty."""
        return self.system_value, self.location, self.component


@dataclass(frozen=True, slots=True)
class Texture:
    """A t register, or a u register if it is writable, as the shader declares it."""

    slot: int
    writable: bool
    dimension: Dimension
    kind: Kind
    arrayed: bool = False
    multisampled: bool = False


@dataclass(frozen=True, slots=True)
class Buffer:
    """A structured or byte-address buffer: a t register, or a u register if it is writable."""

    slot: int
    writable: bool


@dataclass(frozen=True, slots=True)
class Signature:
    """Only what the shader uses is listed, but for the outputs of a vertex shader."""

    stage: Stage
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    constant_buffers: tuple[tuple[int, int], ...]  # the slot, and how many bytes the shader may read
    buffers: tuple[Buffer, ...]
    textures: tuple[Texture, ...]
    samplers: tuple[int, ...]
    discards: bool
    needs_helpers: bool  # it takes derivatives, so the uncovered lanes of a quad need true inputs
    forces_early_tests: bool  # [earlydepthstencil]
    depends_on_order: bool  # it sees the order of its groups' atomics, so only one thread gives the same every time
    may_not_end: bool  # it has a loop that could be endless
    workgroup_size: tuple[int, int, int]
    origin_lower_left: bool  # of "frag_coord"
    scratch_bytes: int  # how much `Host.scratch` must hold, at any number of lanes. Usually 0.

    def output(self, system_value: str) -> Port | None:
        return next((port for port in self.outputs if port.system_value == system_value), None)
