"""Turns a function's control-flow graph into nested constructs, by following its merge annotations."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from engine.base.limits import CONTROL_NESTING
from engine.shader import ir
from engine.shader.errors import Position, ShaderError
from engine.shader.ir import ops
from engine.shader.ir.code import Jump
from engine.shader.ir.rules import MismatchError, need
from engine.shader.ir.validate import check_head, check_values
from engine.shader.spirv.binary import Instruction, Words
from engine.shader.spirv.dominance import Dominance
from engine.shader.spirv.grammar import INSTRUCTIONS
from engine.shader.spirv.scope import Scope
from engine.shader.spirv.symbols import CheckedBuilder, Symbols, describe

_LABEL, _PHI, _LINE, _NO_LINE, _PARAMETER, _LOOP_MERGE, _SELECTION_MERGE = (
    INSTRUCTIONS[name]
    for name in ("Label", "Phi", "Line", "NoLine", "FunctionParameter", "LoopMerge", "SelectionMerge")
)
_BRANCH, _CONDITIONAL, _SWITCH = (INSTRUCTIONS[name] for name in ("Branch", "BranchConditional", "Switch"))
_ENDINGS: dict[int, Jump] = {
    INSTRUCTIONS["Return"]: "return",
    INSTRUCTIONS["ReturnValue"]: "return",
    INSTRUCTIONS["Kill"]: "discard",
    INSTRUCTIONS["TerminateInvocation"]: "discard",
    INSTRUCTIONS["Unreachable"]: "unreachable",
}
_TERMINATORS = {_BRANCH, _CONDITIONAL, _SWITCH, *_ENDINGS}
_NOT_CODE = {_LABEL, _PHI, _PARAMETER, _LOOP_MERGE, _SELECTION_MERGE, INSTRUCTIONS["Nop"], *_TERMINATORS}


class _Phi(NamedTuple):
    id: int
    type: ir.Type
    incoming: dict[int, int]  # the value from each label


@dataclass(slots=True)
class _Node:
    """A basic block."""

    label: int
    phis: list[_Phi] = field(default_factory=list)
    code: list[Instruction] = field(default_factory=list)
    loop: Words = ()  # the operands of its merge instruction
    selection: Words = ()
    terminator: Instruction = (0, ())
    visited: bool = False
    reached: bool = False


class FunctionReader:
    """Walks from block to block, filling one IR block until the path exits or comes to one of its `ends`."""

    def __init__(self, symbols: Symbols, function: ir.Function) -> None:
        self._symbols = symbols
        self._function = function
        self._b = CheckedBuilder(symbols, function)
        self._scope = Scope(symbols, self._b, lambda above, below: self._dominance.holds(above, below))
        self._nodes: dict[int, _Node] = {}
        self._exits: dict[int, tuple[Jump, ir.Construct]] = {}  # the labels that break and continue go to
        self._back_edge: tuple[int, ir.Variable] | None = None  # in a continuing block: the merge label, and its flag
        self._ways_in: Counter[int] = Counter()  # how many branches name each label
        self._ended_at: list[int] = []
        self._current: Instruction = (INSTRUCTIONS["FunctionEnd"], ())

    @cached_property
    def _dominance(self) -> Dominance:
        successors = {label: _successors(node.terminator) for label, node in self._nodes.items()}
        return Dominance(successors, next(iter(self._nodes)))

    def run(self, code: Sequence[Instruction]) -> None:
        try:
            self._split(code)
            need(self._nodes, "the function has no body")
            self._walk(next(iter(self._nodes)), ())
        except MismatchError as error:
            place = f" in '{self._function.name}'" if self._function.name else ""
            raise ShaderError(f"{describe(self._current)}{place}: {error}", self._b.position) from None
        self._scope.finish()

    def _split(self, code: Sequence[Instruction]) -> None:
        node: _Node | None = None
        params = iter(self._function.params)
        for instruction in code:
            opcode, words = instruction
            if node and opcode not in _NOT_CODE:
                node.code.append(instruction)
                continue
            self._current = instruction
            if opcode == _PARAMETER:
                self._scope.define(words[1], next(params))
            elif opcode == _LABEL:
                need(node is None, "the block before it does not end in a branch or return")
                need(words[0] not in self._nodes, "the label is defined twice")
                node = self._nodes[words[0]] = _Node(words[0])
            elif node is None:
                need(opcode in (_LINE, _NO_LINE), "it is outside any block")
            elif opcode == _PHI:
                incoming = dict(zip(words[3::2], words[2::2], strict=False))
                node.phis.append(_Phi(words[1], self._symbols.data_type(words[0]), incoming))
            elif opcode == _LOOP_MERGE:
                node.loop = words
            elif opcode == _SELECTION_MERGE:
                node.selection = words
            elif opcode in _TERMINATORS:
                node.terminator, node = instruction, None
                self._ways_in.update(_successors(instruction))
        need(node is None, "the last block does not end in a branch or return")

    def _node(self, label: int) -> _Node:
        if label not in self._nodes:
            raise MismatchError(f"%{label} is not a block of this function")
        return self._nodes[label]

    def _walk(self, label: int | None, ends: Collection[int], in_loop: bool = False) -> None:
        """`in_loop` says that the first block is the header of a loop that is already open."""
        if self._scope.depth > CONTROL_NESTING.most:
            raise MismatchError(CONTROL_NESTING.exceeded(self._scope.depth))
        while label is not None:
            node = self._node(label)
            need(not node.visited, f"control flow is not structured: %{label} is reached again, but is no merge block")
            if node.loop and not in_loop:
                self._loop(node)
                label = self._after(node.loop[0], ends)
            else:
                node.visited, in_loop = True, False
                self._code(node)
                label = self._terminator(node, ends)

    def _code(self, node: _Node) -> None:
        self._scope.label = node.label
        for instruction in node.code:
            opcode, words = self._current = instruction
            if opcode == _LINE:
                self._b.position = Position(self._symbols.strings.get(words[0], ""), words[1], words[2])
            elif opcode == _NO_LINE:
                self._b.position = None
            else:
                self._scope.read(opcode, words)
        self._current = node.terminator

    def _terminator(self, node: _Node, ends: Collection[int]) -> int | None:
        """Return the label to go on with in the same IR block, if any."""
        opcode, words = node.terminator
        if opcode == _BRANCH:
            return self._branch(node, words[0], ends)
        if opcode in _ENDINGS:
            self._end(_ENDINGS[opcode], [self._scope[id] for id in words])
            return None
        if opcode == _SWITCH:
            need(node.selection, "it needs an OpSelectionMerge before it")
            self._switch(node)
            return self._after(node.selection[0], ends)
        return self._conditional(node, ends)

    def _conditional(self, node: _Node, ends: Collection[int]) -> int | None:
        words = node.terminator[1]
        condition, targets = self._scope[words[0]], list(words[1:3])
        if targets[0] == targets[1]:
            if not node.selection:
                return self._branch(node, targets[0], ends)
            condition, targets = self._b.constants.boolean(True), targets[:1]
        branch = self._b.if_(condition)
        check_head(branch)
        onward = None
        if node.selection:
            branch.hint, inner_ends = node.selection[1] & 3, node.selection[:1]
        else:
            # With no merge block, one side usually breaks or continues, and the other carries on where the test stood.
            inner_ends = tuple(ends)
            onward = next((to for to, other in (targets, targets[::-1]) if other in self._exits), None)
        for block, target in zip(branch.blocks, targets, strict=False):
            if target != onward:
                self._scope.enter(block)
                self._walk(self._branch(node, target, inner_ends), inner_ends)
                self._scope.leave()
        if node.selection:
            return self._after(node.selection[0], ends)
        return None if onward is None else self._branch(node, onward, ends)

    def _end(self, jump: Jump, values: list[ir.Value]) -> None:
        need(not self._back_edge or jump == "unreachable", "a loop's continue construct cannot end the shader")
        if jump == "return":
            returns = self._function.type
            check_values(values, [] if isinstance(returns, ir.Void) else [returns], "the function's return")
        self._b.exit(jump, None, *values * (jump == "return"))

    def _branch(self, source: _Node, label: int, ends: Collection[int]) -> int | None:
        goes_straight_on = self._ways_in[label] == 1 and label not in self._exits and label not in ends
        self._set_phis(source, label, goes_straight_on)
        return self._go(label, ends)

    def _set_phis(self, source: _Node, label: int, directly: bool = False) -> None:
        if not (phis := self._node(label).phis):
            return
        for phi in phis:
            need(source.label in phi.incoming, f"phi %{phi.id} has no value for the branch from %{source.label}")
        self._scope.label = source.label
        # Phis change together: one may be given another's old value.
        values = [self._scope[phi.incoming[source.label]] for phi in phis]
        for phi, value in zip(phis, values, strict=True):
            need(value.type is phi.type, f"phi %{phi.id} is {phi.type}, but is given {value.type}")
            if directly:
                self._scope.label = label
                self._scope.define(phi.id, value)
            else:
                self._b.store(self._scope.phi_variable(phi.id, phi.type, label), value)

    def _go(self, label: int, ends: Collection[int]) -> int | None:
        self._node(label).reached = True
        if label in self._exits:
            self._b.exit(*self._exits[label])
        elif label in ends:
            self._ended_at.append(label)
            if self._back_edge and label == self._back_edge[0]:
                self._b.store(self._back_edge[1], self._b.constants.boolean(False))
        else:
            return label
        return None

    def _after(self, merge: int, ends: Collection[int]) -> int | None:
        if self._node(merge).reached:
            return self._go(merge, ends)
        self._b.exit("unreachable")
        return None

    def _loop(self, header: _Node) -> None:
        merge, continuing, control = header.loop[:3]
        outer_block, outer = self._b.block, (self._exits, self._back_edge)
        loop = self._b.loop()
        loop.hint = control & 3
        if self._ways_in[continuing] == 1:  # then its code can simply follow that one branch, and see all before it
            continuing = header.label
        self._exits, self._back_edge = {continuing: ("continue", loop), merge: ("leave", loop)}, None
        self._scope.enter(loop.body)
        self._walk(header.label, (), in_loop=True)
        self._scope.leave()
        if continuing != header.label and self._node(continuing).reached:
            again = ir.Variable(self._b.types.pointer(self._b.types.boolean), "again")
            self._exits, self._back_edge, first = {}, (merge, again), len(self._ended_at)
            self._scope.enter(loop.continuing)
            self._walk(continuing, (header.label, merge))
            self._scope.leave()
            if merge in self._ended_at[first:]:
                self._test_at_top(outer_block, loop, again)
        self._exits, self._back_edge = outer

    def _test_at_top(self, outer: ir.Block, loop: ir.Loop, again: ir.Variable) -> None:
        """The IR cannot leave a loop from its continuing block, so that clears a flag, which the body tests first."""
        b = self._b
        b.function.locals.append(again)
        outer.insts.insert(-1, ir.Inst(ops.Store, b.types.void, [again, b.constants.boolean(True)], (), loop.position))
        body, loop.body.insts = loop.body.insts, []
        with b.inside(loop.body):
            b.leave_unless(b.load(again), loop)
        loop.body.insts += body

    def _switch(self, node: _Node) -> None:
        words, (merge, control) = node.terminator[1], node.selection[:2]
        need(len(words) % 2 == 0, "a case has no label")
        selector = self._scope[words[0]]
        labels: dict[int, list[int | None]] = {}
        for value, target in [*zip(words[2::2], words[3::2], strict=True), (None, words[1])]:
            labels.setdefault(target, []).append(value)
        # A case that is fallen into must not set its phis a second time, so they are set before the switch.
        cases = {target for target in labels if target != merge and target not in self._exits}
        for target in labels:
            if target in cases:
                self._set_phis(node, target)
        switch = self._b.switch(selector)
        switch.hint = control & 3
        blocks = {target: switch.add_case(values) for target, values in labels.items()}
        check_head(switch)

        outer = self._exits
        loop_exits = {label: exit for label, exit in outer.items() if isinstance(exit[1], ir.Loop)}
        self._exits = {merge: ("leave", switch), **loop_exits}
        falls: dict[int, int] = {}
        for target, block in blocks.items():
            first = len(self._ended_at)
            block.exit = ir.Exit("fall_through", switch)
            self._scope.enter(block)
            self._walk(target if target in cases else self._branch(node, target, ()), cases)
            self._scope.leave()
            fallen_into = cases.intersection(self._ended_at[first:])
            need(len(fallen_into) <= 1, f"case %{target} falls through to more than one other")
            if fallen_into:
                falls[target] = fallen_into.pop()
            elif block.exit.jump == "fall_through":
                block.exit = ir.Exit("unreachable")
        self._exits = outer
        order = _case_order(list(blocks), falls)
        switch.blocks, switch.labels = [blocks[x] for x in order], [tuple(labels[x]) for x in order]


def _successors(terminator: Instruction) -> Words:
    opcode, words = terminator
    return {_BRANCH: words[:1], _CONDITIONAL: words[1:3], _SWITCH: words[1::2]}.get(opcode, ())


def _case_order(targets: list[int], falls: dict[int, int]) -> list[int]:
    """Put each case that is fallen into just after the one that falls."""
    fallen_into = set(falls.values())
    need(len(fallen_into) == len(falls), "two cases fall through to the same one")
    order = []
    for first in targets:
        target = None if first in fallen_into else first
        while target is not None:
            order.append(target)
            target = falls.get(target)
    need(len(order) == len(targets), "its cases fall through in a circle")
    return order
