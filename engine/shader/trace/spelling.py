"""Formats values and source positions for a trace."""

import math
from pathlib import PurePath
from typing import Literal

from engine.shader.errors import Position
from engine.shader.trace.steps import Data

_WIDEST_STRUCT = 56  # characters, to be printed on one row


def spell(value: Data) -> str:
    match value:
        case bool():
            return str(value).lower()
        case float():
            return "NaN" if math.isnan(value) else f"{value:.6g}"
        case tuple():
            return f"({', '.join(map(spell, value))})"
        case dict():
            return "{" + ", ".join(f"{name}: {spell(member)}" for name, member in value.items()) + "}"
    return "..." if value is None else str(value)


def is_large_struct(value: Data) -> bool:
    return isinstance(value, dict) and len(spell(value)) > _WIDEST_STRUCT


def place(position: Position | None) -> str:
    return f"{PurePath(position.file).name}:{position.line}" if position else ""


def same_line(a: Position | None, b: Position | None) -> bool:
    return (a and a[:2]) == (b and b[:2])


def fault_in(value: Data) -> Literal["NaN", "infinity", ""]:
    """The worst that any part of it is."""
    if isinstance(value, tuple | dict):
        found = {fault_in(part) for part in (value.values() if isinstance(value, dict) else value)}
        return "NaN" if "NaN" in found else "infinity" if "infinity" in found else ""
    if not isinstance(value, float) or math.isfinite(value):
        return ""
    return "NaN" if math.isnan(value) else "infinity"
