"""Reads the straight-line instructions of a function, and keeps track of which values are in scope."""

from collections.abc import Callable
from dataclasses import dataclass, field

from engine.shader import ir
from engine.shader.ir import ops
from engine.shader.ir.rules import MismatchError, need
from engine.shader.ir.shapes import is_reference
from engine.shader.spirv.binary import Words
from engine.shader.spirv.grammar import EXTENDED, INSTRUCTIONS, STANDARD_LIBRARY
from engine.shader.spirv.lowering import LOWERINGS, Lowering
from engine.shader.spirv.symbols import CheckedBuilder, Symbols, unsupported

_EXT_INST, _VARIABLE, _UNDEF = (INSTRUCTIONS[name] for name in ("ExtInst", "Variable", "Undef"))
_IMAGE_OPERANDS = 0xFF  # the higher bits are hints, or belong to a memory model that shaders here do not have


@dataclass(frozen=True, slots=True)
class _Form:
    """How to take an instruction apart, and what to make of it."""

    has_result: bool
    ids: int | None  # how many ids come first; None if there is nothing else
    rest: str  # what follows them: "literals", "image" operands, or nothing that matters
    op: ir.Op | None = None
    lowering: Lowering | None = None


def _forms() -> dict[int, _Form]:
    forms = {opcode: _Form(op.has_result, op.literals_at, "literals", op) for opcode, op in ops.BY_OPCODE.items()}
    forms[ops.Load.opcode] = _Form(True, 1, "", ops.Load)
    forms[ops.Store.opcode] = _Form(False, 2, "", ops.Store)
    for opcode, (ids, lowering) in LOWERINGS.items():
        known = INSTRUCTIONS.by_number.get(opcode)
        forms[opcode] = _Form(not known or "result" in known.operands, ids, "literals", None, lowering)
    for opcode, form in forms.items():
        if (known := INSTRUCTIONS.by_number.get(opcode)) and "ImageOperands" in "".join(known.operands):
            forms[opcode] = _Form(form.has_result, form.ids, "image", form.op, form.lowering)
    return forms


_FORMS = _forms()


@dataclass(slots=True)
class _Level:
    """An IR block that is being filled, and the ids that go out of scope with it."""

    block: ir.Block
    ids: list[int] = field(default_factory=list)


