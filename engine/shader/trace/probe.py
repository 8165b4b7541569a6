"""Instrumentation: rewrites a pixel shader so that one invocation records each step in a buffer.

The buffer is rows of four words. The first holds the pixel's x and y, which run there is wanted, and a count of the
runs so far. A note is a site's number and then its values, padded to whole rows. Every other run writes past the end of
the buffer, which does nothing, so no note needs a branch.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.shader import ir, spirv
from engine.shader.errors import Position
from engine.shader.ir import BuiltIn, Decorations, Storage, ops
from engine.shader.ir.shapes import is_reference, scalars, size
from engine.shader.trace.listing import Listing
from engine.shader.trace.reader import LARGEST_VALUE, read_trace
from engine.shader.trace.sites import RISKY, Kind, Site
from engine.shader.trace.spelling import same_line
from engine.shader.trace.steps import Trace

BUFFER = "$Trace"
ROWS = 1 << 18

_FROM_OUTSIDE = {Storage.INPUT: "the input", Storage.UNIFORM: "the constant", Storage.BUFFER: "the buffer"}
_FROM_OUTSIDE |= {Storage.PUSH_CONSTANT: "the constant", Storage.HANDLE: "the texture"}


class Probe:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        module = listing.module
        buffer = _TraceBuffer(module)
        for function in ir.call_order([module.entry_points[0].function]):
            _Rewriter(listing, function, buffer).block(function.body)
        buffer.open()
        self._sites, self._pixel = buffer.sites, (0, 0)
        self.bytecode = spirv.write(module)

    def blank(self, pixel: tuple[int, int], run: int, height: int) -> NDArray[np.uint32]:
        """What to bind as the read-write buffer named `BUFFER`. A pixel is run once for each primitive over it."""
        rows = np.zeros((ROWS, 4), np.uint32)
        x, y = self._pixel = pixel
        is_flipped = ir.Mode.ORIGIN_LOWER_LEFT in self._listing.module.entry_points[0].modes
        rows[0, :3] = (x, height - 1 - y if is_flipped else y, run)
        return rows

    def read(self, rows: NDArray[np.uint32]) -> Trace:
        return read_trace(self._pixel, rows.reshape(-1, 4), self._sites, self._listing)


class _TraceBuffer:
    """The buffer, and the code that writes to it."""

    def __init__(self, module: ir.Module) -> None:
        types = module.types
        self.sites: list[Site] = []
        self._module = module
        self._row = types.vector(types.u32, 4)
        rows = ir.Member("rows", types.array(self._row, None, 16), Decorations(offset=0))
        self._buffer = module.add_variable(types.struct(BUFFER, [rows], True), Storage.BUFFER, BUFFER)
        self._cursor = module.add_variable(types.u32, Storage.PRIVATE, "cursor", None, module.constants.u32(ROWS))

    def open(self) -> None:
        """Put code before all else that sets the cursor, in the run that is wanted."""
        module, entry = self._module, self._module.entry_points[0]
        b, u32 = ir.Builder(module, entry.function), module.types.u32
        place = next((each for each in entry.interface if each.decorations.builtin is BuiltIn.FRAG_COORD), None)
        if place is None:
            float4 = module.types.vector(module.types.f32, 4)
            place = module.add_variable(float4, Storage.INPUT, "$Pixel", Decorations(builtin=BuiltIn.FRAG_COORD))
            entry.interface.append(place)
        code, b.block.insts = b.block.insts, []
        pixel = b.convert(b.swizzle(b.load(place), [0, 1]), u32)
        wanted = b.compose(pixel.type, [b.load(b.access(self._buffer, 0, 0, axis)) for axis in range(2)])
        with b.inside(b.if_(b.op(ops.AllTrue, b.op(ops.IEqual, pixel, wanted))).then):
            run = b.atomic(ops.AtomicIAdd, b.access(self._buffer, 0, 0, 3), b.constants.u32(1))
            with b.inside(b.if_(b.op(ops.IEqual, run, b.load(b.access(self._buffer, 0, 0, 2)))).then):
                b.store(self._cursor, b.constants.u32(1))
        b.block.insts += code

    def write(self, b: ir.Builder, site: Site, values: Iterable[ir.Value]) -> None:
        self.sites.append(site)
        words: list[ir.Value] = [b.constants.u32(len(self.sites))]
        for value in values:
            words += self._words(b, value) if size(value.type) <= LARGEST_VALUE else []
        words += [b.constants.u32(0)] * (-len(words) % 4)
        cursor = b.load(self._cursor)
        for start in range(0, len(words), 4):
            b.store(b.access(self._buffer, 0, cursor), b.compose(self._row, words[start : start + 4]))
            cursor = b.op(ops.IAdd, cursor, b.constants.u32(1))
        b.store(self._cursor, b.op(ops.UMin, cursor, b.constants.u32(ROWS)))

    def _words(self, b: ir.Builder, value: ir.Value) -> list[ir.Value]:
        type, u32 = value.type, b.types.u32
        if not isinstance(type, ir.Scalar):
            return [word for part in b.parts(value) for word in self._words(b, part)]
        if type.width == 64:
            return b.parts(b.bitcast(value, b.types.vector(u32, 2)))
        return [b.convert(value, u32) if type.kind == "bool" else b.bitcast(value, u32)]


class _Rewriter:
    def __init__(self, listing: Listing, function: ir.Function, buffer: _TraceBuffer) -> None:
        self._listing = listing
        self._function = function
        self._buffer = buffer
        self._b = ir.Builder(listing.module, function)
        entry = listing.module.entry_points[0]
        # The HLSL compiler wraps the entry point in a function of the same name, which moves inputs and outputs.
        self._wrapped = entry.name if function is entry.function and not listing.is_assembly else None
        self._loop_tests: set[ir.Construct | None] = set()
        self._shown = self._variables_of_the_source()

    def block(self, block: ir.Block, owner: ir.Construct | None = None) -> None:
        starts_pass = isinstance(owner, ir.Loop) and block is owner.body and _iterates(owner)
        insts, block.insts = block.insts, []
        with self._b.inside(block):
            if owner and starts_pass:
                self._note("pass", owner.position)
            for inst in insts:
                self._before(inst)
                block.insts.append(inst)
                self._after(inst)
            self._exit(block.exit, owner)

    def _note(
        self, kind: Kind, position: Position | None, label: str = "", *values: ir.Value, names: Sequence[str] = ()
    ) -> None:
        self._b.position = position
        self._buffer.write(
            self._b, Site(kind, position, label, tuple(each.type for each in values), tuple(names)), values
        )

    def _before(self, inst: ir.Inst) -> None:
        if inst.op is ops.Call:
            self._call(inst)
        elif inst.op is ops.Demote:
            self._note("discard", inst.position)
        elif isinstance(inst, ir.Loop):
            if _iterates(inst):
                self._loop_tests.add(self._test_of(inst))
                self._note("loop", inst.position)
        elif isinstance(inst, ir.Construct):
            self._test(inst)

    def _after(self, inst: ir.Inst) -> None:
        if isinstance(inst, ir.Construct):
            for block in inst.blocks:
                self.block(block, inst)
            if isinstance(inst, ir.Loop) and _iterates(inst):
                self._note("end_loop", inst.position)
        elif inst.op is ops.Store:
            self._store(inst)
        elif inst.op is ops.Call and inst.args[0].name != self._wrapped:
            self._note("end_call", inst.position)
        if size(inst.type) and not is_reference(inst):
            self._check(inst)
            if inst.name:  # in optimised code, what was assigned to a variable has its name
                self._note("assign", inst.position, _escaped(inst.name), inst)

    def _exit(self, exit: ir.Exit, owner: ir.Construct | None) -> None:
        if exit.jump == "discard":
            self._note("discard", exit.position)
        elif exit.jump == "return" and (exit.args or owner):
            self._note("return", exit.position, "", *exit.args)
        elif exit.target not in (None, owner):
            is_test = owner in self._loop_tests and exit.jump == "leave"
            self._note("last_test" if is_test else "line", exit.position)  # or else a `break` or a `continue`

    def _test(self, branch: ir.Construct) -> None:
        """What a loop's own test or a `clip` decides is plain from what follows."""
        if branch in self._loop_tests:
            return
        if self._listing[branch.position].startswith("clip"):
            self._note("line", branch.position)
        else:
            self._note("test", branch.position, "", branch.args[0])

    def _test_of(self, loop: ir.Loop) -> ir.Construct | None:
        """The `If` with which a loop decides whether to make a pass."""
        first = next((inst for inst in loop.body.insts if isinstance(inst, ir.Construct)), None)
        if not first or not (self._listing.is_assembly or same_line(first.position, loop.position)):
            return None
        exits = [(block.exit.jump, block.exit.target) for block in first.blocks if not block.insts]
        return first if ("leave", loop) in exits else None

    def _call(self, call: ir.Inst) -> None:
        callee = call.args[0]
        assert isinstance(callee, ir.Function)
        given = {}
        for number, (param, arg) in enumerate(zip(callee.params, call.args[1:], strict=True), 1):
            is_variable = isinstance(arg.type, ir.Pointer) and arg.type.storage is Storage.FUNCTION
            value = self._b.load(arg) if is_variable else arg
            if not is_reference(value):
                given[param.name or f"parameter {number}"] = value
        if callee.name != self._wrapped:
            self._note("call", call.position, callee.name or "function", *given.values(), names=list(given))
            return
        for name, value in given.items():
            self._note("assign", call.position, _escaped(name), value)

    def _store(self, store: ir.Inst) -> None:
        pointer, value = store.args
        root, label, indices = _spelt(pointer)
        if isinstance(root, ir.Variable) and root.type.storage is Storage.OUTPUT:
            self._note("output", store.position, label, value, *indices)
            if self._wrapped is not None and self._listing.module.from_hlsl:
                return
        is_own_parameter = value in self._function.params and value.name == root.name
        if (root in self._shown or root not in self._function.locals) and not (is_own_parameter or is_reference(value)):
            self._note("assign", store.position, label, value, *indices)

    def _check(self, inst: ir.Inst) -> None:
        """Sums and products go wrong only by overflow, which shows when they are assigned."""
        if not any(scalar.kind == "float" for scalar in scalars(inst.type)):
            return
        if inst.op in RISKY:
            self._note("check", inst.position, RISKY[inst.op], inst, *inst.args)
        elif inst.op.effect == "reads" and inst.args and is_reference(inst.args[0]):
            root, label, indices = _spelt(inst.args[0])
            if isinstance(root, ir.Variable) and root.type.storage in _FROM_OUTSIDE:
                self._note("check", inst.position, f"{_FROM_OUTSIDE[root.type.storage]} {label}", inst, *indices)

    def _variables_of_the_source(self) -> set[ir.Value]:
        """Leave out those that a compiler made up: none of the lines that set them has their name."""
        insts = list(ir.insts_in(self._function.body))
        stores = [(_spelt(inst.args[0])[0], self._listing[inst.position]) for inst in insts if inst.op is ops.Store]
        if self._listing.is_assembly:
            return {root for root, _ in stores if root.name.startswith("%")}
        copies = {arg for inst in insts if inst.op is ops.Call for arg in inst.args}
        named = {root for root, line in stores if root.name and re.search(rf"\b{re.escape(root.name)}\b", line)}
        return named - copies if self._listing.module.from_hlsl else named


