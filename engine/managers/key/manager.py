"""Input actions, bound to the keyboard, the mouse and gamepads."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar

from pyglm import glm

from engine.base.arguments import check_finite
from engine.base.errors import EngineError, suggest
from engine.base.internal import Internal, internal
from engine.base.lifetime import Scopes, Subscription
from engine.managers.key.actions import (
    ALWAYS,
    DIRECTIONS,
    GAME,
    ActionState,
    Binding,
    Conflict,
    Context,
    active_contexts,
    check_count,
    control_group,
    known_control,
)
from engine.managers.key.menu import Pixel, menu_input
from engine.managers.key.state import InputState
from engine.managers.manager import Manager
from engine.managers.option.settings import BINDINGS
from engine.platform import controls as names
from engine.platform import events

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.option import OptionMgr
    from engine.managers.text import TextMgr
    from engine.platform.window import Window
    from engine.render.ui.input import UiInput

T = TypeVar("T")

_SIGNS = ("minus", "plus")
_SCRIPTED_PAD = -2  # no real pad has a negative id
_IDLE = ActionState()


class KeyMgr(Manager):
    """Answers stay the same throughout a step, and asking changes nothing."""

    event_queue: Internal[list[events.Event]]

    def __init__(self, scopes: Scopes, option: OptionMgr, text: TextMgr, window: Window | None) -> None:
        super().__init__(scopes)
        self._option = option
        self._text = text
        self._window = window
        self._reset()
        self._subscription = option.changed.subscribe(self._option_changed)

    def _reset(self) -> None:
        self._ui_covers: list[Callable[[Pixel], bool]] = []
        self._state = InputState(self._option["input.dead_zone"])
        self.event_queue = []
        self._steps = 0
        self._declared: list[Binding] = []
        self._bindings: dict[str, Binding] = {}  # the latest declaration of each action
        self._actions: dict[str, ActionState] = {}  # those that are not idle
        self._unblocked: dict[str, list[str]] | None = None  # cached `_unblocked_controls`
        self._contexts = [Context(GAME, blocks=True)]
        self._captures: list[Context] = []
        self._text_area: tuple[float, float, float, float] | None = None
        self._text_entry: Subscription | None = None

    # Binding. All of it lasts until the running scene leaves, or until the result is released.

    def bind(self, action: str, *controls: str, context: str = GAME) -> Subscription:
        """Give an action its default controls. What the player has chosen instead comes from the options."""
        return self._bind({action: controls}, context)

    def bind_axis(self, axis: str, *pairs: Sequence[str], context: str = GAME) -> Subscription:
        """Each pair is a control for -1 and one for +1. This makes the actions `AXIS_minus` and `AXIS_plus`."""
        return self._bind_group(axis, _SIGNS, [check_count(pair, _SIGNS) for pair in pairs], context)

    def bind_vector(self, vector: str, *groups: str | Sequence[str], context: str = GAME) -> Subscription:
        """A group is "wasd", "arrows", "dpad", "left_stick", "right_stick", or controls for up, left, down and right.

        This makes the actions `VECTOR_up` and so on.
        """
        return self._bind_group(vector, DIRECTIONS, [control_group(group) for group in groups], context)

    def push_context(self, name: str, *, blocks: bool = True) -> Subscription:
        """Have the actions of a context listen. Those beneath hear nothing, or without `blocks` what is left over."""
        context = Context(name, blocks, self._steps)
        return self._hold(self._contexts, context)

    def capture_mouse(self) -> Subscription:
        """Hide the pointer and keep it in the window, except while a later context, such as a menu's, blocks."""
        return self._hold(self._captures, self._contexts[-1])

    # Asking.

    def down(self, action: str) -> bool:
        return self._action(action).down

    def pressed(self, action: str) -> bool:
        return self._action(action).presses > 0

    def released(self, action: str) -> bool:
        return self._action(action).released

    def presses(self, action: str) -> int:
        """How often the action was pressed since the last step, which after a stall may be more than once."""
        return self._action(action).presses

    def repeated(self, action: str) -> bool:
        """True when pressed, and then again and again while held, as when typing."""
        return self._action(action).repeated

    def strength(self, action: str) -> float:
        """From 0 to 1: how far a stick or trigger is pushed. A key gives 0 or 1."""
        return self._action(action).strength

    def axis(self, axis: str) -> float:
        return self.strength(f"{axis}_plus") - self.strength(f"{axis}_minus")

    def vector(self, vector: str) -> glm.vec2:
        """To the right and up, and no longer than 1."""
        up, left, down, right = [self._action(f"{vector}_{direction}").strength for direction in DIRECTIONS]
        x, y = right - left, up - down
        return glm.vec2(x, y) / max(math.sqrt(x * x + y * y), 1)

    @property
    def mouse_position(self) -> glm.vec2:
        """In pixels from the top left. In the step of a click it is where that was, even if the mouse has moved on."""
        return glm.vec2(self._state.now.press_position or self._state.mouse_position)

    @property
    def mouse_delta(self) -> glm.vec2:
        """This step's movement, in the same pixels. While captured it is in the mouse's own steps, on any screen."""
        return glm.vec2(self._state.now.mouse_delta)

    @property
    def mouse_captured(self) -> bool:
        return any(context in self._captures for context in active_contexts(self._contexts))

    @property
    def wheel(self) -> float:
        return self._state.now.wheel

    @property
    def focused(self) -> bool:
        return self._state.focused

    @property
    def pads(self) -> tuple[str, ...]:
        """The names of the pads that are plugged in."""
        return tuple(self._state.pads.values())

    @property
    def last_device(self) -> Literal["keyboard", "pad"]:
        """What the player used last. The mouse counts as the keyboard."""
        return self._state.last_device

    def ui_input(self) -> UiInput:
        """This step's input as `Ui.update` takes it."""
        return menu_input(self._state, self._steps - self._contexts[-1].first_step - 1, self._ui_covers)

    @internal
    def world_pointer(self, size: tuple[int, int]) -> tuple[Pixel | None, Pixel | None]:
        """Where the mouse is and where it clicked, unless a UI is there. A captured mouse points at the middle."""
        position, click = self._state.mouse_position, self._state.now.click
        if self.mouse_captured:
            position = size[0] / 2, size[1] / 2
            return position, click and position
        free = [None if at is None or any(covers(at) for covers in self._ui_covers) else at for at in (position, click)]
        return free[0], free[1]

    # Rebinding.

    @property
    def actions(self) -> tuple[str, ...]:
        """In the order in which they were bound."""
        return tuple(self._bindings)

    @property
    def last_pressed(self) -> str | None:
        """The control that went down in this step, bound or not: the answer to "press a key"."""
        return self._state.now.presses[-1] if self._state.now.presses else None

    def controls(self, action: str) -> tuple[str, ...]:
        controls: tuple[str, ...] = self._option[BINDINGS + self._binding(action).action]
        return controls

    def conflicts(self, action: str, *controls: str) -> list[Conflict]:
        """The other actions of the same context that these controls work, or by default the action's own."""
        context = self._binding(action).context
        return [
            Conflict(control, other)
            for control in controls or self.controls(action)
            for other, binding in self._bindings.items()
            if other != action
            and (context == binding.context or ALWAYS in (context, binding.context))
            and control in self.controls(other)
        ]

    def rebind(self, action: str, *controls: str) -> list[Conflict]:
        """Replace an action's controls, keep that in the options, and report the conflicts that it now has."""
        self._option[BINDINGS + self._binding(action).action] = [*dict.fromkeys(map(known_control, controls))]
        return self.conflicts(action)

    def reset_bindings(self) -> None:
        for action in self._bindings:
            self._option.reset(BINDINGS + action)

    def label(self, name: str) -> str:
        """What the player sees on a control, or on the one that works an action on the device that they used last."""
        if name not in self._bindings:
            return self.control_label(self._control(name))
        on_pad, controls = self.last_device == "pad", self.controls(name)
        for control in controls:
            if (control in names.PAD_CONTROLS) == on_pad:
                return self.control_label(control)
        return self.control_label(controls[0]) if controls else ""

    def control_label(self, control: str) -> str:
        """Like `label`, for a control that shares its name with an action."""
        if self._text.has(key := f"controls.{known_control(control)}"):
            return self._text.get(key)
        return (self._window.label if self._window else names.us_label)(control)

    # Text entry.

    def set_text_entry(self, area: Sequence[float] | None) -> None:
        """Have keys type instead of working actions, until None is passed or the running scene leaves.

        `area` is the rectangle of the text, next to which an input method shows its candidates.
        """
        rect = None if area is None else (area[0], area[1], area[2], area[3])
        check_finite("area", rect)
        if rect == self._text_area:
            return
        if self._text_entry:
            self._text_entry.release()
        if rect:
            self._text_entry = self._scoped(lambda: self._set_text_area(None))
            self._set_text_area(rect)

    @property
    def typed(self) -> str:
        return "".join(edit for edit in self._state.now.edits if isinstance(edit, str))

    @property
    def composition(self) -> str:
        """What the input method has not committed yet."""
        return self._state.composition

    # Scripted input, for tests and autopilots. It becomes events like a player's, and shows in the next step.

    def press(self, name: str) -> None:
        """Push a control down, or the first control of an action."""
        self.feed(_events_for(self._control(name), down=True))

    def release(self, name: str) -> None:
        self.feed(_events_for(self._control(name), down=False))

    def tap(self, name: str) -> None:
        self.press(name)
        self.release(name)

    def tilt(self, stick: Literal["left_stick", "right_stick"], direction: Sequence[float]) -> None:
        """Hold a stick so that, past the dead zone, it reads `direction`."""
        if stick not in names.STICKS:
            raise EngineError(f"there is no stick {stick!r}; {suggest(stick, names.STICKS)}")
        x, y = check_finite("direction", tuple(map(float, direction)))
        length, zone = math.sqrt(x * x + y * y), self._state.dead_zone
        gain = length and (zone + min(length, 1) * (1 - zone)) / length
        self.feed(events.AxisMoved(f"{stick}_{a}", value * gain, _SCRIPTED_PAD) for a, value in (("x", x), ("y", y)))

    def move_mouse(self, position: Sequence[float]) -> None:
        moves = [event.position for event in self.event_queue if isinstance(event, events.MouseMoved)]
        (x, y), (old_x, old_y) = (
            check_finite("position", tuple(map(float, position))),
            moves[-1] if moves else self._state.mouse_position,
        )
        self.feed([events.MouseMoved((x, y), (x - old_x, y - old_y))])

    def type_text(self, text: str) -> None:
        self.feed([events.TextTyped(text)])

    def clear(self) -> None:
        """Forget every binding and context, and let go of all input. The player's choices stay in the options."""
        self.set_text_entry(None)
        old = self._state
        self._reset()
        self._state.pads, self._state.focused, self._state.mouse_position = old.pads, old.focused, old.mouse_position
        self._sync_capture()

    @internal
    def feed(self, arrived: Iterable[events.Event]) -> None:
        """Queue events for the next step. All input, scripted or real, enters here."""
        self._scopes.affinity.check()
        self.event_queue += arrived

    def fixed_update(self, dt: float) -> None:
        self._steps += 1
        self._ui_covers = []
        self._state.advance(self.event_queue)
        self.event_queue = []
        if self._unblocked is None:
            self._unblocked = self._unblocked_controls()
        active, before = self._state.active(), self._actions
        self._actions = {
            action: before.get(action, _IDLE).advanced(controls, self._state)
            for action, controls in self._unblocked.items()
            if not active.isdisjoint(controls) or (action in before and before[action].down)
        }

    def hash_state(self, state: StateHash) -> None:
        state.add(self._state, self._actions, [repr(event) for event in self.event_queue])
        state.add(self._declared, self._contexts, self._captures)

    def shut_down(self) -> None:
        self._subscription.release()
        self.set_text_entry(None)
        self._captures.clear()
        self._sync_capture()

    def _option_changed(self, key: str) -> None:
        if key == "input.dead_zone":
            self._state.set_dead_zone(self._option[key])
        elif key.startswith(BINDINGS):
            self._unblocked = None

    def _unblocked_controls(self) -> dict[str, list[str]]:
        """Each action's controls, less those that a higher context takes: none, if that one blocks."""
        unblocked: dict[str, list[str]] = {action: [] for action in self._bindings}
        taken: set[str] = set()
        for context in dict.fromkeys([ALWAYS, *(context.name for context in active_contexts(self._contexts))]):
            bound = {action: self.controls(action) for action, b in self._bindings.items() if b.context == context}
            for action, controls in bound.items():
                unblocked[action] = [control for control in controls if control not in taken]
            taken.update(*bound.values())
        return unblocked

    def _bind_group(self, name: str, parts: Sequence[str], groups: list[Sequence[str]], context: str) -> Subscription:
        return self._bind({f"{name}_{part}": [group[n] for group in groups] for n, part in enumerate(parts)}, context)

    def _bind(self, defaults: Mapping[str, Sequence[str]], context: str) -> Subscription:
        bindings = [Binding(action, tuple(map(known_control, defaults[action])), context) for action in defaults]
        for binding in bindings:
            self._define(binding)  # refuses a name that the options cannot hold
        return self._hold(self._declared, *bindings)

    def _define(self, binding: Binding) -> None:
        self._option.define(BINDINGS + binding.action, binding.defaults, choices=names.CONTROLS)

    def _hold(self, items: list[T], *added: T) -> Subscription:
        """Keep `added` in one of the manager's lists for the running scene."""

        def remove() -> None:
            for item in added:
                items.remove(item)
            self._lists_changed()

        items += added
        self._lists_changed()
        return self._scoped(remove)

    def _lists_changed(self) -> None:
        self._unblocked = None
        self._bindings = {binding.action: binding for binding in self._declared}
        for binding in self._bindings.values():
            self._define(binding)
        self._sync_capture()

    def _sync_capture(self) -> None:
        if self._window:
            self._window.capture_mouse(self.mouse_captured)

    def _set_text_area(self, area: tuple[float, float, float, float] | None) -> None:
        self._text_area = area
        self._state.typing = area is not None
        self._state.composition = ""
        if self._window and area:
            self._window.start_text_entry(area)
        elif self._window:
            self._window.stop_text_entry()

    def _binding(self, action: str) -> Binding:
        if action not in self._bindings:
            raise self._unbound(action)
        return self._bindings[action]

    def _unbound(self, action: str) -> EngineError:
        if action in names.CONTROLS:
            return EngineError(f'{action!r} is a control; ask about an action, made as in bind("use", "{action}")')
        return EngineError(f"no action {action!r} is bound; {suggest(action, self._bindings)}")

    def _action(self, action: str) -> ActionState:
        if action not in self._bindings:
            raise self._unbound(action)
        return self._actions.get(action, _IDLE)

    def _control(self, name: str) -> str:
        if name in self._bindings:
            if controls := self.controls(name):
                return controls[0]
            raise EngineError(f"the action {name!r} has no control; give it one with `rebind`")
        if name not in names.CONTROLS:
            raise EngineError(
                f"there is no action or control {name!r}; {suggest(name, [*self._bindings, *names.CONTROLS])}"
            )
        return name


def _events_for(control: str, *, down: bool) -> list[events.Event]:
    if control in names.WHEEL:
        return [events.WheelTurned(1.0 if control == "wheel_up" else -1.0)] if down else []
    if control in names.STICK_DIRECTIONS or control in names.TRIGGERS:
        axis, sign = names.STICK_DIRECTIONS.get(control, (control, 1))
        return [events.AxisMoved(axis, float(sign * down), _SCRIPTED_PAD)]
    return [events.ButtonChanged(control, down, _SCRIPTED_PAD if control in names.PAD_CONTROLS else events.NO_PAD)]
