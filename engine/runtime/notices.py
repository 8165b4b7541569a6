"""On-screen notices about failed saves and options, drawn over any scene."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.managers.time import STEP

if TYPE_CHECKING:
    from engine.managers.owner import Owner
    from engine.render.draw_list import DrawList
    from engine.runtime.loop import Loop

_SECONDS = 6.0
_RED = (0.55, 0.08, 0.06, 0.94)
_TEXT_SIZE, _MARGIN, _WIDTH = 22, 12, 540  # in a window of 1280 x 720


class Notices:
    """A notice's words are the string "notices.NAME". A game that tells the player in its own way makes that empty.

    It is no part of the simulation, so a full disk does not make a replay differ.
    """

    def __init__(self, owner: Owner, loop: Loop) -> None:
        self._owner = owner
        self._seconds_left: dict[str, float] = {}
        owner.data.save_trouble.subscribe(self._show)
        owner.option.not_saved.subscribe(lambda: self._show("options_failed"))
        loop.after_step.subscribe(self._step)
        loop.after_draw.subscribe(self._draw)

    def _show(self, name: str) -> None:
        self._seconds_left[name] = _SECONDS

    def _step(self) -> None:
        if self._seconds_left:
            self._seconds_left = {name: left - STEP for name, left in self._seconds_left.items() if left > STEP}

    def _draw(self, draw: DrawList) -> None:
        if not (self._seconds_left and self._owner.is_alive("text")):
            return
        text, unit = self._owner.text, min(draw.size[0] / 1280, draw.size[1] / 720)
        size, margin, wrap = _TEXT_SIZE * unit, _MARGIN * unit, _WIDTH * unit
        middle, top = draw.size[0] / 2, margin
        for name in self._seconds_left:
            if words := text.get(f"notices.{name}"):
                width, height = draw.sprites.measure(words, size=size, wrap=wrap)
                box = middle - width / 2 - 2 * margin, top, width + 4 * margin, height + 2 * margin
                draw.sprites.rect(box, _RED, radius=margin)
                draw.sprites.text(words, (middle, top + margin), size=size, anchor="top", wrap=wrap)
                top += height + 3 * margin
