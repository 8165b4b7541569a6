"""GLSL with all that a driver must know to link it, bind to it and explain its errors."""

from msgspec import Struct

from engine.shader.errors import Position


class Varying(Struct, frozen=True):
    """An input of a pixel shader. GLSL 330 links by name, and wants both stages to agree on all the rest."""

    name: str
    semantic: str  # with its number: "TEXCOORD0"; empty if the bytecode has none
    location: int
    component: int
    scalar: str
    components: int
    interpolation: str = ""


class UniformBlock(Struct, frozen=True):
    name: str
    slot: int  # b register


class TextureUnit(Struct, frozen=True):
    """GLSL has no separate samplers, so each pair that the shader uses needs a texture unit of its own."""

    uniform: str  # to set to the unit's number; "maps[2]" for an element of an array
    texture_slot: int  # t register
    sampler_slot: int | None  # s register; None if the texture is only fetched from or measured
    compares: bool = False


class StorageBinding(Struct, frozen=True):
    """A storage block or an image. The source has `binding` in its layout, so there is nothing to set."""

    binding: int
    slot: int  # u register if writable, else t register
    writable: bool = True
    format: str = ""  # of an image


class Translation(Struct, frozen=True):
    """Only what the shader uses is listed. Attributes and render targets have the locations that reflection gives."""

    source: str
    version: int
    varyings: tuple[Varying, ...] = ()
    uniform_blocks: tuple[UniformBlock, ...] = ()
    texture_units: tuple[TextureUnit, ...] = ()
    storage_blocks: tuple[StorageBinding, ...] = ()
    images: tuple[StorageBinding, ...] = ()
    clip_distances: int = 0  # how many to enable
    positions: tuple[Position | None, ...] = ()  # of each line

    def position_of(self, line: int) -> Position | None:
        """The place in the source that a line of the GLSL, counted from 1, came from."""
        return self.positions[line - 1] if 0 < line <= len(self.positions) else None
