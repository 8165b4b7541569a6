"""The IR as text, for people and for tests."""

from collections import Counter
from collections.abc import Iterable

from engine.shader.ir.code import Block, Construct, Function, If, Inst, Loop, Switch
from engine.shader.ir.module import Module
from engine.shader.ir.types import Decorations, Struct, Type, innermost
from engine.shader.ir.values import (
    Composite,
    Constant,
    Literal,
    SpecConstant,
    SpecExpression,
    Undef,
    Value,
    Variable,
    to_bits,
)


def print_module(module: Module) -> str:
    printer = _Printer()
    for entry in module.entry_points:
        size = f" [{printer.list(entry.workgroup_size)}]" if entry.workgroup_size else ""
        printer.lines.append(f"entry {entry.stage} {printer.value(entry.function)}{size}")
    for constant in module.constants.specializable:
        printer.lines.append(
            f"spec {printer.typed([constant])} = {printer.value(constant.default)} id={constant.spec_id}"
        )
    for variable in module.variables:
        printer.struct(variable.type.pointee)
        printer.lines.append(printer.variable(variable))
    for function in module.functions:
        printer.lines.append("")
        printer.function(function)
    return "\n".join(printer.lines) + "\n"


def print_function(function: Function) -> str:
    printer = _Printer()
    printer.function(function)
    return "\n".join(printer.lines) + "\n"


def shortest(literal: Literal) -> str:
    """The shortest decimal that reads back as the same float."""
    for digits in range(1, 18):
        rounded = float(f"{literal.value:.{digits}g}")
        if to_bits(literal.type, rounded) == literal.bits:
            return repr(rounded)
    return repr(literal.value)


def _decorations(decorations: Decorations) -> str:
    shown = []
    for field, value in decorations._asdict().items():
        if value is True:
            shown.append(f" {field}")
        elif value != Decorations._field_defaults[field]:
            shown.append(f" {field}={getattr(value, 'name', value)}")
    return "".join(shown)


class _Printer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[Value, str] = {}
        self._taken: Counter[str] = Counter()
        self._structs: set[Type] = set()

    def value(self, value: Value) -> str:
        if isinstance(value, Constant) and not isinstance(value, SpecConstant):
            return self._constant(value)
        if value not in self._names:
            self._taken[value.name] += 1
            count = self._taken[value.name]
            self._names[value] = f"%{value.name}" if value.name and count == 1 else f"%{value.name}.{count}"
        return self._names[value].replace("%.", "%")

    def list(self, values: Iterable[Value]) -> str:
        return ", ".join([self.value(value) for value in values])

    def typed(self, values: Iterable[Value]) -> str:
        return ", ".join(f"{self.value(value)}: {value.type}" for value in values)

    def _constant(self, constant: Constant) -> str:
        if isinstance(constant, Literal):
            kind = constant.type.kind
            return shortest(constant) if kind == "float" else str(constant.value).lower() + "u" * (kind == "uint")
        if isinstance(constant, Composite):
            return f"{constant.type}({self.list(constant.parts)})"
        if isinstance(constant, SpecExpression):
            return f"{constant.op.name}({', '.join([self.list(constant.args), *map(str, constant.literals)])})"
        return "undef" if isinstance(constant, Undef) else "null"

    def struct(self, type: Type) -> None:
        type = innermost(type)
        if isinstance(type, Struct) and type not in self._structs:
            self._structs.add(type)
            for member in type.members:
                self.struct(member.type)
            self.lines.append(f"{type} {{")
            self.lines += [f"  {each.name}: {each.type}{_decorations(each.decorations)}" for each in type.members]
            self.lines.append("}")

    def variable(self, variable: Variable) -> str:
        type = variable.type
        initializer = f" = {self.value(variable.initializer)}" if variable.initializer else ""
        head = f"{type.storage.name.lower()} {self.value(variable)}: {type.pointee}"
        return head + initializer + _decorations(variable.decorations)

    def function(self, function: Function) -> None:
        self.lines.append(f"{function.type} {self.value(function)}({self.typed(function.params)}) {{")
        self.lines += [f"  {self.variable(variable)}" for variable in function.locals]
        self._block(function.body, "  ")
        self.lines.append("}")

    def _block(self, block: Block, indent: str) -> None:
        for inst in block.insts:
            if isinstance(inst, Construct):
                self._construct(inst, indent)
            else:
                self.lines.append(indent + self._inst(inst))
        exit = block.exit
        target = f" {exit.target.op.name.lower()}" if exit.target and exit.jump == "leave" else ""
        self.lines.append(f"{indent}{exit.jump}{target} {self.list(exit.args)}".rstrip())

    def _inst(self, inst: Inst) -> str:
        result = f"{self.typed([inst])} = " if inst.op.has_result else ""
        literals = f" {list(inst.literals)}" if inst.literals else ""
        return f"{result}{'precise ' * inst.precise}{inst.op.name} {self.list(inst.args)}{literals}".rstrip()

    def _construct(self, construct: Construct, indent: str) -> None:
        results = f"{self.typed(construct.results)} = " if construct.results else ""
        self.lines.append(f"{indent}{results}{construct.op.name.lower()} {self.list(construct.args)}".rstrip())
        titles = ["then", "else"] if isinstance(construct, If) else ["body", "continuing"]
        if isinstance(construct, Switch):
            titles = ["case " + ", ".join("default" if x is None else str(x) for x in row) for row in construct.labels]
        for title, block in zip(titles, construct.blocks, strict=True):
            params = f" ({self.typed(block.params)})" if isinstance(construct, Loop) and block.params else ""
            self.lines.append(f"{indent}  {title}{params}:")
            self._block(block, indent + "    ")
