"""Checks statements. An error costs only the statement that it is in."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Literal

from engine.shader.hlsl import syntax, tree, types
from engine.shader.hlsl.checker import operators
from engine.shader.hlsl.checker.calls import CallChecker
from engine.shader.hlsl.report import Report, SourceError, UnsupportedError, note

Statements = list[tree.Statement]

_JUMPS: dict[str, Literal["break", "continue", "discard"]] = {
    "break": "break",
    "continue": "continue",
    "discard": "discard",
}


class StatementChecker(CallChecker):
    def __init__(self, unit: syntax.Unit, report: Report, is_effect: bool) -> None:
        super().__init__(unit, report, is_effect)
        self.switches = 0
        self.returns = 0  # in the current function
        self._statement_by_node: dict[type, Callable[[Any], Statements]] = {
            syntax.Variables: self.locals,
            syntax.Block: self._scoped,
            syntax.Evaluate: lambda node: [tree.Evaluate(node.at, self.expression(node.expression))],
            syntax.If: self._if,
            syntax.Loop: self._loop,
            syntax.Switch: self._switch,
            syntax.Return: self._return,
            syntax.Jump: self._jump,
        }

    @abstractmethod
    def locals(self, node: syntax.Variables) -> Statements: ...

    def recover(self, error: SourceError) -> None:
        if isinstance(error, UnsupportedError) and self.function:
            self.function.unsupported = self.function.unsupported or error
        else:
            self.report.add(error)

    def statements(self, nodes: Sequence[syntax.Statement]) -> Statements:
        checked: Statements = []
        for node in nodes:
            try:
                checked += self._statement_by_node[type(node)](node)
            except SourceError as error:
                self.recover(error)
            self.targets.end_statement()
        return checked

    def _scoped(self, node: syntax.Statement | None) -> Statements:
        if node is None:
            return []
        with self.inside(self.scope.child(node.at)):
            return self.statements(node.statements if isinstance(node, syntax.Block) else [node])

    def _condition(self, node: syntax.Expression) -> tree.Expression:
        """Goes on after an error, so that the statements under the condition are checked too."""
        try:
            condition = self.expression(node)
            operators.single(condition, "a condition")
        except SourceError as error:
            self.recover(error)
            condition = tree.Constant(node.at, types.BOOL, False)
        self.targets.end_statement()
        return operators.cast(condition, types.BOOL)

    def _if(self, node: syntax.If) -> Statements:
        attributes, condition = self.attributes(node.attributes), self._condition(node.condition)
        return [tree.If(node.at, condition, self._scoped(node.then), self._scoped(node.otherwise), attributes)]

    def _loop(self, node: syntax.Loop) -> Statements:
        attributes = self.attributes(node.attributes)
        for rival in {"loop", "fastopt"} & attributes.keys():
            if "unroll" in attributes:
                self.report.error(node.attributes[-1].at, f"a loop cannot be both [unroll] and [{rival}]")
        start = self._loop_start(node.start)
        counter, wanted = _counter(start), self.constants_wanted
        assignments = counter.variable.assignments if counter else 0
        self.loops += 1
        try:
            condition = self._condition(node.condition) if node.condition else None
            body = self._scoped(node.body)
            step = self.expression(node.step) if node.step else None
        finally:
            self.loops -= 1
        if counter and (_assigned_by(step), assignments + 1) != (counter.variable, counter.variable.assignments):
            counter = None  # something other than the step changes it
        if self.constants_wanted == wanted or "loop" in attributes:
            counter = None
        return [*start, tree.Loop(node.at, condition, step, body, node.at.text != "do", attributes, counter)]

    def _loop_start(self, node: syntax.Statement | None) -> Statements:
        """As in Microsoft's compiler, a `for` declares its variables in the scope around it."""
        if not isinstance(node, syntax.Variables):
            return self.statements([node] if node else [])
        scope = self.scope
        with self.inside(scope.child(node.at)):
            start, declared = self.statements([node]), self.scope.symbols
        for name, symbol in declared.items():
            if name in scope.symbols and name not in scope.loop_variables:
                message = f"this '{name}' outlives its loop, and hides the earlier one from here on"
                self.report.warn(symbol.at, message, note(scope.symbols[name].at, "the earlier one is here"))
            scope.symbols[name] = symbol
            scope.loop_variables.add(name)
        return start

    def selector(self, node: syntax.Expression) -> tree.Expression:
        return operators.as_index(self.expression(node), "the selector of a switch")

    def _switch(self, node: syntax.Switch) -> Statements:
        selector = self.selector(node.selector)
        self.targets.end_statement()
        switch = tree.Switch(node.at, selector, [])
        seen: dict[int | None, syntax.Case] = {}
        self.switches += 1
        try:
            with self.inside(self.scope.child(node.at)):
                for case in node.cases:
                    label = None if case.label is None else self.integer(case.label, "a case's label") % (1 << 32)
                    if seen.setdefault(label, case) is not case:
                        self.report.error(case.at, "this case repeats another", note(seen[label].at, "it is here"))
                    if not switch.cases or switch.cases[-1].body:
                        switch.cases.append(tree.Case([], []))
                    switch.cases[-1].labels.append(label)
                    switch.cases[-1].body = self.statements(case.statements)
        finally:
            self.switches -= 1
        return [switch]

    def _return(self, node: syntax.Return) -> Statements:
        assert self.function
        self.returns += 1
        name, result = self.function.name, self.function.type
        if result is types.VOID and node.value:
            raise SourceError(node.value.at, f"'{name}' is declared void, so it cannot return a value")
        if result is not types.VOID and not node.value:
            raise SourceError(node.at, f"'{name}' must return a value of '{result}'")
        return [tree.Return(node.at, self.coerced(node.value, result) if node.value else None)]

    def _jump(self, node: syntax.Jump) -> Statements:
        kind = _JUMPS[node.at.text]
        if kind == "continue" and not self.loops:
            raise SourceError(node.at, "'continue' is not inside a loop")
        if kind == "break" and not (self.loops or self.switches):
            raise SourceError(node.at, "'break' is not inside a loop or a switch")
        return [tree.Jump(node.at, kind)]


def _counter(start: Statements) -> tree.Counter | None:
    match start:
        case [tree.Declare(variable=tree.Variable(initialiser=tree.Expression() as first) as variable)]:
            return tree.Counter(variable, first)
        case [tree.Evaluate(expression=tree.Assign(operator="") as assignment)] if local := _assigned_by(assignment):
            return tree.Counter(local, assignment.value)
    return None


def _assigned_by(expression: tree.Expression | None) -> tree.Variable | None:
    """The local number that `expression` sets as a whole, if that is what it does."""
    match expression:
        case tree.Assign(target=tree.Reference(variable=variable), type=types.Numeric()):
            return variable if variable.storage is tree.Storage.LOCAL else None
    return None


def may_fall_through(statements: Statements) -> bool:
    """Whether control can plainly reach the end. A switch or an endless loop gets the benefit of the doubt."""
    for statement in statements:
        if isinstance(statement, tree.Return | tree.Jump | tree.Switch):
            return False
        if isinstance(statement, tree.Loop) and _is_endless(statement):
            return False
        if isinstance(statement, tree.If) and not (
            may_fall_through(statement.then) or may_fall_through(statement.otherwise)
        ):
            return False
    return True


def _is_endless(loop: tree.Loop) -> bool:
    condition = loop.condition.operand if isinstance(loop.condition, tree.Cast) else loop.condition
    return condition is None or isinstance(condition, tree.Constant)
