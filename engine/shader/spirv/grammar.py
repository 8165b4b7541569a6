"""Look-up tables over the vocabulary."""

from typing import NamedTuple

from engine.shader.spirv import vocabulary


class Word(NamedTuple):
    """An instruction or an enumerant, with the kinds of operand that follow it."""

    name: str
    number: int
    operands: tuple[str, ...]


class Table:
    def __init__(self, lists: dict[str, str], is_mask: bool = False) -> None:
        self.is_mask = is_mask
        self.by_name: dict[str, Word] = {}
        self.by_number: dict[int, Word] = {}
        for shared, entries in lists.items():
            number = 0
            for entry in entries.split():
                head, *own = entry.split(":")
                name, _, stated = head.partition("=")
                number = int(stated or number)
                self.by_name[name] = Word(name, number, (*shared.split(), *own))
                self.by_number.setdefault(number, self.by_name[name])
                number = 2 * number if is_mask and number else number + 1

    def __getitem__(self, name: str) -> int:
        return self.by_name[name].number

    def name_of(self, number: int) -> str:
        return self.by_number[number].name if number in self.by_number else str(number)


INSTRUCTIONS = Table(vocabulary.INSTRUCTIONS)
EXTENDED = Table({"id*": vocabulary.GLSL_STD_450})
KINDS = {kind: Table({"": entries}) for kind, entries in vocabulary.ENUMERATIONS.items()}
KINDS |= {kind: Table({"": entries}, is_mask=True) for kind, entries in vocabulary.MASKS.items()}

STANDARD_LIBRARY = "GLSL.std.450"
# Marks our own OpenGL-dialect modules. Only in those is OriginLowerLeft obeyed, as only they flip their textures too.
OPENGL_ORIGIN = "EMBERFRAME_opengl_origin"
MODELS = {"vs": "Vertex", "ps": "Fragment", "cs": "GLCompute"}

# The fields of the IR's `Decorations`, by SPIR-V's names for them.
DECORATIONS = {
    "BuiltIn": "builtin",
    "Location": "location",
    "Component": "component",
    "Index": "blend_source",
    "UserSemantic": "semantic",
    "Flat": "flat",
    "NoPerspective": "noperspective",
    "Centroid": "centroid",
    "Sample": "sample",
    "Invariant": "invariant",
    "Binding": "binding",
    "DescriptorSet": "space",
    "InputAttachmentIndex": "attachment",
    "NonWritable": "read_only",
    "NonReadable": "write_only",
    "Coherent": "coherent",
    "Offset": "offset",
    "MatrixStride": "matrix_stride",
    "RowMajor": "row_major",
    "UserTypeGOOGLE": "declared",
}
