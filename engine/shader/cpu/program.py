"""A shader prepared for code generation: one inlined function, and the analyses of it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from engine.base.limits import GROUP_THREADS, SHADER_SCRATCH_BYTES
from engine.shader import ir, passes, spirv
from engine.shader.cpu import ports
from engine.shader.cpu.barriers import has_barrier, kept_across_barriers
from engine.shader.cpu.demand import find_demand
from engine.shader.cpu.divergence import Divergence
from engine.shader.cpu.flatten import flatten
from engine.shader.cpu.references import Reference, follow, target
from engine.shader.cpu.signature import Buffer, Signature, Texture
from engine.shader.errors import ShaderError
from engine.shader.interface import (
    UNSIZED_ARRAY_SLOTS,
    Interface,
    dimension_of,
    image_of,
    is_writable,
    register_letters,
    size_of,
    slot_count,
)
from engine.shader.ir import BuiltIn, Storage, ops
from engine.shader.ir.shapes import is_reference, size, span, words

MOST_LANES = 16

_SAME_IN_A_GROUP = (BuiltIn.NUM_WORKGROUPS, BuiltIn.WORKGROUP_SIZE, BuiltIn.WORKGROUP_ID)
_STATE_OF_A_BLOCK = 8  # at most so many masks and counters are kept for one


class Program:
    def __init__(self, bytecode: bytes) -> None:
        module = self.module = spirv.read(bytecode)
        passes.specialize(module, {})
        self._entry = module.entry_points[0]
        self.stage = self._entry.stage
        self._interface = Interface(module, self._entry)
        self.outputs = ports.outputs(self.stage, self._interface.outputs)
        self.returned = list({variable: None for places in self.outputs.values() for variable, _ in places})
        self.function = flatten(module, self._entry, self.returned)
        self.demand = find_demand(self.function)
        self._insts = [inst for inst in ir.insts_in(self.function.body) if self.runs(inst)]
        self._accesses = [(inst, reference) for inst in self._insts if (reference := target(inst))]
        self.inputs = ports.inputs(self.stage, self._interface.inputs, set(self._inputs_read()))

        self.tables = self._find_tables()
        used = dict.fromkeys(reference.variable for _, reference in self._accesses)
        self.shared = _lay_out([each for each in used if each.type.storage is Storage.WORKGROUP])
        self.locals = _lay_out([each for each in self.function.locals if each in used and each not in self.tables])
        self.has_barriers = has_barrier(self.function.body)
        if self.stage != "cs" and (self.has_barriers or self.shared):
            raise ShaderError("only a compute shader can wait for its group, or have groupshared memory")
        self.kept = kept_across_barriers(self.function) if self.has_barriers else set()
        self.divergence = Divergence(self.function, self._sources())

    def runs(self, inst: ir.Inst) -> bool:
        return inst.op.effect == "writes" or (inst in self.demand and not is_reference(inst))

    # Resources

    def slots(self, reference: Reference, letter: str) -> range:
        """The slots that a reference to a resource may mean."""
        variable, path = reference
        if len(path) < len(extents(variable)):
            raise ShaderError(f"'{variable.name}' is an array of resources, and cannot be copied whole; index it")
        first, count = self._interface.slots[variable, letter], slot_count(variable)
        for extent, index in zip(extents(variable), path, strict=False):
            if not isinstance(index, int):
                break
            count //= extent
            first += min(index, extent - 1) * count
        return range(first, first + count)

    def first_slot(self, variable: ir.Variable, letter: str) -> int:
        return self._interface.slots[variable, letter]

    # Memory

    def _inputs_read(self) -> Iterator[ports.Scalar]:
        for inst, (variable, path) in self._accesses:
            if variable.type.storage is Storage.INPUT:
                known = [index for index in path if isinstance(index, int)]
                if len(known) == len(path):
                    yield from ((variable, span(variable.type.pointee, known).start + at) for at in self.demand[inst])
                else:
                    yield from ((variable, at) for at in range(size(variable.type.pointee)))

    def _find_tables(self) -> dict[ir.Variable, ir.Constant]:
        """Arrays that only ever hold one constant. All lanes share them, and they cost nothing to set up."""
        contents: dict[ir.Variable, set[ir.Value | None]] = defaultdict(set)
        for inst, (variable, path) in self._accesses:
            if inst.op is ops.Store:
                contents[variable].add(None if path else inst.args[1])
        tables = {}
        for variable in self.function.locals:
            values = contents[variable] | ({variable.initializer} if variable.initializer else set())
            if len(values) == 1 and isinstance(value := values.pop(), ir.Constant):
                tables[variable] = value
        return tables

    @property
    def shared_words(self) -> int:
        return sum(words(variable.type.pointee) for variable in self.shared)

    @property
    def local_words(self) -> int:
        return sum(words(variable.type.pointee) for variable in self.locals)

    @cached_property
    def frame_words(self) -> int:
        """What each invocation needs of scratch memory: its arrays, and all that it keeps while it waits."""
        if not self.has_barriers:
            return self.local_words
        blocks = ir.blocks_in(self.function.body)
        results = [result for inst in self._insts if isinstance(inst, ir.Construct) for result in inst.results]
        values = [*self.kept, *results, *(param for block in blocks for param in block.params)]
        barriers = sum(inst.op is ops.ControlBarrier for inst in self._insts)
        return self.local_words + sum(words(each.type) for each in values) + _STATE_OF_A_BLOCK * len(blocks) + barriers

    def _sources(self) -> Iterator[ir.Value]:
        yield from self.locals
        yield from {variable for variable, _ in self.inputs if variable.decorations.builtin not in _SAME_IN_A_GROUP}
        for inst, reference in self._accesses:
            if inst.op in ops.ATOMICS or (reference.storage is Storage.HANDLE and inst.op.effect != "pure"):
                yield inst

    # Signature

    @cached_property
    def workgroup_size(self) -> tuple[int, int, int]:
        x, y, z = [self.module.constants.components(each)[0].bits for each in self._entry.workgroup_size] or (1, 1, 1)
        if not 0 < x * y * z <= GROUP_THREADS.most:
            raise ShaderError(f"a group of {x} by {y} by {z} must have from 1 to {GROUP_THREADS.most:,} threads")
        return x, y, z

    @cached_property
    def signature(self) -> Signature:
        used = {inst.op for inst in self._insts}
        return Signature(
            self.stage,
            tuple({port: None for port, _ in self.inputs.values()}),
            tuple(self.outputs),
            *self._resources(),
            discards=ops.Demote in used,
            needs_helpers=bool(used & ops.DERIVATIVE_OPS),
            forces_early_tests=ir.Mode.EARLY_FRAGMENT_TESTS in self._entry.modes,
            depends_on_order=bool(self.ordered - {Storage.WORKGROUP}),
            may_not_end=bool(self.divergence.loops),
            workgroup_size=self.workgroup_size,
            origin_lower_left=ir.Mode.ORIGIN_LOWER_LEFT in self._entry.modes,
            scratch_bytes=self._scratch_bytes(),
        )

    @cached_property
    def ordered(self) -> set[Storage]:
        """The kinds of memory in which the order of atomics shows."""
        exchanges = (ops.AtomicExchange, ops.AtomicCompareExchange)
        atomics = [(inst, reference) for inst, reference in self._accesses if inst.op in ops.ATOMICS]
        return {reference.storage for inst, reference in atomics if inst in self.demand or inst.op in exchanges}

    def _resources(
        self,
    ) -> tuple[tuple[tuple[int, int], ...], tuple[Buffer, ...], tuple[Texture, ...], tuple[int, ...]]:
        constants, buffers, textures, samplers = dict[int, int](), list[Buffer](), list[Texture](), set[int]()
        for inst, reference in self._accesses:
            variable = reference.variable
            if reference.storage in (Storage.UNIFORM, Storage.PUSH_CONSTANT):
                extent = size_of(ir.innermost(variable.type.pointee), variable.decorations)
                _check_size(extent)
                constants |= dict.fromkeys(self.slots(reference, "b"), extent)
            elif reference.storage is Storage.BUFFER:
                buffers += [Buffer(slot, is_writable(variable)) for slot in self.slots(reference, letter(variable))]
            elif reference.storage is Storage.HANDLE:
                textures += [texture(variable, slot) for slot in self.slots(reference, letter(variable))]
                if isinstance(inst.args[0].type, ir.SampledImage):
                    samplers.update(self.slots(follow(inst.args[0], to_sampler=True), "s"))
        return (
            tuple(sorted(constants.items())),
            (*dict.fromkeys(buffers),),
            (*dict.fromkeys(textures),),
            tuple(sorted(samplers)),
        )

    def _scratch_bytes(self) -> int:
        at_once = math.prod(self.workgroup_size) if self.has_barriers else 1
        total = 4 * (self.shared_words + self.frame_words * -(-at_once // MOST_LANES) * MOST_LANES)
        _check_size(total)
        return total


def extents(variable: ir.Variable) -> list[int]:
    """The dimensions of an array of resources."""
    return [extent or UNSIZED_ARRAY_SLOTS for extent in ir.dimensions(variable.type.pointee)]


def letter(variable: ir.Variable) -> str:
    """The register file of a buffer or texture."""
    return register_letters(variable)[0]


def texture(variable: ir.Variable, slot: int) -> Texture:
    image = image_of(variable)
    kind = "uint" if image.texel.kind == "bool" else image.texel.kind
    return Texture(slot, image.writable, dimension_of(image), kind, image.arrayed, image.multisampled)


def _lay_out(variables: list[ir.Variable]) -> dict[ir.Variable, int]:
    """The first word of each, when they lie one after another."""
    starts, end = {}, 0
    for variable in variables:
        starts[variable], end = end, end + words(variable.type.pointee)
    return starts


def _check_size(size: int) -> None:
    if size > SHADER_SCRATCH_BYTES.most:
        raise ShaderError(f"{SHADER_SCRATCH_BYTES.exceeded(size)}; make them smaller")
