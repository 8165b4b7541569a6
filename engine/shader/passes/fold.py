"""Constant folding, and peephole simplification of composites."""

from collections.abc import Callable

from engine.shader import ir
from engine.shader.ir import ops
from engine.shader.passes.rewrite import Replacements, substitute

# The second operand with which an operation gives its first, to the bit. x + 0.0 is not one: it loses -0.0.
_NEUTRAL = {
    ops.FMul: 1,
    ops.FDiv: 1,
    ops.VectorTimesScalar: 1,
    ops.IMul: 1,
    ops.UDiv: 1,
    ops.SDiv: 1,
    ops.LogicalAnd: 1,
}
_NEUTRAL |= dict.fromkeys([ops.FSub, ops.IAdd, ops.ISub, ops.BitwiseOr, ops.BitwiseXor, ops.LogicalOr], 0)
_NEUTRAL |= dict.fromkeys([ops.ShiftLeftLogical, ops.ShiftRightLogical, ops.ShiftRightArithmetic], 0)
_LONGEST_CHAIN = 64  # of insertions to look back through, which keeps the pass linear


def fold_constants(module: ir.Module, function: ir.Function) -> None:
    _block(module.constants, function.body, {})


def _block(constants: ir.Constants, block: ir.Block, replacements: Replacements) -> None:
    kept = []
    for inst in block.insts:
        substitute(inst, replacements)
        if isinstance(inst, ir.Construct):
            for inner in inst.blocks:
                _block(constants, inner, replacements)
        elif inst.op.effect == "pure" and (simpler := _simplify(constants, inst)) is not inst:
            replacements[inst] = simpler
            continue
        kept.append(inst)
    substitute(block.exit, replacements)
    block.insts = kept


def _simplify(constants: ir.Constants, inst: ir.Inst) -> ir.Value:
    """Return a value that is equal to `inst`, or `inst` itself, perhaps with better operands."""
    if rule := _RULES.get(inst.op):
        simpler = rule(constants, inst)
        if simpler is not inst:
            return simpler
    if inst.op.fold and isinstance(inst.args[0], ir.Constant):
        known = [arg for arg in inst.args if isinstance(arg, ir.Constant)]
        if len(known) == len(inst.args):
            return constants.expression(inst.op, inst.type, known, inst.literals) or inst
    return inst


def _neutral(constants: ir.Constants, inst: ir.Inst) -> ir.Value:
    first, second = inst.args
    if isinstance(second, ir.Constant) and isinstance(second.type, ir.Numeric) and first.type is inst.type:
        return first if second is constants.splat(second.type, _NEUTRAL[inst.op]) else inst
    return inst


def _select(constants: ir.Constants, inst: ir.Inst) -> ir.Value:
    condition, if_true, if_false = inst.args
    if isinstance(condition, ir.Literal | ir.Composite):
        flags = {literal.bits for literal in constants.components(condition)}
        return inst if len(flags) > 1 else if_true if flags.pop() else if_false
    return if_true if if_true is if_false else inst


def _bitcast(constants: ir.Constants, inst: ir.Inst) -> ir.Value:
    source = inst.args[0]
    if isinstance(source, ir.Inst) and source.op is ops.Bitcast and source.args[0].type is inst.type:
        return source.args[0]
    return inst


def _source(whole: ir.Value, path: tuple[int, ...]) -> tuple[ir.Value, tuple[int, ...]]:
    """Follow a part of a composite back to where it comes from: a value, and what is left of the path."""
    for _ in range(_LONGEST_CHAIN):
        if not path or not isinstance(whole, ir.Inst):
            break
        op, args, literals = whole.op, whole.args, whole.literals
        if op is ops.Extract:
            whole, path = args[0], literals + path
        elif op is ops.Shuffle:
            pick, size = literals[path[0]], args[0].type.parts
            whole, path = (args[0], (pick,)) if pick < size else (args[1], (pick - size,))
        elif op is ops.Compose and isinstance(whole.type, ir.Vector):
            parts = [(arg, (at,) if arg.type.parts else ()) for arg in args for at in range(arg.type.parts or 1)]
            whole, path = parts[path[0]]
        elif op is ops.Compose:
            whole, path = args[path[0]], path[1:]
        elif op is ops.Insert and path[: len(literals)] == literals:
            whole, path = args[0], path[len(literals) :]
        elif op is ops.Insert and literals[: len(path)] != path:
            whole = args[1]
        else:
            break
    return whole, path


