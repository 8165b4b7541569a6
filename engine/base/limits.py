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
SHADER_CALL_DEPTH = Limit("nested calls and initialisers", 1024)
SHADER_ARRAY_ELEMENTS = Limit("array elements", 65_536)
SHADER_INSTRUCTIONS = Limit("instructions", 500_000)
SPIRV_BYTES = Limit("bytes of SPIR-V", 32 * _MIB)
CONTROL_NESTING = Limit("levels of nested control flow", 200)
VALUE_SCALARS = Limit("scalars in one value", 16 * SHADER_ARRAY_ELEMENTS.most)
STAGE_VECTORS = Limit("vectors into or out of a stage", 1024)
SHADER_LOOP_PASSES = Limit("passes through loops in one run of a shader on the CPU", 1 << 24)
SHADER_SCRATCH_BYTES = Limit("bytes of arrays in a shader on the CPU", 256 * _MIB)
GROUP_THREADS = Limit("threads in a group", 1024)
RESOURCE_SLOTS = Limit("resources in one array", 4096)

MODEL_BYTES = Limit("bytes of model data", 512 * _MIB)
MODEL_NODES = Limit("nodes", 65_536)
SHOWN_VERTICES = Limit("vertices, counting a mesh once for each node that shows it", 16_000_000)
MORPH_OFFSETS = Limit("morph offsets (vertices times targets)", 4_000_000)
IMAGE_BYTES = Limit("bytes of image data", 512 * _MIB)
IMAGE_SIDE = Limit("pixels on one side of an image", 16_384)
IMAGE_LAYERS = Limit("layers in an image", 2048)
MAP_BYTES = Limit("bytes of map data", 64 * _MIB)
MAP_CELLS = Limit("tiles in a map", 4096 * 4096)
MAP_LAYER_CELLS = Limit("tiles in all the layers of a map", 4 * MAP_CELLS.most)
MAP_NESTING = Limit("levels of nesting", 64)
TABLE_BYTES = Limit("bytes of table", 32 * _MIB)
STRINGS_BYTES = Limit("bytes of strings", 16 * _MIB)
FONT_BYTES = Limit("bytes of font", 64 * _MIB)
OPTIONS_BYTES = Limit("bytes of options", 1 * _MIB)
SAVE_BYTES = Limit("bytes of saved game", 64 * _MIB)
RECORDING_BYTES = Limit("bytes of recording", 512 * _MIB)
SOUND_BYTES = Limit("bytes of sound", 128 * _MIB)
SOUND_SECONDS = Limit("seconds of sound", 1800)  # about 300 MB once decoded
