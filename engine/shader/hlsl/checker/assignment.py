"""L-value checks, and warnings about uninitialised locals."""

from engine.shader.hlsl import conversions, tree, types
from engine.shader.hlsl.report import Report, SourceError, note
from engine.shader.hlsl.tree import Storage
from engine.shader.hlsl.types import Numeric, Object, Struct, Type


class AssignmentChecker:
    def __init__(self, report: Report, is_effect: bool) -> None:
        self._report = report
        self._is_effect = is_effect
        # Locals that no earlier statement assigns to, with how many loops were around their declarations.
        self._unset: dict[tree.Variable, int] = {}
        self._suspect_reads: dict[tree.Reference, None] = {}

    def declared_unset(self, variable: tree.Variable, loops: int) -> None:
        if variable.type.count:
            self._unset[variable] = loops

    def mentioned(self, reference: tree.Reference, loops: int) -> None:
        """Inside a further loop, an assignment lower down may come first, so nothing is said."""
        if self._unset.get(reference.variable) == loops:
            self._suspect_reads[reference] = None

    def end_statement(self) -> None:
        for reference in self._suspect_reads:
            variable = reference.variable
            self._unset.pop(variable, None)
            message = f"'{variable.name}' is read before it is given a value; it starts as zero here"
            self._report.warn(reference.at, message, note(variable.at, "it is declared here"))
        self._suspect_reads.clear()

    def target(self, value: tree.Expression, also_read: bool) -> tree.Expression:
        """Return `value` as something to assign to, or raise if it is not."""
        if isinstance(value, tree.Compose) and _only_gathers(value):  # float4(a.xy, b.xy) = c
            return tree.Compose(value.at, value.type, [self.target(part, also_read) for part in value.parts])
        value = _casts_as_picks(value)
        root = _root(value)
        if isinstance(root, tree.Reference):
            self._check_variable(root)
            root.variable.assignments += 1
            self._unset.pop(root.variable, None)
            if not also_read:
                self._suspect_reads.pop(root, None)
        return value

    def output(self, value: tree.Expression, also_read: bool) -> tree.Expression:
        """Like `target`, for an `out` argument, which may also be a variable that is cast to other components."""
        if isinstance(value, tree.Cast) and _keeps_shape(value):
            return tree.Cast(value.at, value.type, self.output(value.operand, also_read))
        return self.target(value, also_read)

    def receiver(self, value: tree.Expression) -> bool:
        """Note that a method is called on `value`, and return whether the method can change it."""
        try:
            root = _root(value)
            if isinstance(root, tree.Reference) and root.variable.storage is Storage.UNIFORM:
                return False
            self.target(value, also_read=False)
        except SourceError:
            return False
        return True

    def _check_variable(self, reference: tree.Reference) -> None:
        variable = reference.variable
        declared = note(variable.at, "it is declared here")
        if "const" in variable.modifiers or variable.storage is Storage.SPECIALISED:
            raise SourceError(reference.at, f"cannot assign to '{variable.name}', which is const", declared)
        if variable.storage is Storage.UNIFORM:
            # Direct3D 9 effects could do this.
            if not (self._is_effect and variable.buffer and variable.buffer.name == "$Globals"):
                remedy = "copy it to a local, or make it static"
                message = f"cannot assign to '{variable.name}', which is a uniform; {remedy}"
                raise SourceError(reference.at, message, declared)
            self._report.warn(reference.at, f"'{variable.name}' is a uniform, so this changes only a copy of it")


def _only_gathers(whole: tree.Compose) -> bool:
    bases = {each.type.base if isinstance(each.type, Numeric) else None for each in (whole, *whole.parts)}
    return len(bases) == 1 and None not in bases


def _keeps_shape(cast: tree.Cast) -> bool:
    source, target = cast.operand.type, cast.type
    return isinstance(source, Numeric) and isinstance(target, Numeric) and source.of(target.base) is target


def _casts_as_picks(value: tree.Expression) -> tree.Expression:
    match value:
        case tree.Cast(operand=operand) if _only_selects(operand.type, value.type):
            return tree.Swizzle(
                value.at, value.type, _casts_as_picks(operand), conversions.kept(operand.type, value.type)
            )
        case tree.Field() | tree.Element() | tree.Swizzle():
            value.base = _casts_as_picks(value.base)
    return value


def _only_selects(source: Type, target: Type) -> bool:
    return target.count > 0 and types.components(source)[: target.count] == types.components(target)


def _is_const(struct: Type, field: int) -> bool:
    return isinstance(struct, Struct) and "const" in struct.fields[field].modifiers


def _root(value: tree.Expression) -> tree.Expression:
    """The variable or the buffer's element that `value` is a part of."""
    while not isinstance(value, tree.Reference):
        if not isinstance(value, tree.Field | tree.Element | tree.Swizzle | tree.Texel):
            raise SourceError(value.at, "this is a value, not a variable, so it cannot be assigned to")
        container = value.base.type
        if isinstance(container, Object):
            if not container.writable:
                remedy = f"; use 'RW{container.name}'" if f"RW{container.name}" in types.BUILT_IN else ""
                raise SourceError(value.at, f"'{container}' is read-only{remedy}")
            break
        if isinstance(value, tree.Swizzle) and len(set(value.components)) < len(value.components):
            raise SourceError(value.at, f"cannot assign to {value.at!r}, which names a component twice")
        if isinstance(value, tree.Field) and _is_const(container, value.index):
            raise SourceError(value.at, f"cannot assign to {value.at!r}, which is const")
        value = value.base
    return value
