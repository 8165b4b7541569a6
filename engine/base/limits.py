"""How large, numerous and deep the things in a file may be: far above what real files need.

docs/limits.md lists them, and tools/bench/limits/ makes a file on each side of each.
"""

from os import PathLike

from msgspec import Struct

from engine.base.errors import ContentError

_MIB = 1 << 20


class Limit(Struct, frozen=True, eq=False):
    what: str
    most: int

    @property
    def passed(self) -> str:
        """For where counting stopped at the limit."""
        return f"more than the limit of {self.most:,} {self.what}"

    def exceeded(self, amount: int) -> str:
        number = f"{amount:,}" if amount < 2**64 else "a vast number of"  # a file may claim thousands of digits
        return f"{number} {self.what} is over the limit of {self.most:,}"

    def check(self, amount: int, path: str | PathLike[str]) -> None:
        if amount > self.most:
            raise ContentError(path, f"{self.exceeded(amount)}; make it smaller or split it")


class Budget:
    """Adds up what one asset takes. A small file can name the same data, or none, any number of times."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path = path
        self._spent: dict[Limit, int] = {}

    def spend(self, amount: int, limit: Limit) -> None:
        """Call it before the memory or the time is taken."""
        total = self._spent[limit] = self._spent.get(limit, 0) + amount
        limit.check(total, self._path)


NESTING = Limit("levels of nesting in JSON, TOML or XML", 128)
JSON_VALUES = Limit("values in JSON", 8_000_000)
JSON_PARTS = Limit("lists, objects and members in JSON", 2_000_000)
TOML_TOKENS = Limit("keys, values, brackets and comments in TOML", 500_000)
TOML_KEY = Limit("characters in a dotted key", 512)
XML_PARTS = Limit("tags and attributes in XML", 4_000_000)

SHADER_SOURCE_BYTES = Limit("bytes of shader source", 8 * _MIB)
SHADER_INCLUDE_DEPTH = Limit("nested includes", 64)
SHADER_TOKENS = Limit("tokens after macro expansion", 500_000)
SHADER_TOKEN_LENGTH = Limit("characters in one name, number or string", 4096)
SHADER_NESTING = Limit("levels of nesting", 128)
# A chain such as `a + b + c` or `else if` is not nesting, but the compiler takes a few levels for each link.
SHADER_RECURSION = Limit("levels of recursion in the compiler", 25_000)
SHADER_CALL_DEPTH = Limit("nested calls and initialisers", 1024)
SHADER_ARRAY_ELEMENTS = Limit("array elements", 65_536)
SHADER_INSTRUCTIONS = Limit("instructions", 250_000)
SHADER_COPIES = Limit("instructions made by unrolling loops and copying functions", 100_000)
SHADER_OVERLOADS = Limit("functions of one name", 256)
SHADER_ENTRY_POINTS = Limit("shaders in one file", 1024)
SPIRV_BYTES = Limit("bytes of SPIR-V", 16 * _MIB)
CONTROL_NESTING = Limit("levels of nested control flow", 200)
VALUE_SCALARS = Limit("scalars in one value", 16 * SHADER_ARRAY_ELEMENTS.most)
STAGE_VECTORS = Limit("vectors into or out of a stage", 1024)
RESOURCE_SLOTS = Limit("resources in one array", 4096)

SHADER_LOOP_PASSES = Limit("passes through loops in one run of a shader on the CPU", 1 << 24)
SHADER_SCRATCH_BYTES = Limit("bytes of arrays in a shader on the CPU", 256 * _MIB)
GROUP_THREADS = Limit("threads in a group", 1024)

MODEL_BYTES = Limit("bytes of model data", 512 * _MIB)
MODEL_TEXT_BYTES = Limit("bytes of JSON in a model", 128 * _MIB)
MODEL_PARTS = Limit("accessors, primitives, channels and other parts of a model", 500_000)
MODEL_NODES = Limit("nodes", 65_536)
MODEL_DEPTH = Limit("levels of nodes", 1024)
SHOWN_VERTICES = Limit("vertices, counting a mesh once for each node that shows it", 16_000_000)
SHOWN_TRIANGLES = Limit("triangles, counting a mesh once for each node that shows it", 32_000_000)
MORPH_OFFSETS = Limit("morph offsets (vertices times targets)", 4_000_000)

IMAGE_BYTES = Limit("bytes of image data", 512 * _MIB)
IMAGE_SIDE = Limit("pixels on one side of an image", 16_384)
IMAGE_LAYERS = Limit("layers in an image", 2048)
IMAGE_SCANS = Limit("scans in a JPEG", 500)

MAP_BYTES = Limit("bytes of map, tilesets and templates", 64 * _MIB)
MAP_SIDE = Limit("tiles on one side of a map", 16_384)
MAP_CELLS = Limit("tiles in a map", 4096 * 4096)
MAP_LAYERS = Limit("layers in a map", 1024)
MAP_LAYER_CELLS = Limit("tiles in all the layers of a map", 4 * MAP_CELLS.most)
MAP_ELEMENTS = Limit("objects, chunks, points and other elements in a map's files", 250_000)
MAP_TILES = Limit("different tiles, counting each layer apart", 65_536)
MAP_INHERITED = Limit("properties, points and outlines taken from groups, templates and tiles", 500_000)
MAP_PLACED = Limit("outlines and models that tiles place", 4_000_000)
MAP_PAINT = Limit("pixels to paint for a map's picture", 2048 * _MIB)
MAP_TEMPLATE_DEPTH = Limit("tilesets that lead to each other through templates", 16)

TABLE_BYTES = Limit("bytes of table", 32 * _MIB)
TABLE_ROWS = Limit("rows or lines in a table", 250_000)
TABLE_COLUMNS = Limit("columns in a table", 16_384)  # as in a spreadsheet, which may pad its rows to that
TABLE_DELIMITERS = Limit("commas and other delimiters in a table", 4_000_000)
WORKBOOK_BYTES = Limit("bytes of XML in a workbook", 128 * _MIB)
WORKBOOK_CELLS = Limit("cells in a workbook, from A1 to each sheet's last", 4_000_000)

TEXT_BYTES = Limit("bytes of text", 64 * _MIB)
STRINGS_BYTES = Limit("bytes of strings", 16 * _MIB)
FONT_BYTES = Limit("bytes of font", 64 * _MIB)
OPTIONS_BYTES = Limit("bytes of options", 1 * _MIB)
SAVE_BYTES = Limit("bytes of saved game", 64 * _MIB)
SAVE_ARRAY_BYTES = Limit("bytes of arrays in a saved game, uncompressed", 512 * _MIB)
RECORDING_BYTES = Limit("bytes of recording", 256 * _MIB)
RECORDING_STEPS = Limit("steps in a recording", 2_000_000)  # over nine hours
RECORDING_FILES = Limit("saves and options in a recording", 10_000)

SOUND_BYTES = Limit("bytes of sound", 2000 * _MIB)
SOUND_SECONDS = Limit("seconds of sound", 6 * 3600)
SOUND_PIECES = Limit("chunks, pages or tags in a sound file", 200_000)
