"""Operations that come out as one expression."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter

from engine.shader import ir
from engine.shader.glsl import features
from engine.shader.glsl.context import AXES, Context, bare, call, cast, scalar_name
from engine.shader.ir import ops

_KINDS = {"S": "int", "s": "int", "U": "uint", "u": "uint"}
_SHIFTS = (ops.ShiftLeftLogical, ops.ShiftRightLogical, ops.ShiftRightArithmetic)
_BITCASTS = {
    ("float", "int"): "floatBitsToInt",
    ("float", "uint"): "floatBitsToUint",
    ("int", "float"): "intBitsToFloat",
    ("uint", "float"): "uintBitsToFloat",
}


def _forms(op: ir.Op) -> tuple[str, str]:
    for_scalars, _, for_vectors = op.glsl.rpartition(" | ")
    return for_scalars or for_vectors, for_vectors


_FORMS = {op: _forms(op) for op in ops.BY_OPCODE.values()}
_TOUCHES_INTEGERS = {op for op in ops.BY_OPCODE.values() if set(op.signature) & set("ISUsu")}


def expression(context: Context, inst: ir.Inst, args: list[str]) -> str:
    """Write an operation by its form in the table, or by its function below."""
    op = inst.op
    if special := _SPECIAL.get(op):
        return special(context, inst, args)
    form = _FORMS[op][isinstance(inst.args[0].type, ir.Vector)]
    if op not in _TOUCHES_INTEGERS:
        return _apply(context, form, inst, args)

    # GLSL takes its signs from the types, and SPIR-V from the operation.
    kinds = [_kind(letter, inst) for letter in op.signature.replace(">", "")]
    args = [
        cast(text, arg.type, kind) if kind else text for text, arg, kind in zip(args, inst.args, kinds, strict=False)
    ]
    if op in _SHIFTS and not _all_below_32(context, inst.args[1]):
        args[1] = f"({args[1]} & 31{'u' * (kinds[1] == 'uint')})"
    text = _apply(context, form, inst, args, kinds)
    assert isinstance(inst.type, ir.Numeric)
    return text if kinds[-1] in ("", inst.type.scalar.kind) else f"{context.type(inst.type)}({bare(text)})"


def _kind(letter: str, inst: ir.Inst) -> str:
    if letter != "I":
        return _KINDS.get(letter, "")
    type = inst.args[0].type
    assert isinstance(type, ir.Numeric)
    return type.scalar.kind


def _all_below_32(context: Context, count: ir.Value) -> bool:
    return isinstance(count, ir.Constant) and all(x.bits < 32 for x in context.module.constants.components(count))


def _apply(context: Context, form: str, inst: ir.Inst, args: list[str], kinds: Sequence[str] = ()) -> str:
    if "{" in form:
        return form.format(*(args if form[0] == "(" else map(bare, args)), type=context.type(inst.type))
    if not form[0].isalpha():
        return f"({args[0]} {form} {args[1]})" if len(args) == 2 else f"({form}{args[0]})"
    if form.endswith("Coarse"):  # the plain derivatives may be coarse or fine, which is all that HLSL promises too
        form = form.removesuffix("Coarse")
    if feature := features.BY_FUNCTION.get(form):
        context.require(feature)
    if form.startswith("ef_"):
        types = [value.type for value in (*inst.args, inst) if isinstance(value.type, ir.Numeric)]
        names = [kind or scalar_name(type.scalar) for type, kind in zip(types, kinds or [""] * len(types), strict=True)]
        context.helper(form, (names[-1], types[-1].count), names[:-1])
    return call(form, args)


def _divide(context: Context, inst: ir.Inst, args: list[str]) -> str:
    """Mesa folds the reciprocal of a constant zero to zero, so there the infinity is written out."""
    divisor, constants = inst.args[1], context.module.constants
    values = [each.value for each in constants.components(divisor)] if isinstance(divisor, ir.Constant) else []
    if all(values):
        return f"({args[0]} / {args[1]})"
    assert isinstance(inst.type, ir.Numeric)
    factor = constants.numeric(inst.type, [1 if value else math.copysign(math.inf, value) for value in values])
    rest = constants.numeric(inst.type, [value or 1 for value in values])
    return f"({args[0]} * {context.constant(factor)} / {context.constant(rest)})"


def _compose(context: Context, inst: ir.Inst, args: list[str]) -> str:
    return context.compose(inst.type, args[:1] if is_splat(inst) else args)


def is_splat(inst: ir.Inst) -> bool:
    type = inst.type
    return isinstance(type, ir.Vector) and inst.args.count(inst.args[0]) == type.count


def _extract_dynamic(context: Context, inst: ir.Inst, args: list[str]) -> str:
    return args[0] + subscript(context, inst.args[0].type, inst.args[1], args[1])


def subscript(context: Context, type: ir.Type, index: ir.Value, text: str) -> str:
    """A constant index that is out of range does not compile, even where it never runs."""
    if isinstance(index, ir.Constant):
        return context.part(type, min(context.module.constants.components(index)[0].bits, max(type.parts - 1, 0)))
    return context.part(type, bare(text))


def _shuffle(context: Context, inst: ir.Inst, args: list[str]) -> str:
    size = inst.args[0].type.parts
    picks = [
        (0, pick) if pick < size else (int(inst.args[0] is not inst.args[1]), pick - size) for pick in inst.literals
    ]
    runs = []
    for side, run in groupby(picks, key=itemgetter(0)):
        axes = "".join(AXES[axis] for _, axis in run)
        runs.append(args[side] if axes == AXES[: inst.args[side].type.parts] else f"{args[side]}.{axes}")
    return context.compose(inst.type, runs) if runs[1:] else runs[0]


def _select(context: Context, inst: ir.Inst, args: list[str]) -> str:
    type = inst.type
    if not isinstance(type, ir.Vector):
        return f"({args[0]} ? {args[1]} : {args[2]})"
    if type.scalar.kind == "float":
        return call("mix", args[::-1])
    return _apply(context, "ef_select", inst, args)


def _bitcast(context: Context, inst: ir.Inst, args: list[str]) -> str:
    source, result, text = inst.args[0].type, inst.type, args[0]
    assert isinstance(source, ir.Numeric)
    assert isinstance(result, ir.Numeric)
    if source is result:
        return text
    before, after = source.scalar.kind, result.scalar.kind
    if source.scalar.width == 64:
        doubles = [text] if source.count == 1 else [f"{text}.x", f"{text}.y"]
        text, before = call(f"uvec{result.count}", [call("unpackDouble2x32", [each]) for each in doubles]), "uint"
    if result.scalar.width == 64:
        bits = call(_BITCASTS.get((before, "uint"), f"uvec{source.count}"), [text])
        pairs = [f"packDouble2x32({bits}.{pair})" for pair in ("xy", "zw")[: result.count]]
        return context.compose(result, pairs)
    return call(_BITCASTS.get((before, after)) or context.type(result), [text])


_SPECIAL: dict[ir.Op, Callable[[Context, ir.Inst, list[str]], str]] = {
    ops.FDiv: _divide,
    ops.Compose: _compose,
    ops.ExtractDynamic: _extract_dynamic,
    ops.Shuffle: _shuffle,
    ops.Select: _select,
    ops.Bitcast: _bitcast,
}
