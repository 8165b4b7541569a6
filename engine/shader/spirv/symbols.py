"""The SPIR-V reader's symbol table, type-checking builder and error messages."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from engine.base.limits import SHADER_INSTRUCTIONS
from engine.shader import ir
from engine.shader.errors import ShaderError
from engine.shader.ir.rules import MismatchError, need
from engine.shader.ir.validate import TypeChecker
from engine.shader.spirv.binary import Instruction, Words
from engine.shader.spirv.grammar import INSTRUCTIONS

_F = TypeVar("_F", bound=Callable[..., Any])

_FEWEST_WORDS = {
    opcode: sum(kind[-1] not in "?*" for kind in word.operands) for opcode, word in INSTRUCTIONS.by_number.items()
}


class Handlers(dict[int, Callable[..., Any]]):
    """Functions by opcode. As a decorator, it enters one for the instructions that it names."""

    def __call__(self, names: str) -> Callable[[_F], _F]:
        def enter(handler: _F) -> _F:
            self.update({INSTRUCTIONS[name]: handler for name in names.split()})
            return handler

        return enter


def check_lengths(instructions: Sequence[Instruction]) -> None:
    for opcode, words in instructions:
        if len(words) < _FEWEST_WORDS.get(opcode, 0):
            name = INSTRUCTIONS.name_of(opcode)
            raise ShaderError(f"Op{name} has {len(words)} operands, but needs at least {_FEWEST_WORDS[opcode]}")


def describe(instruction: Instruction) -> str:
    """Name an instruction as a disassembly with raw ids shows it."""
    opcode, words = instruction
    known = INSTRUCTIONS.by_number.get(opcode)
    if not known:
        return f"the instruction with opcode {opcode}"
    if "result" in known.operands:
        return f"%{words[known.operands.index('result')]} = Op{known.name}"
    return f"Op{known.name} %{words[0]}" if known.operands[:1] == ("id",) else f"Op{known.name}"


def unsupported(what: str, rest: str = "") -> MismatchError:
    return MismatchError(f"{what} is not supported{rest}")


class Symbols(dict[int, ir.Value]):
    """The global values by id, and all else that the declarations say."""

    def __init__(self, module: ir.Module) -> None:
        self.module = module
        self.checker = TypeChecker(module.types)
        self.types: dict[int, ir.Type] = {}
        self.strings: dict[int, str] = {}  # file names, and the names of extended instruction sets
        self.names: dict[int, str] = {}
        self.added = 0  # instructions that the reader has made up, as when it copies a struct member by member
        self.precise: set[object] = set()

    def __missing__(self, id: int) -> ir.Value:
        raise MismatchError(f"%{id} is a type, not a value" if id in self.types else f"%{id} is not defined before it")

    def check_new(self, id: int) -> None:
        if id in self or id in self.types:
            raise MismatchError(f"%{id} is defined twice")

    def type(self, id: int) -> ir.Type:
        if id not in self.types:
            raise MismatchError(f"%{id} is not a type")
        return self.types[id]

    def data_type(self, id: int) -> ir.Type:
        """A type that constants and variables can have."""
        type = self.type(id)
        if isinstance(type, ir.Void | ir.Pointer):
            raise unsupported(f"a value of {type}", " here")
        return type

    def constant(self, id: int) -> ir.Constant:
        value = self[id]
        if not isinstance(value, ir.Constant):
            raise MismatchError(f"%{id} is not a constant")
        return value

    def variable(self, words: Words) -> ir.Variable:
        type = self.type(words[0])
        if not isinstance(type, ir.Pointer) or isinstance(type.pointee, ir.Void):
            raise MismatchError(f"its type is {type}, but must be a pointer to a value")
        initializer = self.constant(words[3]) if len(words) > 3 else None
        need(not initializer or initializer.type is type.pointee, f"its initial value must be {type.pointee}")
        return ir.Variable(type, self.names.get(words[1], ""), None, initializer)

    def is_non_semantic(self, library: int) -> bool:
        return self.strings.get(library, "").startswith("NonSemantic.")


class CheckedBuilder(ir.Builder):
    """A builder that type-checks untrusted operands."""

    def __init__(self, symbols: Symbols, function: ir.Function | None = None) -> None:
        super().__init__(symbols.module, function)
        self._symbols = symbols

    def op(self, op: ir.Op, *args: ir.Value, type: ir.Type | None = None, literals: Words = ()) -> ir.Value:
        type = type or op.rule(self.types, None, args, literals)
        self._symbols.checker.check(ir.Inst(op, type, [*args], literals))
        self._symbols.added += 1
        if self._symbols.added > SHADER_INSTRUCTIONS.most:
            raise MismatchError(SHADER_INSTRUCTIONS.exceeded(self._symbols.added))
        return super().op(op, *args, type=type, literals=literals)

    def load(self, pointer: ir.Value) -> ir.Value:
        return self.op(ir.ops.Load, pointer)

    def splat(self, scalar: ir.Value, count: int) -> ir.Value:
        need(isinstance(scalar.type, ir.Scalar), f"{scalar.type} is not a scalar")
        return super().splat(scalar, count)

    def select(self, condition: ir.Value, if_true: ir.Value, if_false: ir.Value) -> ir.Value:
        need(if_true.type is if_false.type, f"it cannot choose between {if_true.type} and {if_false.type}")
        if isinstance(if_true.type, ir.Pointer | ir.Handle):
            raise unsupported(f"choosing between values of {if_true.type}")
        return super().select(condition, if_true, if_false)

    def relayout(self, value: ir.Value, type: ir.Type) -> ir.Value:
        alike = isinstance(type, ir.Array | ir.Struct) and type.parts == value.type.parts
        need(alike or value.type is type, f"{value.type} and {type} differ in more than their layout")
        return super().relayout(value, type)
