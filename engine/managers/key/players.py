"""Local multiplayer: players, and which pad each has."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from msgspec.structs import replace

from engine.base.attributes import StrictAttributes
from engine.base.errors import EngineError
from engine.base.internal import Internal, internal
from engine.base.lifetime import ScopedSet, mark_freed
from engine.managers.key.action_map import ActionMap, SharedInput
from engine.managers.key.scripted import SCRIPTED_PAD
from engine.managers.option.settings import BINDINGS
from engine.platform import events
from engine.platform.controls import PAD_CONTROLS

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.key.actions import Binding
    from engine.managers.key.state import InputState

MAX_PLAYERS = 16


class Player(ActionMap, StrictAttributes):
    """One of several players, from `KeyMgr.player` or `KeyMgr.on_join`. It outlives scenes, until `leave`.

    It inherits the key manager's actions, triggered by its own gamepad, and can bind more of its own.
    """

    pad_id: Internal[int | None]
    pad_name: Internal[str | None]  # kept while the pad is unplugged, to know it again
    wants_pad: Internal[bool]

    def __init__(self, number: int, roster: Roster, *, keyboard: bool, wants_pad: bool) -> None:
        self._init_actions(roster.shared, f"{BINDINGS}player{number}.")
        self._number, self._roster, self._keyboard = number, roster, keyboard
        self._scripted_pad = SCRIPTED_PAD - number
        self.pad_id, self.pad_name, self.wants_pad = None, None, wants_pad
        self._pending_events: list[events.Event] = []
        self.bindings_changed()

    @property
    def number(self) -> int:
        """From 1."""
        return self._number

    @property
    def pad(self) -> str | None:
        """The name of its pad, or `None` while it has none that is plugged in."""
        return None if self.pad_id is None else self.pad_name

    @property
    def keyboard(self) -> bool:
        """Whether the key manager's keyboard and mouse controls drive its actions. Its own bindings always do."""
        return self._keyboard

    @keyboard.setter
    def keyboard(self, keyboard: bool) -> None:
        self._keyboard = keyboard
        self.bindings_changed()

    def leave(self) -> None:
        """Give up its number and its devices. It cannot be used afterwards."""
        self.rumble(0)
        self._roster.remove(self)
        mark_freed(self, f"player {self._number}")

    @property
    @internal
    def own_actions(self) -> list[str]:
        return list(dict.fromkeys(binding.action for binding in self._declared))

    @internal
    def take_pad(self, pad: int, name: str, held: Iterable[events.Event]) -> None:
        """`held` brings its state up to date: a stick that is already tilted sends nothing more."""
        self.pad_id, self.pad_name = pad, name
        self._pending_events += held
        self._state.last_device = "pad"

    @internal
    def accepts(self, event: events.Event) -> bool:
        return getattr(event, "pad", events.NO_PAD) in (events.NO_PAD, self.pad_id, self._scripted_pad)

    @internal
    def advance(self, new_events: Iterable[events.Event]) -> None:
        self._state.typing = self._roster.is_typing()
        pending, self._pending_events, device = self._pending_events, [], self._state.last_device
        super().advance([*pending, *new_events])
        if self.pad_id is not None and self._state.last_device != device == "pad":
            # Another player's keys must not change this one's prompts.
            own = {control for action in self._bindings for control in self.controls(action)}
            self._state.last_device = "pad" if own.isdisjoint(self._state.now.presses) else "keyboard"

    def _inherited(self) -> Iterator[Binding]:
        for binding in self._roster.common_bindings():
            yield replace(binding, defaults=tuple(c for c in binding.defaults if self._keyboard or c in PAD_CONTROLS))

    def _pad_in_use(self) -> int | None:
        return self.pad_id


