"""Intrinsics and methods: each is a signature in HLSL's own style, and a function that emits its code.

A signature may use placeholders in place of types. An intrinsic's are made from `T`, the common type of its arguments:

    T                             a scalar, vector or matrix
    Scalar                        one component of T
    Bools, Ints, Uints, Floats    T's shape, with those components

A method's come from its object, and a parameter is left out if the object has no use for it. A parameter may be
passed `out`, by `ref` (for atomics) or as an `input` of the pixel shader. A `?` marks those that a call may omit.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

from engine.shader.hlsl import conversions, syntax, types
from engine.shader.hlsl.report import wrong_count
from engine.shader.hlsl.types import BASES, Form, Numeric, Object, Role, Type

_SHAPED_LIKE_T = {"Bools": "bool", "Ints": "int", "Uints": "uint", "Floats": "float", "Doubles": "double"}

# What T's components become, by their family: "" keeps them, and a family that is missing is refused.
_COMPONENTS: dict[str, dict[str, str]] = {
    "any": {"bool": "", "int": "", "uint": "", "float": "", "double": ""},
    "numbers": {"bool": "int", "int": "", "uint": "", "float": "", "double": ""},
    "reals": {"bool": "float", "int": "float", "uint": "float", "float": "", "double": ""},
    "floats": {"bool": "float", "int": "float", "uint": "float", "float": "", "double": "float"},
    "integers": {"bool": "uint", "int": "", "uint": "", "float": "uint", "double": "uint"},
    "words": {"int": "", "uint": "", "float": ""},
    "atomic": {"int": "", "uint": ""},
}
_FORMS = {
    "scalars": ({Form.SCALAR}, "a scalar"),
    "vectors": ({Form.SCALAR, Form.VECTOR}, "a scalar or a vector"),
    "matrices": ({Form.SCALAR, Form.MATRIX}, "a matrix"),
    "": ({*Form}, ""),
}


class MismatchError(Exception):
    """The arguments do not suit a signature."""


class Passing(Enum):
    IN = "in"
    OUT = "out"
    REF = "ref"
    INPUT = "input"


class Parameter(NamedTuple):
    name: str
    type: str
    passing: Passing
    optional: bool


class Binding(NamedTuple):
    """A signature with its placeholders filled in."""

    result: Type
    parameters: list[tuple[Parameter, Type]]
    generic: Numeric | None

    def cost(self, given: Sequence[Type]) -> conversions.Cost:
        return conversions.total_cost(given, [type for _, type in self.parameters])


Placeholders = Mapping[str, Type | None]


@dataclass
class Builtin:
    signature: str
    emit: Callable[[Any], Any] | syntax.Function  # takes a `lowering.call_site.CallSite`; or a function of the prelude
    over: str = "floats"  # what T may be: a key of _COMPONENTS, then perhaps one of _FORMS
    pixels_only: bool = False
    remedy: str = ""  # for the other stages
    # Further placeholders, from the types of the object and the arguments. May raise MismatchError.
    typing: Callable[..., Placeholders] | None = None

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0].split()[1]

    @cached_property
    def parameters(self) -> list[Parameter]:
        listed = self.signature.partition("(")[2].removesuffix(")")
        return [_parameter(*each.split()) for each in listed.split(",") if each]

    @cached_property
    def passings(self) -> dict[str, Passing]:
        return {parameter.name: parameter.passing for parameter in self.parameters}

    def bind(self, arguments: Sequence[Type], receiver: Type | None, chosen: Type | None) -> Binding:
        """Raises MismatchError, whose message is the signature and why it does not fit."""
        known = dict(object_placeholders(receiver, chosen)) if isinstance(receiver, Object) else {}
        parameters = [each for each in self.parameters if known.get(each.type, True)]
        try:
            fewest = sum(not each.optional for each in parameters)
            if not fewest <= len(arguments) <= len(parameters):
                raise MismatchError(wrong_count(fewest, len(parameters), len(arguments)))
            generic = self._generic(parameters, arguments)
            known |= placeholders(generic)
            known |= self.typing(*arguments) if self.typing else {}
            typed = [(each, known.get(each.type) or types.BUILT_IN[each.type]) for each in parameters]
            for number, (argument, (parameter, type)) in enumerate(zip(arguments, typed, strict=False), 1):
                _check(number, argument, parameter, type, strict=receiver is None)
        except MismatchError as mismatch:
            raise MismatchError(f"{self._spelled(parameters, known)}: {mismatch}") from None
        result = self.signature.split()[0]
        return Binding(known.get(result) or types.BUILT_IN[result], typed, generic)

    def _generic(self, parameters: Sequence[Parameter], arguments: Sequence[Type]) -> Numeric | None:
        pairs = [pair for pair in zip(parameters, arguments, strict=False) if _is_generic(pair[0].type)]
        deciding = [pair for pair in pairs if pair[0].passing is Passing.REF]
        deciding = deciding or [pair for pair in pairs if pair[0].passing is not Passing.OUT]
        if not deciding:
            return None
        components, _, forms = self.over.partition(" ")
        allowed, wanted = _FORMS[forms]
        shape, operands = types.BOOL, []
        for parameter, argument in deciding:
            if not isinstance(argument, Numeric) or argument.base.family not in _COMPONENTS[components]:
                raise MismatchError(f"'{parameter.name}' cannot be '{argument}'")
            if argument.form not in allowed:
                raise MismatchError(f"'{parameter.name}' must be {wanted}, not '{argument}'")
            operands += [argument] * (parameter.type not in _SHAPED_LIKE_T)
            if parameter.type != "Scalar":
                shape = _common_shape(shape, argument)
        base = conversions.common_base(operands or [shape])
        return shape.of(BASES.get(_COMPONENTS[components][base.family], base))

    def _spelled(self, parameters: Sequence[Parameter], known: Placeholders) -> str:
        result = self.signature.split()[0]
        spelled = [
            f"{'out ' * (each.passing is Passing.OUT)}{known.get(each.type) or each.type} {each.name}"
            for each in parameters
        ]
        listed = ", ".join(
            f"[{text}]" if each.optional else text for text, each in zip(spelled, parameters, strict=True)
        )
        return f"{known.get(result) or result} {self.name}({listed})"


def placeholders(generic: Numeric | None) -> dict[str, Type]:
    if generic is None:
        return {}
    shaped = {name: generic.of(BASES[base]) for name, base in _SHAPED_LIKE_T.items()}
    return {"T": generic, "Scalar": types.scalar(generic.base), **shaped}


def object_placeholders(kind: Object, chosen: Type | None) -> Placeholders:
    if kind.role is not Role.TEXTURE or kind.element is None:
        return {"Element": kind.element, "Chosen": chosen or types.UINT}
    real, whole = types.FLOAT.base, types.INT.base
    component = types.components(kind.element)[0]
    assert isinstance(component, Numeric)
    return {
        "Element": kind.element,
        "Four": types.vector(component.base, 4),
        "Point": types.row(real, kind.axes + kind.arrayed),
        "Direction": types.row(real, kind.axes),
        "Location": types.row(whole, min(kind.axes + kind.arrayed + kind.has_mips, 4)),
        "Offset": types.row(whole, kind.axes) if kind.dimension in ("1D", "2D", "3D") and not kind.writable else None,
        "SampleIndex": types.INT if kind.multisampled else None,
        "Size": types.row(types.UINT.base, (2 if kind.dimension == "Cube" else kind.axes) + kind.arrayed),
        "Height": types.UINT if kind.axes > 1 else None,
        "Depth": types.UINT if kind.dimension == "3D" else None,
        "Layers": types.UINT if kind.arrayed else None,
        "Samples": types.UINT if kind.multisampled else None,
    }


def _parameter(*words: str) -> Parameter:
    *passing, type, name = words
    return Parameter(name.removesuffix("?"), type, Passing(passing[0]) if passing else Passing.IN, name.endswith("?"))


def _is_generic(name: str) -> bool:
    return name in ("T", "Scalar") or name in _SHAPED_LIKE_T


def _common_shape(left: Numeric, right: Numeric) -> Numeric:
    """Unlike an operator, an intrinsic takes the corner that two matrices share, and never mixes one with a vector."""
    if left.form is right.form is Form.MATRIX and left.count > 1 and right.count > 1:
        return types.matrix(left.base, min(left.rows, right.rows), min(left.columns, right.columns))
    common = conversions.common_shape(left, right)
    if common is None or {left.form, right.form} == {Form.VECTOR, Form.MATRIX}:
        raise MismatchError(f"'{left}' and '{right}' have no common shape")
    return common


def _check(number: int, argument: Type, parameter: Parameter, type: Type, strict: bool) -> None:
    """With `strict`, a parameter that is declared as a scalar does not cut a vector down."""
    if parameter.passing is Passing.OUT:
        if not conversions.is_implicit(type, argument):
            raise MismatchError(f"argument {number} is '{argument}', which cannot receive an output of '{type}'")
    elif not conversions.is_implicit(argument, type) or (strict and parameter.type == "float" and argument.count > 1):
        raise MismatchError(f"argument {number} cannot be converted from '{argument}' to '{type}'")
