"""Input actions, bound to the keyboard, the mouse and gamepads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace
from pyglm import glm

from engine.base.arguments import check_finite, check_several
from engine.base.internal import internal
from engine.base.lifetime import Scopes, Subscription
from engine.managers.key.action_map import ActionMap, SharedInput
from engine.managers.key.actions import GAME, Binding, Capture, Context, active_contexts, check_control
from engine.managers.key.menu import Pixel, menu_input
from engine.managers.key.players import MAX_PLAYERS, Player, Roster
from engine.managers.key.scripted import FIRST_VIRTUAL_PAD, VirtualPad
from engine.managers.manager import Manager
from engine.managers.option.settings import BINDINGS
from engine.platform import controls as names
from engine.platform import events

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.option import OptionMgr
    from engine.managers.text import TextMgr
    from engine.platform.window import Window
    from engine.render.ui.input import Device, UiInput

_CONTROLS_OF = {"mouse": {"mouse_left"}, "wheel": set(names.WHEEL), "keyboard": set(names.KEYS) - {"escape"}}


class KeyMgr(ActionMap, Manager):
    """Actions over all devices. Queries are stable throughout a step, except for input that a `Ui` consumes."""

    def __init__(self, scopes: Scopes, option: OptionMgr, text: TextMgr, window: Window | None) -> None:
        super().__init__(scopes)
        self._window = window
        self._virtual_pads = 0
        self._reset(SharedInput(scopes, option, text, window))
        self._subscription = option.changed.subscribe(self._option_changed)

    def _reset(self, shared: SharedInput) -> None:
        self._init_actions(shared, BINDINGS)
        self._roster = Roster(shared, self._common_bindings, self._state)
        self._steps = 0
        self._ui_hit_tests: list[Callable[[Pixel], bool]] = []
        self._captures: list[Capture] = []
        self._text_area: tuple[float, float, float, float] | None = None
        self._text_entry: Subscription | None = None

    def push_context(self, name: str, *, blocks: bool = True) -> Subscription:
        """Activate an input context. Those beneath get no input, or without `blocks` the controls that it omits."""
        return self._add_scoped(self._shared.contexts, Context(name, blocks, self._steps, self._scene_depth()))

    def capture_mouse(self) -> Subscription:
        """Hide the pointer and keep it in the window, except while a later context, such as a menu's, blocks."""
        depth = self._scene_depth()  # a menu above may be open, as when its button starts the game
        own = [context for context in self._shared.contexts if context.depth <= depth]
        return self._add_scoped(self._captures, Capture(own[-1]))

    @property
    def mouse_position(self) -> glm.vec2:
        """In pixels from the top left. In the step of a click it is where that was, even if the mouse has moved on."""
        return glm.vec2(self._state.now.press_position or self._state.mouse_position)

    @property
    def mouse_delta(self) -> glm.vec2:
        """This step's movement, in the same pixels. While captured it is in raw mouse counts."""
        return glm.vec2(self._state.now.mouse_delta)

    @property
    def mouse_captured(self) -> bool:
        return any(capture.context in active_contexts(self._shared.contexts) for capture in self._captures)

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

    def ui_input(self) -> UiInput:
        """This step's input as `Ui.update` takes it.

        Unless a context blocks the game's, it lacks the controls that the game's rules use, and what a widget then
        consumes of the rest triggers no action.
        """
        contexts, state = self._shared.contexts, self._state
        since = self._steps - contexts[-1].first_step - 1
        is_shared = any(context.name == GAME for context in active_contexts(contexts))
        in_use = [c for each in self._maps for c in each.controls_in_use()] if is_shared and not state.typing else ()
        consume = self._consume if is_shared else None
        return menu_input(
            state,
            since,
            in_use,
            copy=self._copy,
            consume=consume,
            shaper=self._shared.text.shaper,
            covers=self._ui_hit_tests,
        )

    @internal
    def consume_presses(self) -> None:
        """From the next step on, keep the controls that went down in this one from all actions until they come up."""
        self._shared.consumed |= set(self._state.now.presses)

    @internal
    def world_pointer(self, size: tuple[int, int]) -> tuple[Pixel | None, Pixel | None]:
        """Where the mouse is and where it clicked, unless a UI is there. A captured mouse points at the middle."""
        position, click = self._state.mouse_position, self._state.now.click
        if self.mouse_captured:
            position = size[0] / 2, size[1] / 2
            return position, click and position
        free = [
            None if at is None or any(covers(at) for covers in self._ui_hit_tests) else at for at in (position, click)
        ]
        return free[0], free[1]

    # Several players.

    def player(self, number: int) -> Player:
        """The player of that number, from 1. A new one takes the first free pad, now or when one is plugged in."""
        return self._roster.player(number)

    @property
    def players(self) -> tuple[Player, ...]:
        """By number. There are none until `player` or `on_join` makes one."""
        return tuple(self._roster.players.values())

    def on_join(
        self,
        listener: Callable[[Player], object],
        controls: Iterable[str] = ("pad_a", "pad_start", "enter", "space"),
        *,
        limit: int = 4,
    ) -> Subscription:
        """While the scene runs, one of these on a pad or a keyboard that nobody has makes a new player with it."""
        check_several("controls", controls)
        entry = self._scopes.bind(listener), frozenset(map(check_control, controls)), min(limit, MAX_PLAYERS)
        join_listeners = self._roster.join_listeners
        join_listeners.add(entry, self._scopes.current)
        return self._scoped(lambda: join_listeners.discard(entry))

    # Text entry.

    def set_text_entry(self, area: Sequence[float] | None) -> None:
        """Route keys to text entry instead of actions, until None is passed or the running scene leaves.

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

    # Scripted input, besides `press`, `release`, `tap` and `tilt`.

    def move_mouse(self, position: Sequence[float]) -> None:
        moves = [event.position for event in self._shared.queue if isinstance(event, events.MouseMoved)]
        (x, y), (old_x, old_y) = (
            check_finite("position", tuple(map(float, position))),
            moves[-1] if moves else self._state.mouse_position,
        )
        self.feed([events.MouseMoved((x, y), (x - old_x, y - old_y))])

    def type_text(self, text: str) -> None:
        self.feed([events.TextTyped(text)])

    def plug_pad(self, name: str = "Virtual pad") -> VirtualPad:
        """Connect a virtual gamepad for a test. To reconnect one, plug in another of the same name."""
        self._virtual_pads += 1
        self.feed([events.PadConnected(pad := FIRST_VIRTUAL_PAD - self._virtual_pads, name)])
        return VirtualPad(pad, self.feed, self._dead_zone)

    def clear(self) -> None:
        """Forget every binding, context and player, and release all input. What was rebound stays in the options."""
        self._release_all()
        old = self._state
        self._reset(SharedInput(self._scopes, self._shared.option, self._shared.text, self._window))
        self._state.pads, self._state.focused, self._state.mouse_position = old.pads, old.focused, old.mouse_position

    @property
    @internal
    def event_queue(self) -> list[events.Event]:
        return self._shared.queue

    @internal
    def feed(self, new_events: Iterable[events.Event]) -> None:
        """Queue events for the next step."""
        self._send(new_events)

    def fixed_update(self, dt: float) -> None:
        self._steps += 1
        self._ui_hit_tests = []
        shared, roster = self._shared, self._roster
        new_events, shared.queue = shared.queue, []
        self.advance(new_events)
        if shared.consumed:
            shared.consumed = {control for control in shared.consumed if self._state.held.get(control)}
        announcements = roster.advance(new_events) if roster.players or roster.join_listeners else ()
        for each in self._maps:
            each.update_actions()
        for announce in announcements:
            announce()

    def hash_state(self, state: StateHash) -> None:
        shared = self._shared
        self.hash_actions(state)
        self._roster.hash_state(state)
        state.add([repr(event) for event in shared.queue], shared.contexts, shared.consumed, self._captures)

    def shut_down(self) -> None:
        self._subscription.release()
        self._release_all()

    def bindings_changed(self) -> None:
        super().bindings_changed()
        for player in self.players:
            player.bindings_changed()
        self._sync_capture()

    @property
    def _maps(self) -> tuple[ActionMap, ...]:
        return self, *self._roster.players.values()

    def _common_bindings(self) -> list[Binding]:
        return [replace(binding, defaults=self.controls(action)) for action, binding in self._bindings.items()]

    def _option_changed(self, key: str) -> None:
        for each in self._maps:
            each.option_changed(key)
        if key.startswith(BINDINGS) and key.removeprefix(BINDINGS) in self._bindings:
            for player in self.players:
                player.bindings_changed()

    def _consume(self, device: Device) -> None:
        if device == "wheel":
            self._state.now.wheel = 0.0
        if taken := self._state.active() & _CONTROLS_OF[device] - self._shared.consumed:
            self._shared.consumed |= taken
            for each in self._maps:
                each.update_actions()

    def _copy(self, text: str) -> None:
        self._state.clipboard = text
        if self._window:
            self._window.set_clipboard(text)

    def _release_all(self) -> None:
        self.set_text_entry(None)
        self.rumble(0)
        for player in self.players:
            player.leave()
        self._captures.clear()
        self._sync_capture()

    @internal
    def sync_window(self) -> None:
        """Put the mouse capture and the text entry back as the game has them, after a tool has borrowed them."""
        self._sync_capture()
        self._set_text_area(self._text_area)

    def _scene_depth(self) -> int:
        """The running scene's place on the stack, from 1. Other code counts as the top scene's."""
        stack, current = self._scopes.stack, self._scopes.current
        return stack.index(current) + 1 if current in stack else len(stack)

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
