"""The widget for each option, chosen by the option's type."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from engine.render.ui import Choice, Label, Panel, Slider, TextBox, Toggle, Widget

if TYPE_CHECKING:
    from engine.managers.owner import Owner

_SIZES = ((640, 360), (960, 540), (1280, 720), (1600, 900), (1920, 1080), (2560, 1080), (2560, 1440), (3840, 2160))
_FRAME_RATES = (30, 60, 120, 144, 240, 0)
_SLIDER_STEPS = 20


class OptionRows:
    """An option is called by the string "options.KEY", and each of its choices by "choices.VALUE"."""

    def __init__(self, owner: Owner) -> None:
        self._option, self._text = owner.option, owner.text

    def row(self, key: str) -> Widget | None:
        """A widget that sets the option and follows it, or None if no widget suits its type."""
        setting, title = self._option.setting(key), self.name("options", key)
        change = partial(self._option.__setitem__, key)
        if choices := self._choices(key):
            return self._choice(key, title, choices)
        widget: Widget
        if isinstance(setting.default, bool):
            widget = Toggle(title, self._option[key], change)
        elif isinstance(setting.default, int | float) and setting.between:
            widget = _slider(title, self._option[key], change, setting.between)
        elif isinstance(setting.default, str):
            widget = TextBox(self._option[key], on_change=change)
        else:
            return None
        self._option.subscribe(key, partial(setattr, widget, "value"))
        return (
            Panel([title_cell(title), widget], layout="row", background=False)
            if isinstance(widget, TextBox)
            else widget
        )

    def name(self, group: str, key: str) -> Callable[[], str]:
        """The game's string, or else something readable made of the key."""
        plain = key.rpartition(".")[2].replace("_", " ").capitalize()
        return lambda: self._text.get(f"{group}.{key}") if self._text.has(f"{group}.{key}") else plain

    def _choices(self, key: str) -> Sequence[Any]:
        setting = self._option.setting(key)
        offered = {"language": self._text.languages, "video.size": _SIZES, "video.max_fps": _FRAME_RATES}
        if key in offered:
            return offered[key] or [self._option[key]]
        return () if isinstance(setting.default, tuple) else list(setting.choices or ())

    def _choice(self, key: str, title: Callable[[], str], offered: Sequence[Any]) -> Choice:
        values = list(offered)
        choice = Choice(title, on_change=lambda index: self._option.__setitem__(key, values[index]))

        def follow(value: object) -> None:
            if value not in values:  # from the file or the command line
                values.append(value)
            choice.items = [self._describe(key, each) for each in values]
            choice.index = values.index(value)

        follow(self._option[key])
        self._option.subscribe(key, follow)
        return choice

    def _describe(self, key: str, value: Any) -> str | Callable[[], str]:
        if key == "video.size":
            return f"{value[0]} × {value[1]}"
        if key == "video.max_fps" and not value:
            return self.name("choices", "unlimited")
        if key == "language":  # show the code if no font can draw the native name
            named = self._text.has(f"languages.{value}") and not self._text.font_advice(value)
            return self.name("languages", value) if named else str(value)
        return self.name("choices", value) if isinstance(value, str) else str(value)


def title_cell(title: Callable[[], str]) -> Widget:
    """The left part of a row that is made of several widgets, in line with the text of a plain row."""
    return Panel([Label("", width=10), Label(title, align="left")], layout="row", background=False)


def _slider(
    title: Callable[[], str], value: float, change: Callable[[float], object], between: tuple[float, float]
) -> Slider:
    low, high = between
    if isinstance(value, int):
        step: float = max(1, round((high - low) / _SLIDER_STEPS))
        return Slider(title, value, change, between=between, step=step, show="{:.0f}".format)
    if 0 <= low < high <= 1:
        return Slider(title, value, change, between=between)
    step = float(f"{(high - low) / _SLIDER_STEPS:.0e}")  # a round number
    return Slider(title, value, change, between=between, step=step, show="{:g}".format)
