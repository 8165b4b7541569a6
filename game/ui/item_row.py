"""A widget of the game's own: a button that shows an item."""

from collections.abc import Callable
from dataclasses import dataclass, field

from engine import Asset, Button, Image, Painter, Rect
from game.ui.canvas import GOLD


@dataclass(eq=False)
class ItemRow(Button):
    """An icon, the name, a line `about` it, and a `note` on the right."""

    icon: Asset[Image] = field(kw_only=True)
    about: Callable[[], str] = field(kw_only=True)
    note: Callable[[], str] = field(kw_only=True)

    def natural_size(self) -> tuple[float, float]:
        return 640, 68

    def draw(self, painter: Painter) -> None:
        (x, y, width, height), unit = self.rect, self.scale
        painter.well(self.rect, focused=painter.focus is self)
        painter.sprites.image(self.icon, (x + 8 * unit, y + 6 * unit, 56 * unit, 56 * unit))
        upper = Rect(x + 76 * unit, y + 4 * unit, width - 92 * unit, height / 2)
        lower = Rect(upper.x, y + height / 2, upper.width, height / 2 - 4 * unit)
        painter.text(self.text, upper, "left", painter.theme.text, size=23)
        painter.text(self.note, upper, "right", GOLD)
        painter.text(self.about, lower, "left", (0.74, 0.72, 0.72), size=20)
