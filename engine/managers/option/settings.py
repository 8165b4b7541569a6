"""Option types and validation, and the standard options."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, TypeAlias

from engine.base.errors import suggest
from engine.base.internal import internal
from engine.base.limits import IMAGE_SIDE
from engine.content.booleans import parse_bool
from engine.platform.controls import CONTROLS

OptionValue: TypeAlias = bool | int | float | str | tuple[int, ...] | tuple[float, ...] | tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Setting:
    """An option has the type of its default. For a tuple, `between` and `choices` apply to each element.

    A tuple of numbers has a fixed length, like a size; a tuple of strings has any.
    """

    default: OptionValue
    between: tuple[float, float] | None = None
    choices: Collection[OptionValue] | None = None

    @internal
    def accept(self, value: object) -> OptionValue:
        """Return `value` in this option's type, however a player spelt it. Raises `ValueError` with the remedy."""
        if not isinstance(self.default, tuple):
            return self._accept_one(value, type(self.default))  # type: ignore[no-any-return]
        if self.default and (kind := type(self.default[0])) is not str:
            parts = re.split("[x×,]", value.lower()) if isinstance(value, str) else value
            if not isinstance(parts, list | tuple) or len(parts) != len(self.default):
                numbers = "whole numbers" if kind is int else "numbers"
                raise ValueError(f"use {len(self.default)} {numbers}, such as {list(self.default)}")
            return tuple(self._accept_one(part, kind) for part in parts)
        return tuple(self._accept_one(part, str) for part in (value if isinstance(value, list | tuple) else [value]))

    def _accept_one(self, value: object, kind: type) -> Any:
        converted = _to_bool(value) if kind is bool else _to_text(value) if kind is str else _to_number(value, kind)
        if self.between and not self.between[0] <= float(converted) <= self.between[1]:
            raise ValueError(f"use a number from {self.between[0]:g} to {self.between[1]:g}")
        if self.choices is None or converted in self.choices:
            return converted
        for choice in self.choices:
            if str(choice).casefold() == str(converted).strip().casefold():
                return choice
        raise ValueError(suggest(str(converted), map(str, self.choices)))


def _to_bool(value: object) -> bool:
    if (truth := parse_bool(value)) is None:
        raise ValueError("use true or false")
    return truth


def _to_text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("use text in quotes")
    return value


def _to_number(value: Any, kind: type) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise ValueError("use a whole number" if kind is int else "use a number")
    return int(number) if kind is int else number


STANDARD_SETTINGS = {
    "language": Setting("en"),
    "video.size": Setting((1280, 720), between=(1, IMAGE_SIDE.most)),
    "video.fullscreen": Setting(False),
    "video.vsync": Setting(True),
    "video.max_fps": Setting(240, between=(0, 1000)),  # 0 is no limit
    "video.quality": Setting("auto", choices=("auto", "low", "medium", "high")),
    "video.render_scale": Setting(1.0, between=(0.25, 1)),
    "audio.master": Setting(1.0, between=(0, 1)),
    "audio.music": Setting(0.7, between=(0, 1)),
    "audio.effects": Setting(1.0, between=(0, 1)),
    "input.dead_zone": Setting(0.2, between=(0, 0.9)),
}

BINDINGS = "keys."  # followed by the name of an action
BINDING_SETTING = Setting((), choices=CONTROLS)
