"""Emits each instruction that is not control flow."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from engine import native
from engine.native import F32, I32, Pointer, Value, select
from engine.shader import ir
from engine.shader.cpu import algebra, arithmetic, quads
from engine.shader.cpu.arithmetic import Scalars
from engine.shader.cpu.host import Atomic, Host
from engine.shader.cpu.images import Images
from engine.shader.cpu.memory import Place, Region, table_of
from engine.shader.cpu.program import letter
from engine.shader.cpu.references import Index, Reference, target
from engine.shader.cpu.resources import for_each_slot
from engine.shader.cpu.signature import Buffer, Port
from engine.shader.cpu.state import State
from engine.shader.ir import Storage, ops, shapes

COMPONENTWISE = arithmetic.FORMS | quads.FORMS
_ATOMICS: dict[ir.Op, Atomic] = {
    ops.AtomicExchange: "exchange",
    ops.AtomicCompareExchange: "compare_exchange",
    ops.AtomicIAdd: "add",
    ops.AtomicSMin: "min",
    ops.AtomicUMin: "umin",
    ops.AtomicSMax: "max",
    ops.AtomicUMax: "umax",
    ops.AtomicAnd: "and",
    ops.AtomicOr: "or",
    ops.AtomicXor: "xor",
}
_LONGEST_UNROLLED_STORE = 32  # scalars of a constant


class Instructions:
    def __init__(self, state: State, host: Host, input: Callable[[Port, int], Value], frame: Pointer | None) -> None:
        """`frame` is where this vector keeps its arrays. Call `begin` before anything runs."""
        self._state = state
        self._program = program = state.program
        self._host = host
        self._input = input
        self._images = Images(state, host)
        self._constants = {slot: Region(host.constants(slot), True) for slot, _ in program.signature.constant_buffers}
        self._buffers = {buffer: _buffer_region(*host.buffer(buffer)) for buffer in program.signature.buffers}
        self._regions = {
            variable: Region(table_of(program.module.constants, value)) for variable, value in program.tables.items()
        }
        self._regions |= {variable: Region(host.scratch().view(I32) + at) for variable, at in program.shared.items()}
        if frame:
            self._regions |= {
                variable: Region(frame + at * state.lanes, lanes=state.lanes) for variable, at in program.locals.items()
            }

    def begin(self) -> None:
        """Arrays start as zeros, so that no result depends on what ran before."""
        for variable in self._program.locals:
            region, type = self._regions[variable], variable.type.pointee
            region.start.clear(shapes.words(type) * region.lanes)
            if variable.initializer and not isinstance(variable.initializer, ir.Null):
                self._store(Place(region, type), variable.initializer, ~self._state.no_lanes)

    def emit(self, inst: ir.Inst) -> None:
        state = self._state
        if inst.op in shapes.REARRANGING:
            state[inst] = shapes.rearrange(inst, [state[arg] for arg in inst.args])
        elif inst.op in COMPONENTWISE:
            state[inst] = self._componentwise(inst)
        elif inst.op in algebra.FORMS:
            state[inst] = algebra.FORMS[inst.op](inst, *(state[arg] for arg in inst.args))
        elif reference := target(inst):
            state[inst] = self._access(inst, reference)
        else:  # a group runs on one thread, and atomics are ordered anyway
            assert inst.op is ops.MemoryBarrier, inst.op

    def _componentwise(self, inst: ir.Inst) -> Scalars:
        form, operands = COMPONENTWISE[inst.op], [self._state[arg] for arg in inst.args]
        results = self._state.zeros(inst)
        for at in sorted(self._program.demand[inst]):
            parts = [operand[at % len(operand)] for operand in operands]
            if inst.op is ops.Pow and (exponent := self._literal(inst.args[1], at)) in (1, 2, 3, 4):
                results[at] = arithmetic.small_power(parts[0], int(exponent))
            else:
                results[at] = form(*parts).to(results[at].type)
        return results

    def _literal(self, value: ir.Value, at: int) -> float:
        return self._program.module.constants.components(value)[at].value if isinstance(value, ir.Constant) else 0

    # Memory

    def _access(self, inst: ir.Inst, reference: Reference) -> Scalars:
        state, (variable, path) = self._state, reference
        if reference.storage is Storage.INPUT:
            return self._read_input(inst, variable, variable.type.pointee, path, 0)
        if reference.storage is Storage.HANDLE:
            if inst.op in _ATOMICS:
                return self._images.atomic(inst, reference, *self._atomic_operands(inst))
            return self._images.emit(inst, reference)
        if variable in self._program.tables and inst.op is ops.Store:
            return []
        is_seen_outside = inst.op.effect == "writes" and variable not in self._program.locals
        mask = state.mask & state.alive if is_seen_outside else state.mask
        if variable in self._regions:
            return self._in_place(inst, Place(self._regions[variable], variable.type.pointee), path, mask)

        def in_slot(slot: int, lanes: Value) -> Scalars:
            kind = letter(variable)
            region = self._constants[slot] if kind == "b" else self._buffers[Buffer(slot, kind == "u")]
            within = path[len(ir.dimensions(variable.type.pointee)) :]
            return self._in_place(inst, Place(region, ir.innermost(variable.type.pointee)), within, lanes)

        return for_each_slot(state, inst, reference, letter(variable), mask, in_slot)

    def _in_place(self, inst: ir.Inst, place: Place, path: Sequence[Index], mask: Value) -> Scalars:
        for index in path:
            place = place.part(index if isinstance(index, int) else self._state[index][0])
        if inst.op is ops.Load:
            return place.load(self._program.demand[inst])
        if inst.op is ops.ArrayLength:
            return [place.part(inst.literals[0]).length()]
        if inst.op is ops.Store:
            self._store(place, inst.args[1], mask)
            return []
        return [place.update(*self._atomic_operands(inst), mask)]

    def _store(self, place: Place, value: ir.Value, mask: Value) -> None:
        type = value.type
        if not isinstance(value, ir.Constant) or shapes.size(type) <= _LONGEST_UNROLLED_STORE:
            place.store(self._state[value], mask)
            return
        constants = self._program.module.constants
        if not isinstance(type, ir.Array):
            for index in range(type.parts):
                self._store(place.part(index), constants.part(value, index), mask)
            return
        source = Place(Region(table_of(constants, value)), type) if isinstance(value, ir.Composite) else None
        for at in native.each(type.parts):
            if source:
                place.part(at).store(source.part(at).load(set(range(shapes.size(type.element)))), mask)
            else:
                self._store(place.part(at), constants.zero(type.element), mask)

    def _atomic_operands(self, inst: ir.Inst) -> tuple[Atomic, Value, Value | None]:
        last = self._state[inst.args[-1]][0]
        if inst.op is ops.AtomicCompareExchange:
            return _ATOMICS[inst.op], self._state[inst.args[-2]][0], last
        return _ATOMICS[inst.op], last, None

    # Inputs

    def _read_input(
        self, inst: ir.Inst, variable: ir.Variable, type: ir.Type, path: Sequence[Index], start: int
    ) -> Scalars:
        """Inputs are not in memory, so an index that is not a constant chooses among all of them."""
        if not path:
            wanted, results = self._program.demand[inst], self._state.zeros(inst)
            for at in sorted(wanted):
                if found := self._program.inputs.get((variable, start + at)):
                    word = self._interpolate(inst, *found)
                    if word.type.kind != "bool":
                        word = word.view(F32 if found[0].kind == "float" else I32)
                    results[at] = word.to(results[at].type)
            return results

        def part(index: int) -> Scalars:
            return self._read_input(
                inst, variable, type.part(index), path[1:], start + shapes.span(type, [index]).start
            )

        results = self._state.zeros(inst)
        if isinstance(path[0], int):
            return part(path[0]) if path[0] < type.parts else results
        for index in range(type.parts):
            chosen = self._state[path[0]][0] == index
            results = [select(chosen, new, old) for new, old in zip(part(index), results, strict=True)]
        return results

    def _interpolate(self, inst: ir.Inst, port: Port, component: int) -> Value:
        if inst.op is ops.Load or port.interpolation == "flat":
            return self._input(port, component)
        if inst.op is ops.InterpolateAtCentroid:
            return self._input(replace(port, at="centroid"), component)
        given = [self._state.spread(part) for part in self._state[inst.args[1]]]
        x, y = self._host.sample_offset(given[0]) if inst.op is ops.InterpolateAtSample else given
        return self._host.input_at(port, component, (x, y))


def _buffer_region(start: Pointer, size: Value) -> Region:
    return Region(start, True, (size.view(native.U32) >> 2).view(I32))
