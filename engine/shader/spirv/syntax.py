"""Which kind of operand comes next. The assembler and the disassembler go through an instruction in the same steps."""

from collections.abc import Sequence

from engine.shader.ir.types import Scalar
from engine.shader.spirv.binary import Words
from engine.shader.spirv.grammar import INSTRUCTIONS, KINDS, Word

_PAIRS = {"case": ("selector", "id"), "member": ("id", "word")}
_TYPE_INT, _TYPE_FLOAT = INSTRUCTIONS["TypeInt"], INSTRUCTIONS["TypeFloat"]


class Expected:
    """The kinds of operand that an instruction has yet to give. An enumerant may put more at the front."""

    def __init__(self, kinds: Sequence[str]) -> None:
        self._stack = list(reversed(kinds))

    def take(self) -> str | None:
        if not self._stack:
            return None
        kind = self._stack[-1] if self._stack[-1].endswith("*") else self._stack.pop()
        kind = kind.rstrip("?*")
        if kind in _PAIRS:
            kind, second = _PAIRS[kind]
            self._stack.append(second)
        return kind

    def add(self, kinds: Sequence[str]) -> None:
        self._stack += reversed(kinds)

    def missing(self) -> str | None:
        return next((kind for kind in reversed(self._stack) if kind[-1] not in "?*"), None)


def enumerants(kind: str, number: int) -> list[Word] | None:
    """The enumerant with this number, or those of a mask's bits. None if one is not known."""
    table = KINDS[kind]
    numbers = [1 << bit for bit in range(32) if number >> bit & 1] if table.is_mask and number else [number]
    return [table.by_number[each] for each in numbers] if all(each in table.by_number for each in numbers) else None


class NumberTypes:
    """Remembers the scalar type of each id, since that says how a literal is spelt."""

    def __init__(self) -> None:
        self.of: dict[int, Scalar] = {}

    def note(self, instruction: Word, words: Words) -> None:
        if instruction.number == _TYPE_INT and words[1] in (8, 16, 32, 64):
            self.of[words[0]] = Scalar("int" if words[2] else "uint", words[1])
        elif instruction.number == _TYPE_FLOAT and words[1] in (16, 32, 64):
            self.of[words[0]] = Scalar("float", words[1])
        elif instruction.operands[:1] == ("type",) and words[0] in self.of:
            self.of[words[1]] = self.of[words[0]]
