"""Rewriting helpers for the passes.

The IR keeps no lists of uses. A pass walks in program order, in which a definition comes before its uses, so it can
note a replacement when it meets the one and apply it when it meets the others.
"""

from engine.shader import ir

Replacements = dict[ir.Value, ir.Value]


def substitute(user: ir.Inst | ir.Exit, replacements: Replacements) -> None:
    args = user.args
    for arg in args:
        if arg in replacements:
            user.args = [replacements.get(arg, arg) for arg in args]
            return


def is_opaque(type: ir.Type) -> bool:
    """Whether it is, or holds, a texture or a sampler."""
    pending, seen = [type], set()
    while pending:
        part = ir.innermost(pending.pop())
        if isinstance(part, ir.Handle):
            return True
        if isinstance(part, ir.Struct) and part not in seen:
            seen.add(part)
            pending += [member.type for member in part.members]
    return False


def target_parameters(exit: ir.Exit) -> list[ir.Parameter]:
    """The parameters that an exit's values become."""
    target = exit.target
    if isinstance(target, ir.Loop) and exit.jump != "leave":
        return (target.continuing if exit.jump == "continue" else target.body).params
    return target.results if target and exit.jump == "leave" else []