class Scope(dict[int, ir.Value]):
    """The values in scope, by id.

    In SPIR-V a value is visible wherever it dominates; in the IR only inside its block. One that is wanted further out
    goes through a local variable, as every phi does. Pointers and handles cannot, so they are computed again.
    """

    def __init__(self, symbols: Symbols, builder: CheckedBuilder, dominates: Callable[[int, int], bool]) -> None:
        self.label = 0  # of the SPIR-V block that is being read
        self._dominates = dominates
        self._homes: dict[int, int] = {}  # the label where each id is defined
        self._symbols = symbols
        self._b = builder
        self._levels = [_Level(builder.block)]
        self._defined: dict[int, ir.Value] = {}
        self._escaped: dict[ir.Value, ir.Variable] = {}
        self._phis: dict[int, ir.Variable] = {}

    @property
    def depth(self) -> int:
        return len(self._levels) - 1

    def enter(self, block: ir.Block) -> None:
        self._levels.append(_Level(block))
        self._b.block = block

    def leave(self) -> None:
        for id in self._levels.pop().ids:
            del self[id]
        self._b.block = self._levels[-1].block

    def define(self, id: int, value: ir.Value) -> None:
        self._check_new(id)
        self._levels[-1].ids.append(id)
        self[id] = self._defined[id] = value
        self._homes[id] = self.label

    def phi_variable(self, id: int, type: ir.Type, label: int) -> ir.Variable:
        if id not in self._phis:
            self._check_new(id)
            self._homes[id] = label
            self._phis[id] = self._b.local(type, self._symbols.names.get(id, ""))
        return self._phis[id]

    def _check_new(self, id: int) -> None:
        if id in self._homes or id in self._symbols:
            raise MismatchError(f"%{id} is defined twice")

    def __missing__(self, id: int) -> ir.Value:
        if id in self._homes and not self._dominates(self._homes[id], self.label):
            raise MismatchError(f"%{id} is defined in block %{self._homes[id]}, which some path to here avoids")
        if id in self._phis:
            value = self._b.load(self._phis[id])
        elif id in self._defined:
            value = self._bring(self._defined[id])
        else:
            value = self._symbols[id]
            need(not isinstance(value, ir.Function), f"%{id} is a function, not a value")
            self[id] = value
            return value
        self._levels[-1].ids.append(id)
        self[id] = value
        return value

    def _bring(self, value: ir.Value, depth: int = 0) -> ir.Value:
        """Make a value of a closed block available here."""
        if not isinstance(value, ir.Inst):
            return value
        if is_reference(value):
            need(value.op is not ops.Call and depth < 32, "a pointer or handle is used outside its block")
            args = [self._bring(arg, depth + 1) for arg in value.args]
            return self._b.op(value.op, *args, type=value.type, literals=value.literals)
        need(not isinstance(value.type, ir.Void), "an operand has no value")
        if value not in self._escaped:
            self._escaped[value] = self._b.local(value.type, value.name)
        return self._b.load(self._escaped[value])

    def finish(self) -> None:
        """Store each value that escaped, just after it is computed."""
        for block in ir.blocks_in(self._b.function.body) if self._escaped else ():
            insts, block.insts = block.insts, []
            for inst in insts:
                block.insts.append(inst)
                if variable := self._escaped.get(inst):
                    block.insts.append(ir.Inst(ops.Store, self._b.types.void, [variable, inst], (), inst.position))

    def read(self, opcode: int, words: Words) -> None:
        if opcode == _EXT_INST:
            if self._symbols.is_non_semantic(words[2]):
                return
            opcode, words = self._extended(words), words[:2] + words[4:]
        form = _FORMS.get(opcode)
        if form is None:
            self._declare(opcode, words)
            return
        symbols, b = self._symbols, self._b
        type, operands = (symbols.type(words[0]), words[2:]) if form.has_result else (b.types.void, words)
        literals: Words = ()
        if form.ids is not None and len(operands) > form.ids:
            operands, rest = operands[: form.ids], operands[form.ids :]
            if form.rest == "literals":
                literals = rest
            elif form.rest == "image" and rest[0] & _IMAGE_OPERANDS:
                operands, literals = operands + rest[1:], (rest[0] & _IMAGE_OPERANDS,)
        if form.op is ops.Call:
            args = [symbols[operands[0]], *[self[id] for id in operands[1:]]]
        else:
            args = [self[id] for id in operands]
        value: ir.Value | None
        if form.lowering:
            value = form.lowering(b, type, args, literals)
        elif form.op:
            value = inst = ir.Inst(form.op, type, args, literals, b.position)
            symbols.checker.check(inst)
            b.block.insts.append(inst)
        if form.has_result and value:
            self._name(words[1], value, type)

    def _name(self, id: int, value: ir.Value, stated: ir.Type) -> None:
        if value.type is not stated and not (isinstance(stated, ir.Pointer) and isinstance(value.type, ir.Pointer)):
            raise MismatchError(f"the result is {stated}, but must be {value.type}")
        if isinstance(value, ir.Inst):
            value.name = self._symbols.names.get(id, value.name)
            value.precise |= id in self._symbols.precise
        self.define(id, value)

    def _extended(self, words: Words) -> int:
        library = self._symbols.strings.get(words[2], f"%{words[2]}")
        if library != STANDARD_LIBRARY:
            raise unsupported(f"the instruction set {library}")
        if ops.EXTENDED + words[3] not in _FORMS:
            raise unsupported(f"{library} {EXTENDED.name_of(words[3])}")
        return ops.EXTENDED + words[3]

    def _declare(self, opcode: int, words: Words) -> None:
        if opcode == _UNDEF:
            self.define(words[1], self._b.constants.undef(self._symbols.data_type(words[0])))
        elif opcode == _VARIABLE:
            if self._symbols.type(words[0]) is self._b.types.pointer(self._b.types.void):
                return  # old optimisers leave one behind for the result of a function that has none
            variable = self._symbols.variable(words)
            need(variable.type.storage is ir.Storage.FUNCTION, "a local variable must have the Function storage class")
            self._b.function.locals.append(variable)
            self.define(words[1], variable)
        else:
            raise unsupported("it")
