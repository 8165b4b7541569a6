"""Bindings, input contexts and the state of an action."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct

from engine.base.errors import EngineError, suggest
from engine.managers.key.state import InputState
from engine.platform.controls import CONTROLS, NAMING_ADVICE, STICKS

GAME = "game"  # the context at the bottom of the stack
ALWAYS = "always"  # the context that nothing blocks

DIRECTIONS = ("up", "left", "down", "right")
_GROUPS = {
    "wasd": ("w", "a", "s", "d"),
    "arrows": DIRECTIONS,
    **{name: tuple(f"{name}_{direction}" for direction in DIRECTIONS) for name in ("dpad", *STICKS)},
}


@dataclass(frozen=True, slots=True)
class Conflict:
    """`control` is also bound to `action`."""

    control: str
    action: str


class Binding(Struct, frozen=True, eq=False):
    action: str
    defaults: tuple[str, ...]
    context: str


class Context(Struct, frozen=True, eq=False):
    name: str
    blocks: bool
    first_step: int = 0
    depth: int = 0
    """Of the scene that pushed it, from 1 at the bottom of the stack."""


class Capture(Struct, frozen=True, eq=False):
    """A mouse capture, which holds while input reaches its context."""

    context: Context


class ActionState(Struct, frozen=True):
    strength: float = 0.0
    down: bool = False
    presses: int = 0
    released: bool = False
    repeated: bool = False

    def advanced(self, controls: Sequence[str], state: InputState) -> "ActionState":
        """The state one step later, given the controls that can reach the action now."""
        down = any(map(state.is_down, controls))
        # Presses are taken from the controls: a key that is still down when a menu closes is not pressed again.
        presses = sum(map(state.now.presses.count, controls))
        strength = max(map(state.strength, controls), default=0.0)
        # One that came up and went down again between two steps is both released and pressed.
        released = self.down and not any(state.held.get(control) for control in controls)
        return ActionState(strength, down, presses, released, any(map(state.is_repeated, controls)))


def active_contexts(stack: Sequence[Context]) -> Iterator[Context]:
    """The contexts that input reaches, from the top down."""
    for context in reversed(stack):
        yield context
        if context.blocks:
            return


def check_control(control: str) -> str:
    if isinstance(control, list | tuple):
        raise TypeError(f"give each control as an argument of its own, not in {control!r}")
    if control not in CONTROLS:
        hint = suggest(str(control), CONTROLS)
        raise EngineError(f"there is no key or button {control!r}; {hint if hint.endswith('?') else NAMING_ADVICE}")
    return control


def control_group(controls: str | Sequence[str]) -> Sequence[str]:
    """The controls for up, left, down and right."""
    if isinstance(controls, str) and controls not in _GROUPS:
        raise EngineError(f"there is no group of controls {controls!r}; {suggest(controls, _GROUPS)}")
    return check_count(_GROUPS[controls] if isinstance(controls, str) else controls, DIRECTIONS)


def check_count(controls: Sequence[str], roles: Sequence[str]) -> Sequence[str]:
    if isinstance(controls, str) or len(controls) != len(roles):
        raise EngineError(f"{controls!r} does not fit; give {len(roles)} controls, for {', '.join(roles)}")
    return controls
