"""One step's input to a UI, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple, TypeAlias

from engine.base.internal import Internal
from engine.render.text.shaping import Shaper


class Edit(Enum):
    """A key that edits text. The values of the first six are the names of the keys."""

    BACKSPACE = "backspace"
    DELETE = "delete"
    LEFT = "left"
    RIGHT = "right"
    HOME = "home"
    END = "end"
    SELECT_ALL = "select_all"
    COPY = "copy"
    CUT = "cut"


class Move(NamedTuple):
    """An editing key with modifiers."""

    key: Edit
    by_word: bool = False
    select: bool = False


Device: TypeAlias = Literal["keyboard", "mouse", "wheel"]


@dataclass(frozen=True, slots=True, kw_only=True)
class UiInput:
    """`KeyMgr.ui_input()` makes one from the keyboard, the mouse and the pads."""

    move: tuple[int, int] = (0, 0)  # right and down, repeating while held
    tab: int = 0  # 1 for the next widget, -1 for the previous
    accept: bool = False
    back: bool = False
    pointer: tuple[float, float] = (0.0, 0.0)  # in pixels
    pointer_moved: bool = False
    click: tuple[float, float] | None = None  # where the button went down, if it did
    dragging: bool = False
    wheel: float = 0.0
    edits: Internal[tuple[str | Edit | Move, ...]] = ()  # typed text and editing keys, in their order
    composition: Internal[str] = ""
    typing: Internal[bool] = False
    shift: Internal[bool] = False
    shaper: Internal[Callable[[], Shaper] | None] = field(default=None, compare=False, repr=False)
    copy: Internal[Callable[[str], None] | None] = field(default=None, compare=False, repr=False)
    consume: Internal[Callable[[Device], None] | None] = field(default=None, compare=False, repr=False)
    """Consumes a device's current input, so that it triggers none of the game's actions."""
    covers: Internal[list[Callable[[tuple[float, float]], bool]]] = field(
        default_factory=list, compare=False, repr=False
    )
    """Each UI that takes this input adds its `covers`, so that a click on it does not reach the entity behind."""
