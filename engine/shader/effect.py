"""Compiled shaders and effects, as frozen data that serialises with msgspec.

States use Direct3D 11's vocabulary, whichever version the file was written for. A `States` holds only the fields that
the file set. Its keys are the fields of the matching D3D11 descriptor in snake case, and an enumerant is its D3D11 name
without the prefix: `{"cull_mode": "NONE"}`, `{"src_blend": "INV_SRC_ALPHA"}`, `{"filter": "MIN_MAG_MIP_LINEAR"}`.
docs/hlsl.md lists them all.
"""

from typing import Any, Literal

from msgspec import Struct

from engine.base.internal import Internal, internal

Stage = Literal["vs", "ps", "cs"]

# A bool, number or string; a list for a vector or an array, a list of rows for a matrix, a dict for a struct.
Data = Any
States = dict[str, Data]


class Selector(Struct, frozen=True):
    """A pass chooses from an array of shaders by a parameter, as in `VertexShader = (Shaders[Index]);`."""

    parameter: str
    shaders: tuple[bytes, ...]  # for each value of the parameter, from 0


class Pass(Struct, frozen=True):
    """One set of shaders and states. A state that is `None` is not mentioned by the pass, and stays as it is."""

    name: str
    shaders: dict[Stage, bytes]
    annotations: dict[str, Data] = {}
    selectors: dict[Stage, Selector] = {}  # `shaders` has what they choose while the parameters have their defaults
    rasterizer: States | None = None
    depth_stencil: States | None = None  # the faces' fields are flat: front_face_stencil_func, back_face_stencil_fail
    stencil_ref: int = 0
    blend: States | None = None  # alpha_to_coverage_enable, and render_target: a list with a `States` for each target
    blend_factor: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    sample_mask: int = 0xFFFF_FFFF
    unsupported: str = ""  # why the pass cannot be applied, such as a geometry shader; empty if it can


class Technique(Struct, frozen=True):
    name: str
    passes: tuple[Pass, ...]
    annotations: dict[str, Data] = {}


class Parameter(Struct, frozen=True):
    """A global that the application may set, whether or not a shader uses it."""

    name: str
    kind: Literal["constant", "texture", "sampler", "buffer"]
    type: str  # as HLSL spells it
    semantic: str = ""
    annotations: dict[str, Data] = {}
    default: Data = None  # a constant's initial value
    states: States | None = None  # a sampler's state block
    # A Direct3D 9 sampler reflects as a texture and a sampler, both under its own name. This names the texture
    # parameter that its `Texture = <...>` state binds to it.
    texture: str = ""


class CompiledShader(Struct, frozen=True):
    """One entry point of a file that is not an effect."""

    bytecode: bytes
    parameters: dict[str, Parameter]
    files: tuple[str, ...]  # every source file read, as an absolute path
    warnings: tuple[str, ...]


class Origin(Struct, frozen=True):
    """What an effect was compiled from. The debugger compiles that again, without optimising."""

    path: str
    defines: dict[str, str]
    include_dirs: tuple[str, ...]
    roots: tuple[str, ...] | None


class CompiledEffect(Struct, frozen=True):
    techniques: tuple[Technique, ...]
    parameters: dict[str, Parameter]
    files: tuple[str, ...] = ()  # every source file read, as an absolute path
    warnings: tuple[str, ...] = ()
    origin: Internal[Origin | None] = None

    @property
    def bytecodes(self) -> tuple[bytes, ...]:
        """Every distinct shader."""
        return tuple(dict.fromkeys(self.stated))

    @property
    @internal
    def stated(self) -> list[bytes]:
        """Each shader, as often as the passes name it."""
        passes = [each for technique in self.techniques for each in technique.passes]
        chosen = [bytecode for each in passes for bytecode in each.shaders.values()]
        others = [bytecode for each in passes for selector in each.selectors.values() for bytecode in selector.shaders]
        return chosen + others
