"""SPIR-V's text to its words. Like spirv-as, it checks how things are spelt and leaves their meaning to the reader."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from engine.base.errors import suggest
from engine.base.limits import SHADER_INSTRUCTIONS, SPIRV_BYTES
from engine.shader.errors import Diagnostic, Position, ShaderError
from engine.shader.spirv import numbers
from engine.shader.spirv.binary import (
    LONGEST_INSTRUCTION,
    NEWEST,
    Header,
    Words,
    decode_text,
    encode,
    encode_text,
    frame,
)
from engine.shader.spirv.grammar import EXTENDED, INSTRUCTIONS, KINDS, STANDARD_LIBRARY, Table, Word
from engine.shader.spirv.syntax import Expected, NumberTypes, enumerants

_TOKEN = re.compile(r';[^\n]*|("(?:[^"\\]|\\.)*+"?|[^\s;]+)', re.DOTALL)
_ID = re.compile(r"%[\w.]+")
_OPCODE = re.compile(r"Op[A-Z]")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_VERSION = re.compile(r"^; Version: 1\.([0-6])\s*$", re.MULTILINE)
_WHAT = {"type": "a type's id", "id": "an id", "word": "a whole number", "text": "a string in quotes"}


class _Token(NamedTuple):
    text: str
    offset: int


def assemble(text: str, name: str = "") -> bytes:
    """The version is that of a "; Version:" comment, or else the newest. `name` appears in messages."""
    file = Position(name) if name else None
    if len(text) > SPIRV_BYTES.most:
        raise ShaderError(SPIRV_BYTES.exceeded(len(text)), file)
    if next(islice(_OPCODE.finditer(text), SHADER_INSTRUCTIONS.most, None), None):  # far quicker than assembling them
        raise ShaderError(SHADER_INSTRUCTIONS.passed, file)
    return _Assembler(text.removeprefix("\ufeff"), name or "<assembly>").run()


class _Assembler:
    def __init__(self, text: str, name: str) -> None:
        self._text = text
        self._name = name
        self._ids: dict[str, int] = {}
        self._defined: set[str] = set()
        self._types = NumberTypes()
        self._standard_libraries: set[int] = set()

    def run(self) -> bytes:
        words: list[int] = []
        for statement in self._statements():
            words += self._instruction(statement)
        stated = _VERSION.search(self._text, 0, 200)
        return encode(Header((1, int(stated[1])) if stated else NEWEST, 0, len(self._ids) + 1), words)

    def _error(self, token: _Token, problem: str) -> ShaderError:
        start = self._text.rfind("\n", 0, token.offset) + 1
        position = Position(self._name, self._text.count("\n", 0, start) + 1, token.offset - start + 1)
        line = self._text[start:].partition("\n")[0]
        return ShaderError.of([Diagnostic("error", problem, position, line, len(token.text))])

    def _statements(self) -> Iterator[list[_Token]]:
        """Line ends mean nothing: an instruction runs up to the next opcode, or the next `%id =`."""
        statement: list[_Token] = []
        for match in _TOKEN.finditer(self._text):
            if not (text := match[1]):
                continue
            if text == "=" and len(statement) > 1:
                yield statement[:-1]
                statement = statement[-1:]
            elif _OPCODE.match(text) and statement and statement[-1].text != "=":
                yield statement
                statement = []
            statement.append(_Token(text, match.start()))
            if len(statement) > 2 * LONGEST_INSTRUCTION:
                raise self._error(statement[0], "this instruction has more operands than SPIR-V can hold")
        if statement:
            yield statement

    def _instruction(self, statement: list[_Token]) -> list[int]:
        result = statement[0] if len(statement) > 2 and statement[1].text == "=" else None
        opcode, *operands = statement[2:] if result else statement
        known = self._look_up(opcode, INSTRUCTIONS, "instruction", "Op")
        if bool(result) != ("result" in known.operands):
            raise self._error(opcode, f"{opcode.text} " + ("has no result" if result else "needs `%id =` before it"))
        if result:
            if result.text in self._defined:
                raise self._error(result, f"{result.text} is defined twice")
            self._defined.add(result.text)
            operands.insert(known.operands.index("result"), result)
        expected, words = Expected(known.operands), list[int]()
        for token in operands:
            if not (kind := expected.take()):
                raise self._error(token, f"{opcode.text} takes no more operands")
            words += self._operand(kind, token, words, expected)
        if kind := expected.missing():
            raise self._error(statement[-1], f"{opcode.text} needs {_WHAT.get(kind, f'its {kind}')} after this")
        self._types.note(known, tuple(words))
        if known.name == "ExtInstImport" and decode_text(tuple(words[1:]))[0] == STANDARD_LIBRARY:
            self._standard_libraries.add(words[0])
        return frame(known.number, words)

    def _look_up(self, token: _Token, table: Table, what: str, prefix: str = "") -> Word:
        if token.text.startswith(prefix) and (known := table.by_name.get(token.text.removeprefix(prefix))):
            return known
        advice = suggest(token.text[:100], [prefix + name for name in table.by_name])
        raise self._error(token, f"unknown {what} '{token.text[:100]}'; {advice}")

    def _operand(self, kind: str, token: _Token, before: list[int], expected: Expected) -> Words:
        text = token.text
        if kind in KINDS:
            number = 0
            for part in text.split("|") if KINDS[kind].is_mask else [text]:
                number |= self._look_up(token._replace(text=part), KINDS[kind], kind).number
            expected.add([operand for each in enumerants(kind, number) or () for operand in each.operands])
            return (number,)
        if kind == "opcode":
            known = self._look_up(token, INSTRUCTIONS, "operation")
            expected.add(known.operands[2:])
            return (known.number,)
        if kind == "extended" and before[2] in self._standard_libraries:
            return (self._look_up(token, EXTENDED, f"{STANDARD_LIBRARY} instruction").number,)
        if kind in ("type", "result", "id") and _ID.fullmatch(text):
            return (self._ids.setdefault(text, len(self._ids) + 1),)
        if kind == "text" and (string := _STRING.fullmatch(text)) and "\0" not in text:
            return encode_text(_ESCAPE.sub(r"\1", string[1]))
        if kind in ("word", "extended") and (words := numbers.parse(text, numbers.WORD)):
            return words
        if kind in ("number", "selector"):
            if not (type := self._types.of.get(before[0])):
                raise self._error(token, "this number has no type: the first operand must be an integer or a float")
            if words := numbers.parse(text, type):
                return words
            raise self._error(token, f"this is not a value of {type}")
        raise self._error(token, f"expected {_WHAT.get(kind, 'an id' if kind == 'result' else 'a whole number')}")