def _extract(constants: ir.Constants, inst: ir.Inst) -> ir.Value:
    whole, path = _source(inst.args[0], inst.literals)
    if not path:
        return whole
    inst.args, inst.literals = [whole], path
    return inst


def _extract_dynamic(constants: ir.Constants, inst: ir.Inst) -> ir.Value:
    vector, index = inst.args
    if isinstance(index, ir.Literal) and index.bits < vector.type.parts:
        inst.op, inst.args, inst.literals = ops.Extract, [vector], (index.bits,)
        return _extract(constants, inst)
    return inst


def _shuffle(constants: ir.Constants, inst: ir.Inst) -> ir.Value:
    """A swizzle of a swizzle, or of a vector that was put together, goes to the vectors that they came from."""
    if not any(isinstance(arg, ir.Inst) and arg.op in (ops.Shuffle, ops.Compose, ops.Insert) for arg in inst.args):
        return inst
    return _gathered(inst, [_source(inst, (at,)) for at in range(inst.type.parts)])


def _compose(constants: ir.Constants, inst: ir.Inst) -> ir.Value:
    """Parts that were taken out of one value, and put back."""
    parts = [arg for arg in inst.args if isinstance(arg, ir.Inst) and arg.op is ops.Extract]
    if len(parts) != inst.type.parts or not parts:
        return inst
    return _gathered(inst, [(part.args[0], part.literals) for part in parts])


def _gathered(inst: ir.Inst, sources: list[tuple[ir.Value, tuple[int, ...]]]) -> ir.Value:
    whole, paths = sources[0][0], [path for _, path in sources]
    if not any(paths):
        inst.op, inst.args, inst.literals = ops.Compose, [value for value, _ in sources], ()
    elif all(value is whole and len(path) == 1 for value, path in sources):
        picks = tuple(path[0] for path in paths)
        if whole.type is inst.type and picks == tuple(range(len(picks))):
            return whole
        if isinstance(whole.type, ir.Vector) and isinstance(inst.type, ir.Vector):
            inst.op, inst.args, inst.literals = ops.Shuffle, [whole, whole], picks
    return inst


def _insert(constants: ir.Constants, inst: ir.Inst) -> ir.Value:
    """Once every part has been set, what was there before no longer matters."""
    count = inst.type.parts
    if len(inst.literals) > 1 or count > _LONGEST_CHAIN:
        return inst
    parts: dict[int, ir.Value] = {}
    whole: ir.Value = inst
    for _ in range(_LONGEST_CHAIN):
        if not (isinstance(whole, ir.Inst) and whole.op is ops.Insert and len(whole.literals) == 1):
            break
        parts.setdefault(whole.literals[0], whole.args[0])
        whole = whole.args[1]
    if isinstance(whole, ir.Inst) and whole.op is ops.Compose and len(whole.args) == count:
        parts = dict(enumerate(whole.args)) | parts
    elif isinstance(whole, ir.Constant) and not isinstance(whole, ir.Specializable):
        parts = {at: constants.part(whole, at) for at in range(count)} | parts
    if len(parts) == count:
        inst.op, inst.args, inst.literals = ops.Compose, [parts[at] for at in range(count)], ()
    return inst


_RULES: dict[ir.Op, Callable[[ir.Constants, ir.Inst], ir.Value]] = {
    **dict.fromkeys(_NEUTRAL, _neutral),
    ops.Bitcast: _bitcast,
    ops.Compose: _compose,
    ops.Extract: _extract,
    ops.ExtractDynamic: _extract_dynamic,
    ops.Insert: _insert,
    ops.Select: _select,
    ops.Shuffle: _shuffle,
}
