"""Lowers statements to the IR's structured control flow."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from engine.shader import ir
from engine.shader.hlsl import tree
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.lowering.expressions import ExpressionLowering
from engine.shader.hlsl.lowering.places import ConstantVariable, Place, RValue, allocate, temporary
from engine.shader.hlsl.lowering.values import ir_value
from engine.shader.hlsl.report import SourceError
from engine.shader.hlsl.types import Attributes, attribute_number
from engine.shader.ir import ops
from engine.shader.ir.module import STAGE_NAMES

_HINTS = {"flatten": 1, "unroll": 1, "branch": 2, "loop": 2, "fastopt": 2}
_MOST_UNROLLED = 32  # passes of one loop


class StatementLowering(ExpressionLowering):
    def __init__(self, stage: ir.Stage, at: Token) -> None:
        super().__init__(stage, at)
        self.bound: dict[tree.Variable, Place] = {}
        self.returned: Place | None = None  # takes the current function's result, if that holds objects
        self.in_prelude = False  # code from the prelude keeps the position of its caller
        self._constructs: list[ir.Loop | ir.Switch] = []
        self._run_once: set[ir.Loop] = set()
        self._statements: dict[type, Callable[[Any], object]] = {
            tree.Declare: self._declare,
            tree.Evaluate: self._evaluate,
            tree.If: self._if,
            tree.Loop: self._loop,
            tree.Switch: self._switch,
            tree.Return: self._return,
            tree.Jump: self._jump,
        }

    def statements(self, nodes: Sequence[tree.Statement]) -> None:
        for node in nodes:
            # What follows a jump is skipped, but a later case of a switch may use a variable that it declares.
            if self.b.block.exit.jump != "unreachable" or isinstance(node, tree.Declare):
                self.move_to(node.at)
                self._statements[type(node)](node)
                self.b.charge(0)

    def move_to(self, at: Token) -> None:
        if not self.in_prelude:
            self.b.at, self.b.position = at, at.position

    def _branch(self, block: ir.Block, nodes: Sequence[tree.Statement]) -> None:
        self.b.branches += 1
        with self.b.inside(block):
            self.statements(nodes)
        self.b.branches -= 1

    def _declare(self, node: tree.Declare) -> None:
        b, variable = self.b, node.variable
        b.precise |= "precise" in variable.modifiers
        value = self.value(variable.initialiser) if variable.initialiser else b.zero(variable.type)
        if self.in_prelude and not variable.assignments:
            self.bound[variable] = temporary(b, variable.type, value)
        elif "const" in variable.modifiers and isinstance(value, ir.Constant):
            self.bound[variable] = RValue(b, variable.type, value)
        else:
            self.bound[variable] = allocate(b, variable.type, variable.name)
            self.bound[variable].store(value)

    def _evaluate(self, node: tree.Evaluate) -> None:
        self.value(node.expression)

    def _if(self, node: tree.If) -> None:
        condition = self.ir_value(node.condition)
        if isinstance(condition, ir.Literal):
            self.statements(node.then if condition.value else node.otherwise)
            return
        branch = self.b.if_(condition)
        branch.hint = _hint(node.attributes)
        self._branch(branch.then, node.then)
        self._branch(branch.otherwise, node.otherwise)

    def _loop(self, node: tree.Loop) -> None:
        b = self.b
        most = attribute_number(node.attributes, "unroll")  # [unroll(n)] also stops the loop after n passes
        if node.counter and len(jumps := _jumps(node.body)) < 2 and (counts := self._counts(node, node.counter, most)):
            self._unroll(node, node.counter.variable, counts, jumps)
            return
        passes = b.local(b.types.i32, "passes") if most else None
        if passes:
            b.store(passes, b.constants.i32(0))
        loop, again = (b.loop(), None) if node.tests_first else b.do_while()
        loop.hint = _hint(node.attributes)
        self._constructs.append(loop)
        b.branches += 1
        with b.inside(loop.body):
            if node.condition and not again:
                b.leave_unless(self.ir_value(node.condition), loop)
            if passes and most:
                b.leave_unless(b.op(ops.SLessThan, b.load(passes), b.constants.i32(most)), loop)
            self.statements(node.body)
        with b.inside(loop.continuing):
            self.move_to((node.step or node.condition or node).at)
            if passes:
                b.store(passes, b.op(ops.IAdd, b.load(passes), b.constants.i32(1)))
            if node.step:
                self.value(node.step)
            if node.condition and again:
                b.store(again, self.ir_value(node.condition))
        b.branches -= 1
        self._constructs.pop()

    def _counts(self, node: tree.Loop, counter: tree.Counter, most: int | None) -> list[ir.Value]:
        """Each value that the counter takes, the one that ends the loop too; none if they are not few and constant."""
        if not (node.condition and node.step):
            return []
        b, variable, actual = self.b, counter.variable, self.variable(counter.variable)
        counts: list[ir.Value] = []
        has_ended = False
        with b.inside(ir.Block(ir.Exit("return"))):  # if any code lands here, something is not a constant
            followed = self.bound[variable] = ConstantVariable(b, variable.type, self.ir_value(counter.first))
            while len(counts) <= _MOST_UNROLLED and not has_ended:
                goes_on = self.ir_value(node.condition)
                if b.block.insts or not (isinstance(goes_on, ir.Literal) and isinstance(followed.value, ir.Literal)):
                    break
                counts.append(followed.value)
                has_ended = not goes_on.value or len(counts) - 1 == (most or None)
                self.value(node.step)
        self.bound[variable] = actual
        return counts if has_ended else []

    def _unroll(self, node: tree.Loop, variable: tree.Variable, counts: list[ir.Value], jumps: set[str]) -> None:
        """Not every driver can index textures, or offset a sample, by a variable."""
        b, actual = self.b, self.variable(variable)
        self.unrolling += 1
        with self._skippable("break" in jumps):
            for count in counts[:-1]:
                self.move_to(node.at)
                actual.store(count)
                self.bound[variable] = RValue(b, variable.type, count)
                with b.copying(), self._skippable("continue" in jumps):
                    self.statements(node.body)
            self.move_to(node.at)
            actual.store(counts[-1])
        self.bound[variable] = actual
        self.unrolling -= 1

    @contextmanager
    def _skippable(self, is_needed: bool) -> Iterator[None]:
        """Wrap code in a loop that runs once, so that `break` and `continue` both jump to its end."""
        if not is_needed:
            yield
            return
        loop = self.b.loop()
        self._constructs.append(loop)
        self._run_once.add(loop)
        self.b.branches += 1
        with self.b.inside(loop.body):
            yield
            self.b.leave(loop)
        self.b.branches -= 1
        self._constructs.pop()

    def _switch(self, node: tree.Switch) -> None:
        b = self.b
        selector = self.ir_value(node.selector)
        assert isinstance(selector.type, ir.Scalar)
        switch, type = b.switch(selector), selector.type
        self._constructs.append(switch)
        for case in node.cases:
            labels = [label and int(b.constants.scalar(type, label).value) for label in case.labels]
            block = switch.add_case(labels)
            if case is not node.cases[-1]:
                block.exit = ir.Exit("fall_through", switch)
            self._branch(block, case.body)
        if not any(None in case.labels for case in node.cases):
            switch.add_case([None])
        self._constructs.pop()

    def _return(self, node: tree.Return) -> None:
        values = [self.value(node.value)] if node.value else []
        if self.returned:
            self.returned.store(values.pop())
        self.b.return_(*map(ir_value, values))

    def _jump(self, node: tree.Jump) -> None:
        b = self.b
        if node.kind == "break":
            b.leave(self._constructs[-1])
        elif node.kind == "continue":
            loop = next(each for each in reversed(self._constructs) if isinstance(each, ir.Loop))
            b.exit("leave" if loop in self._run_once else "continue", loop)
        elif b.stage == "ps":
            b.discard()
        else:
            raise SourceError(b.at, f"only a pixel shader can discard, and this is a {STAGE_NAMES[b.stage]} shader")


def _jumps(statements: Sequence[tree.Statement]) -> set[str]:
    """Which of `break` and `continue` apply to the loop whose body this is."""
    found: set[str] = set()
    for statement in statements:
        match statement:
            case tree.Jump(kind="break" | "continue"):
                found.add(statement.kind)
            case tree.If():
                found |= _jumps(statement.then) | _jumps(statement.otherwise)
            case tree.Switch():
                found |= {kind for case in statement.cases for kind in _jumps(case.body)} - {"break"}
    return found


def _hint(attributes: Attributes) -> int:
    return next((_HINTS[name] for name in attributes if name in _HINTS), 0)