class Roster:
    """Assigns gamepads to players and routes events. It depends on events alone, so replays are deterministic."""

    def __init__(
        self, shared: SharedInput, common_bindings: Callable[[], Iterable[Binding]], state: InputState
    ) -> None:
        self.shared, self.common_bindings = shared, common_bindings
        self.players: dict[int, Player] = {}
        self.join_listeners: ScopedSet[tuple[Callable[[Player], object], frozenset[str], int]] = ScopedSet()
        """Each is a listener, the controls that join, and the most players."""
        self._state = state  # of all devices together

    def is_typing(self) -> bool:
        return self._state.typing

    def player(self, number: int) -> Player:
        if not (isinstance(number, int) and 1 <= number <= MAX_PLAYERS):
            raise EngineError(f"there is no player {number!r}; they are numbered from 1 to {MAX_PLAYERS}")
        if number not in self.players:
            player = self._add(number, keyboard=number == 1 and not self._keyboard_is_taken(), wants_pad=True)
            for pad, name in self._state.pads.items():
                if self._player_with_pad(pad) is None:
                    player.take_pad(pad, name, self._state.axis_events(pad))
                    break
        return self.players[number]

    def remove(self, player: Player) -> None:
        del self.players[player.number]

    def advance(self, new_events: Iterable[events.Event]) -> list[Callable[[], object]]:
        """Give each player its events, and return the calls that announce those who have joined."""
        routed: dict[Player, list[events.Event]] = {}
        announcements, names = [], self._state.pads
        for event in new_events:
            if isinstance(event, events.PadConnected):
                self._give_to_waiting(event.pad, event.name)
            elif isinstance(event, events.ButtonChanged) and event.down and self._player_with_pad(event.pad) is None:
                is_given = event.pad in names and self._give_to_waiting(event.pad, names[event.pad])
                if not is_given and (announce := self._join(event)):
                    announcements.append(announce)
                    continue  # the press that joins is not also the player's first action
            for player in self.players.values():
                if player.accepts(event):
                    routed.setdefault(player, []).append(event)
            if isinstance(event, events.PadDisconnected) and (holder := self._player_with_pad(event.pad)):
                holder.pad_id = None
        for player in self.players.values():
            player.advance(routed.get(player, ()))
        return announcements

    def hash_state(self, state: StateHash) -> None:
        for number, player in self.players.items():
            state.add(number, player.pad_id, player.pad_name, player.keyboard)
            player.hash_actions(state)

    def _add(self, number: int, *, keyboard: bool, wants_pad: bool) -> Player:
        player = Player(number, self, keyboard=keyboard, wants_pad=wants_pad)
        self.players = dict(sorted({**self.players, number: player}.items()))
        return player

    def _player_with_pad(self, pad: int) -> Player | None:
        return next((player for player in self.players.values() if player.pad_id == pad), None)

    def _keyboard_is_taken(self) -> bool:
        return any(player.keyboard for player in self.players.values())

    def _give_to_waiting(self, pad: int, name: str) -> bool:
        """Assign a free gamepad: to a player who lost one of this name, else one who lost any, else by number."""
        waiting = [player for player in self.players.values() if player.wants_pad and player.pad_id is None]
        if not waiting or self._player_with_pad(pad):
            return False
        best = min(waiting, key=lambda player: (player.pad_name != name, player.pad_name is None))
        best.take_pad(pad, name, self._state.axis_events(pad))
        return True

    def _join(self, press: events.ButtonChanged) -> Callable[[], object] | None:
        is_keyboard, names = press.pad == events.NO_PAD, self._state.pads
        if (self._keyboard_is_taken() or self.is_typing()) if is_keyboard else press.pad not in names:
            return None
        for listener, controls, limit in self.join_listeners.running():
            if press.control in controls and len(self.players) < limit:
                number = next(number for number in count(1) if number not in self.players)
                player = self._add(number, keyboard=is_keyboard, wants_pad=not is_keyboard)
                if not is_keyboard:
                    player.take_pad(press.pad, names[press.pad], self._state.axis_events(press.pad))
                return partial(listener, player)
        return None
