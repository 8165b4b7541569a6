"""How large, numerous and deep the things in a file may be: far above what real files need."""

from dataclasses import dataclass
from os import PathLike

from engine.base.errors import ContentError

_MIB = 1 << 20


@dataclass(frozen=True, slots=True)
class Limit:
    what: str
    most: int

    def exceeded(self, amount: int) -> str:
        return f"{amount:,} {self.what} is over the limit of {self.most:,}"

    def check(self, amount: int, path: str | PathLike[str]) -> None:
        if amount > self.most:
            raise ContentError(path, f"{self.exceeded(amount)}; make it smaller or split it")


SHADER_SOURCE_BYTES = Limit("bytes of shader source", 8 * _MIB)
SHADER_INCLUDE_DEPTH = Limit("nested includes", 64)
SHADER_TOKENS = Limit("tokens after macro expansion", 1_000_000)
SHADER_NESTING = Limit("levels of nesting", 128)
SHADER_ARRAY_ELEMENTS = Limit("array elements", 65_536)
SHADER_INSTRUCTIONS = Limit("instructions", 500_000)
SPIRV_BYTES = Limit("bytes of SPIR-V", 32 * _MIB)

MODEL_BYTES = Limit("bytes of model data", 512 * _MIB)
MODEL_NODES = Limit("nodes", 65_536)
IMAGE_BYTES = Limit("bytes of image data", 512 * _MIB)
IMAGE_SIDE = Limit("pixels on one side of an image", 16_384)
MAP_BYTES = Limit("bytes of map data", 64 * _MIB)
MAP_CELLS = Limit("tiles in a map", 4096 * 4096)
MAP_NESTING = Limit("levels of nesting", 64)
TABLE_BYTES = Limit("bytes of table", 32 * _MIB)
STRINGS_BYTES = Limit("bytes of strings", 16 * _MIB)
OPTIONS_BYTES = Limit("bytes of options", 1 * _MIB)
SAVE_BYTES = Limit("bytes of saved game", 64 * _MIB)
RECORDING_BYTES = Limit("bytes of recording", 512 * _MIB)
SOUND_BYTES = Limit("bytes of sound", 128 * _MIB)
