"""One player's actions: their bindings, their state in this step, and the pad's rumble."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar

from msgspec import Struct, field
from pyglm import glm

from engine.base.errors import EngineError, suggest
from engine.base.internal import internal
from engine.base.lifetime import Scope, ScopedSet, Scopes, Subscription, is_freed
from engine.managers.key.actions import (
    ALWAYS,
    DIRECTIONS,
    GAME,
    ActionState,
    Binding,
    Conflict,
    Context,
    active_contexts,
    check_control,
    check_count,
    control_group,
)
from engine.managers.key.scripted import ScriptedInput
from engine.managers.key.state import InputState
from engine.managers.time import STEP
from engine.platform import controls as names
from engine.render.text.rich import RichText, Style

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.option import OptionMgr
    from engine.managers.text import TextMgr
    from engine.platform.events import Event
    from engine.platform.window import Window

T = TypeVar("T")

_SIGNS = ("minus", "plus")
_IDLE = ActionState()
_LONGEST_RUMBLE = 60  # seconds, which is about SDL's limit


class SharedInput(Struct, eq=False):
    """What the key manager and its players have in common."""

    scopes: Scopes
    option: OptionMgr
    text: TextMgr
    window: Window | None
    queue: list[Event] = field(default_factory=list)
    contexts: list[Context] = field(default_factory=lambda: [Context(GAME, blocks=True)])
    consumed: set[str] = field(default_factory=set)
    """The controls that a widget has taken. They trigger no action until they are released."""


class ActionMap(ScriptedInput):
    def _init_actions(self, shared: SharedInput, prefix: str) -> None:
        """An action's controls are stored in the option `prefix + action`."""
        self._shared, self._prefix = shared, prefix
        self._state = InputState(shared.option["input.dead_zone"])
        self._declared: list[Binding] = []
        self._bindings: dict[str, Binding] = {}  # the latest declaration of each action
        self._actions: dict[str, ActionState] = {}  # those that are not idle
        self._previous: dict[str, ActionState] = {}
        self._unblocked: dict[str, list[str]] | None = None  # cached `_unblocked_controls`
        self._queried_actions: dict[Scope, set[str]] = {}  # the actions that each scene's `step` has asked about
        self._readers: ScopedSet[Scope] = ScopedSet()
        self._rumble, self._rumble_steps = (0.0, 0.0), 0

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

    # Queries.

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
    def last_device(self) -> Literal["keyboard", "pad"]:
        """What the player used last. The mouse counts as the keyboard."""
        return self._state.last_device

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
        controls: tuple[str, ...] = self._shared.option[self._prefix + self._binding(action).action]
        return controls

    def conflicts(self, action: str, *controls: str) -> list[Conflict]:
        """The other actions of the same context that are bound to these controls, by default its own."""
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
        self._shared.option[self._prefix + self._binding(action).action] = [
            *dict.fromkeys(map(check_control, controls))
        ]
        return self.conflicts(action)

    def reset_bindings(self) -> None:
        for action in self._bindings:
            self._shared.option.reset(self._prefix + action)

    def label(self, name: str) -> str:
        """The display name of a control, or of an action's control on the device that was used last."""
        control = self._shown_control(name)
        return self.control_label(control) if control else ""

    def control_label(self, control: str) -> str:
        """Like `label`, for a control that shares its name with an action."""
        if self._shared.text.has(key := f"controls.{check_control(control)}"):
            return self._shared.text.get(key)
        return (self._shared.window.label if self._shared.window else names.us_label)(control)

    def icon(self, name: str) -> RichText:
        """`label` drawn as a key cap or a pad's button, to pass as an argument of rich text."""
        control = self._shown_control(name)
        cap: Literal["key", "button"] = "button" if control in names.PAD_CONTROLS else "key"
        return RichText.from_pieces([(self.label(name), Style(cap=cap))])

    # Rumble.

    def rumble(self, strength: float = 1.0, seconds: float = 0.2, *, high: float | None = None) -> None:
        """Vibrate the gamepad in use, if any, from 0 to 1. `high` sets the high-frequency motor. 0 stops it."""
        motors = strength, strength if high is None else high
        if not (all(0 <= each <= 1 for each in motors) and 0 <= seconds <= _LONGEST_RUMBLE):
            raise EngineError(f"cannot rumble at {motors} for {seconds} s; use 0 to 1, for up to {_LONGEST_RUMBLE} s")
        self._rumble, self._rumble_steps = motors, math.ceil(seconds / STEP - 1e-9)
        if self._shared.window and (pad := self._pad_in_use()) is not None:
            self._shared.window.pads.rumble(pad, *self.rumbling, seconds)

    @property
    def rumbling(self) -> tuple[float, float]:
        """The strengths that `rumble` has asked of the two motors for this step, with or without a pad."""
        return self._rumble if self._rumble_steps else (0.0, 0.0)

    @internal
    def advance(self, new_events: Iterable[Event]) -> None:
        self._state.advance(new_events)
        self._previous = self._actions
        if self._rumble_steps:
            self._rumble_steps -= 1

    @internal
    def update_actions(self) -> None:
        if self._unblocked is None:
            self._unblocked = self._unblocked_controls()
        active, before, consumed = self._state.active(), self._previous, self._shared.consumed
        self._actions = {
            action: before.get(action, _IDLE).advanced([c for c in controls if c not in consumed], self._state)
            for action, controls in self._unblocked.items()
            if not active.isdisjoint(controls) or (action in before and before[action].down)
        }

    @internal
    def controls_in_use(self) -> set[str]:
        """The controls bound to actions that a running scene has queried."""
        actions = set[str]().union(*map(self._queried_actions.__getitem__, self._readers.running()))
        return {control for action in actions for control in (self._unblocked or {}).get(action, ())}

    @internal
    def option_changed(self, key: str) -> None:
        if key == "input.dead_zone":
            self._state.set_dead_zone(self._shared.option[key])
        elif key.startswith(self._prefix):
            self._unblocked = None

    @internal
    def bindings_changed(self) -> None:
        self._unblocked = None
        self._bindings = {binding.action: binding for binding in (*self._inherited(), *self._declared)}
        for binding in self._bindings.values():
            self._define(binding)

    @internal
    def hash_actions(self, state: StateHash) -> None:
        state.add(self._state, self._actions, self._declared, self._rumble, self._rumble_steps)

    def _shown_control(self, name: str) -> str | None:
        if name not in self._bindings:
            return self._control(name)
        on_pad, controls = self.last_device == "pad", self.controls(name)
        return min(controls, key=lambda control: (control in names.PAD_CONTROLS) != on_pad, default=None)

    def _inherited(self) -> Iterable[Binding]:
        return ()

    def _pad_in_use(self) -> int | None:
        return self._state.last_pad if self._state.last_device == "pad" else None

    def _unblocked_controls(self) -> dict[str, list[str]]:
        """Each action's controls, minus those bound in a higher context. A blocking context removes them all."""
        unblocked: dict[str, list[str]] = {action: [] for action in self._bindings}
        taken: set[str] = set()
        for context in dict.fromkeys([ALWAYS, *(context.name for context in active_contexts(self._shared.contexts))]):
            bound = {action: self.controls(action) for action, b in self._bindings.items() if b.context == context}
            for action, controls in bound.items():
                unblocked[action] = [control for control in controls if control not in taken]
            taken.update(*bound.values())
        return unblocked

    def _bind_group(self, name: str, parts: Sequence[str], groups: list[Sequence[str]], context: str) -> Subscription:
        return self._bind({f"{name}_{part}": [group[n] for group in groups] for n, part in enumerate(parts)}, context)

    def _bind(self, defaults: Mapping[str, Sequence[str]], context: str) -> Subscription:
        bindings = [Binding(action, tuple(map(check_control, defaults[action])), context) for action in defaults]
        for binding in bindings:
            self._define(binding)  # refuses a name that the options cannot hold
        return self._add_scoped(self._declared, *bindings)

    def _define(self, binding: Binding) -> None:
        self._shared.option.define(self._prefix + binding.action, binding.defaults, choices=names.CONTROLS)

    def _add_scoped(self, items: list[T], *added: T) -> Subscription:
        """Keep `added` in one of the lists for the running scene."""

        def remove() -> None:
            if not is_freed(self):
                items[:] = [item for item in items if item not in added]
                self.bindings_changed()

        subscription = self._shared.scopes.current.adopt(remove)
        items += added
        self.bindings_changed()
        return subscription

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
        if (scope := self._shared.scopes.stepping) is not None:
            (self._queried_actions.get(scope) or self._add_reader(scope)).add(action)
        return self._actions.get(action, _IDLE)

    def _add_reader(self, scope: Scope) -> set[str]:
        read, readers = self._queried_actions, self._readers

        def forget() -> None:
            readers.discard(scope)
            del read[scope]

        readers.add(scope, scope)
        scope.adopt(forget)
        return read.setdefault(scope, set())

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

    def _send(self, new_events: Iterable[Event]) -> None:
        self._shared.scopes.affinity.check()
        self._shared.queue += new_events

    def _dead_zone(self) -> float:
        return self._state.dead_zone