def _iterates(loop: ir.Loop) -> bool:
    return any(block.exit.jump == "continue" and block.exit.target is loop for block in ir.blocks_in(loop.body))


def _spelt(pointer: ir.Value) -> tuple[ir.Value, str, list[ir.Value]]:
    """What a pointer or texture leads back to, how the source would spell it, and the indices that fill that in."""
    if not isinstance(pointer, ir.Inst):
        is_target = isinstance(pointer, ir.Variable) and pointer.type.storage is Storage.OUTPUT
        semantic = pointer.decorations.semantic if is_target and isinstance(pointer, ir.Variable) else ""
        return pointer, _escaped(_source_semantic(semantic) or pointer.name or "(unnamed)"), []
    root, label, indices = _spelt(pointer.args[0])
    if pointer.op is not ops.Access or not isinstance(pointer.args[0].type, ir.Pointer):
        return root, label, indices
    type = pointer.args[0].type.pointee
    for index in pointer.args[1:]:
        at = index.bits if isinstance(index, ir.Literal) else None
        if isinstance(type, ir.Struct) and at is not None:
            member = _escaped(type.members[at].name or f"_{at}")
            is_cbuffer = type.is_block and isinstance(root.type, ir.Pointer) and root.type.storage is not Storage.BUFFER
            label = member if is_cbuffer else label if type.is_block and type.parts == 1 else f"{label}.{member}"
        elif isinstance(type, ir.Vector) and at is not None and at < 4:
            label += "." + "xyzw"[at]
        else:
            label, indices = label + "[{}]", [*indices, index]
        type = type.part(at or 0)
    return root, label, indices


def _source_semantic(semantic: str) -> str:
    """The bytecode has it in capitals, and always with a number."""
    return semantic.replace("SV_TARGET", "SV_Target").replace("SV_DEPTH0", "SV_Depth")


def _escaped(name: str) -> str:
    return name.replace("{", "{{").replace("}", "}}")
