"""SPIR-V's words to text, laid out and named as spirv-dis does it."""

import re
from collections.abc import Iterator

from engine.shader.errors import ShaderError
from engine.shader.spirv import numbers
from engine.shader.spirv.binary import Instruction, Words, decode, decode_text
from engine.shader.spirv.grammar import EXTENDED, INSTRUCTIONS, KINDS, STANDARD_LIBRARY, Word
from engine.shader.spirv.symbols import check_lengths, describe
from engine.shader.spirv.syntax import Expected, NumberTypes, enumerants

_OPCODE_COLUMN = 15
_LONGEST_NAME = 200  # the name of a type holds those of its parts
_GENERATORS = {
    0: "Khronos",
    7: "Khronos SPIR-V Tools Assembler",
    8: "Khronos Glslang Reference Front End",
    13: "Google Shaderc over Glslang",
    14: "Google spiregg",
}
_FLOATS = {16: "half", 32: "float", 64: "double"}
_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}
_GLSL_SPELLINGS = {"Id": "ID", "Workgroup": "WorkGroup"}
_GLSL_BUILTINS = {*range(30), 42, 43, 4424}  # those that spirv-dis names as GLSL does

_Operand = str | int  # an int is an id, whose name may not be known yet


def disassemble(bytecode: bytes) -> str:
    header, instructions = decode(bytecode)
    check_lengths(instructions)
    parser, names = _Parser(), _Names()
    parsed = [parser.parse(instruction) for instruction in instructions]
    for known, operands in parsed:
        names.note(known.name, operands)
    tool = header.generator >> 16
    lines = [
        "; SPIR-V",
        "; Version: {}.{}".format(*header.version),
        f"; Generator: {_GENERATORS.get(tool, f'Unknown({tool})')}; {header.generator & 0xFFFF}",
        f"; Bound: {header.bound}",
        "; Schema: 0",
    ]
    for known, operands in parsed:
        texts = [operand if isinstance(operand, str) else f"%{names[operand]}" for operand in operands]
        result = texts.pop(known.operands.index("result")) + " = " if "result" in known.operands else ""
        lines.append(" ".join([f"{result:>{_OPCODE_COLUMN}}Op{known.name}", *texts]))
    return "\n".join(lines) + "\n"


class _Parser:
    def __init__(self) -> None:
        self._types = NumberTypes()
        self._standard_libraries: set[int] = set()

    def parse(self, instruction: Instruction) -> tuple[Word, list[_Operand]]:
        opcode, words = instruction
        if not (known := INSTRUCTIONS.by_number.get(opcode)):
            raise ShaderError(f"{describe(instruction)} is not one that shaders here can use")
        operands = list(self._operands(instruction, Expected(known.operands)))
        self._types.note(known, words)
        if known.name == "ExtInstImport" and operands[1] == f'"{STANDARD_LIBRARY}"':
            self._standard_libraries.add(words[0])
        return known, operands

    def _operands(self, instruction: Instruction, expected: Expected) -> Iterator[_Operand]:
        words, at = instruction[1], 0
        while at < len(words):
            kind = expected.take()
            found = self._operand(kind, words, at, expected) if kind else None
            if found is None:
                raise ShaderError(f"{describe(instruction)}: word {at + 1} is not a valid {kind or 'operand'}")
            yield found[0]
            at += found[1]
        if kind := expected.missing():
            raise ShaderError(f"{describe(instruction)}: it lacks an operand ({kind})")

    def _operand(self, kind: str, words: Words, at: int, expected: Expected) -> tuple[_Operand, int] | None:
        """The operand that starts at `at`, and how many words it takes."""
        word = words[at]
        if kind in ("type", "result", "id"):
            return word, 1
        if kind == "text":
            text, rest = decode_text(words[at:])
            return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"', len(words) - at - len(rest)
        if kind in ("number", "selector") and (type := self._types.of.get(words[0])):
            size = numbers.size_in_words(type)
            return numbers.spell(words[at : at + size], type), size
        if kind in KINDS and (found := enumerants(kind, word)):
            expected.add([operand for each in found for operand in each.operands])
            return "|".join(each.name for each in found), 1
        if kind == "opcode" and (known := INSTRUCTIONS.by_number.get(word)):
            expected.add(known.operands[2:])
            return known.name, 1
        if kind == "extended" and words[2] in self._standard_libraries:
            return EXTENDED.name_of(word), 1
        return (str(word), 1) if kind in ("word", "extended") else None


class _Names(dict[_Operand, str]):
    """An id is called by its debug name, or after what it is if that is a type or constant, or else by its number."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def __missing__(self, id: _Operand) -> str:
        return str(id)

    def note(self, opcode: str, operands: list[_Operand]) -> None:
        has_type = opcode.startswith(("Constant", "SpecConstant"))
        id = operands[has_type] if operands else 0
        if id in self or (wish := self._wish(opcode, operands)) is None or len(wish) > _LONGEST_NAME:
            return
        stem = name = re.sub(r"[^A-Za-z0-9]", "_", wish) or "_"
        while name in self._repeats or name.isdigit():
            self._repeats[stem] = self._repeats.get(stem, 0) + 1
            name = f"{stem}_{self._repeats[stem] - 1}"
        self[id], self._repeats[name] = name, 0

    def _wish(self, opcode: str, operands: list[_Operand]) -> str | None:
        match opcode, *operands:
            case "Name", _, str(quoted):
                return re.sub(r"\\(.)", r"\1", quoted[1:-1])
            case "Decorate", _, "BuiltIn", str(builtin) if KINDS["BuiltIn"][builtin] in _GLSL_BUILTINS:
                return "gl_" + re.sub("Id|Workgroup", lambda match: _GLSL_SPELLINGS[match[0]], builtin)
            case (("TypeVoid" | "TypeBool"), _):
                return opcode.removeprefix("Type").lower()
            case "TypeInt", _, width, signed:
                return "u" * (signed == "0") + _INTEGERS.get(int(width), f"int{width}")
            case "TypeFloat", _, width:
                return _FLOATS.get(int(width), f"fp{width}")
            case (("TypeVector" | "TypeMatrix"), _, part, count):
                return f"{'v' if opcode == 'TypeVector' else 'mat'}{count}{self[part]}"
            case "TypeArray", _, element, length:
                return f"_arr_{self[element]}_{self[length]}"
            case "TypeRuntimeArray", _, element:
                return f"_runtimearr_{self[element]}"
            case "TypePointer", _, storage, pointee:
                return f"_ptr_{storage}_{self[pointee]}"
            case "TypeStruct", id, *_:
                return f"_struct_{id}"
            case (("ConstantTrue" | "ConstantFalse"), *_):
                return opcode.removeprefix("Constant").lower()
            case "Constant", type, _, str(value):
                return f"{self[type]}_{value.replace('-', 'n')}"
        return None
