"""Typed, ranged settings that live in the player's folder and apply at once."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.base.errors import ContentError, EngineError, log, suggest
from engine.base.internal import Internal, internal
from engine.base.lifetime import Scopes, Signal, Subscription
from engine.base.paths import is_file, real_path
from engine.managers.manager import Manager
from engine.managers.option.file import (
    DamagedOptionsError,
    describe_bad_value,
    read_backup,
    read_options,
    write_options,
)
from engine.managers.option.settings import BINDINGS, STANDARD_SETTINGS, OptionValue, Setting

if TYPE_CHECKING:
    from engine.base.state import StateHash

# Dragging a slider changes a value on every step, so saving is debounced.
_STEPS_BEFORE_SAVING = 30


class OptionMgr(Manager):
    """`option["audio.music"] = 0.5` checks the value, tells the subscribers, and soon saves it."""

    path: Path
    save_failed: Internal[bool]
    not_saved: Internal[Signal[[]]]
    changed: Internal[Signal[[str]]]

    def __init__(self, scopes: Scopes, user_dir: Path, overrides: Mapping[str, object] | None = None) -> None:
        super().__init__(scopes)
        self.path = Path(user_dir) / "options.toml"
        self.save_failed = False
        self.not_saved = Signal()
        self.changed = Signal()
        self._overrides = dict(overrides or {})  # from the command line: they win, and are never saved
        self._unsaved: dict[str, OptionValue | None] = {}  # None goes back to the default
        self._steps_unchanged = 0
        self._settings = dict(STANDARD_SETTINGS)
        self._signals: dict[str, Signal[[Any]]] = {}
        self._stored = self._read_at_start()
        self._values = {key: self._resolve(key) for key in self._settings}

    def define(
        self,
        key: str,
        default: OptionValue,
        *,
        between: tuple[float, float] | None = None,
        choices: Collection[OptionValue] | None = None,
    ) -> None:
        """Add an option that has the type of `default`. Defining it again keeps the player's choice if it fits.

        One of the engine's own takes a new default in this way, and keeps its type and the bounds that are not given.
        """
        if key == "version" or not all(key.split(".")):
            raise EngineError(f"an option cannot be called {key!r}; use a name such as 'game.difficulty'")
        if standard := STANDARD_SETTINGS.get(key):
            default = self._validate(key, standard, default)
            between, choices = between or standard.between, choices or standard.choices
        setting = Setting(tuple(default) if isinstance(default, list) else default, between, choices)
        if self._settings.get(key) != setting:
            self._validate(key, setting, default)
            self._settings[key] = setting
            self._refresh(key)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._values))

    def __getitem__(self, key: str) -> Any:
        return self._values[self._check_key(key)]

    def __setitem__(self, key: str, value: object) -> None:
        self._set(key, self._validate(key, self.setting(key), value))

    def setting(self, key: str) -> Setting:
        """The default and the allowed values of an option."""
        return self._settings[self._check_key(key)]

    def reset(self, key: str) -> None:
        """Go back to the default."""
        self._set(self._check_key(key), None)

    def subscribe(self, key: str, listener: Callable[[Any], object]) -> Subscription:
        """Call `listener` with each new value, until the running scene leaves."""
        signal = self._signals.setdefault(self._check_key(key), Signal())
        return self._scoped(signal.subscribe(self._scopes.bind(listener)).release)

    def save(self) -> bool:
        """Write the changes now. If that fails, tell the player, keep them for the next try, and return False."""
        try:
            if self._unsaved:
                write_options(self.path, self._unsaved)
        except OSError as error:
            log.warning("%s: the options were not saved: %s", self.path, error.strerror or error)
        except ContentError as error:
            log.warning("%s; the options were not saved", error)
        else:
            self._unsaved.clear()
        self.save_failed = bool(self._unsaved)
        if self.save_failed:
            self.not_saved.emit()
        return not self.save_failed

    def clear(self) -> None:
        """Save, then forget the game's own options and their subscribers. The engine's stay in force."""
        self.save()
        for key in [key for key in self._settings if key not in STANDARD_SETTINGS and not key.startswith(BINDINGS)]:
            del self._settings[key], self._values[key]
            self._signals.pop(key, None)

    def fixed_update(self, dt: float) -> None:
        self._steps_unchanged += 1
        if self._steps_unchanged == _STEPS_BEFORE_SAVING:
            self.save()

    def hash_state(self, state: StateHash) -> None:
        # The standard options change what is seen and heard, but for the dead zone, which KeyMgr accounts for.
        state.add(sorted(item for item in self._values.items() if item[0] not in STANDARD_SETTINGS))

    @internal
    def reload_files(self, changed: Iterable[Path]) -> None:
        """Apply edits that were made to the file from outside."""
        if real_path(self.path) not in map(real_path, changed):
            return
        try:
            stored = self._read()
        except ContentError as error:
            log.warning("%s; the options stay as they were", error)
            return
        self._stored = {key: value for key, value in (stored | self._unsaved).items() if value is not None}
        for key in list(self._settings):
            self._refresh(key)

    def _read(self) -> dict[str, Any]:
        """A missing file has no backup: deleting it is how a player returns to the defaults."""
        return read_options(self.path) if is_file(self.path) else {}

    def _read_at_start(self) -> dict[str, Any]:
        try:
            return self._read()
        except ContentError as error:
            backup = read_backup(self.path) if isinstance(error, DamagedOptionsError) else None
            log.warning("%s; %s", error, "the defaults are used" if backup is None else "its backup is used")
            return backup or {}

    def _set(self, key: str, value: OptionValue | None) -> None:
        self._scopes.affinity.check()
        self._overrides.pop(key, None)
        if value != self._stored.pop(key, None):
            self._unsaved[key] = value
            self._steps_unchanged = 0
        if value is not None:
            self._stored[key] = value
        self._refresh(key)

    def _refresh(self, key: str) -> None:
        old, self._values[key] = self._values.get(key), self._resolve(key)
        if self._values[key] != old:
            self.changed.emit(key)
            if key in self._signals:
                self._signals[key].emit(self._values[key])

    def _resolve(self, key: str) -> OptionValue:
        setting = self._settings[key]
        if key in self._overrides:
            return self._validate(key, setting, self._overrides[key])
        if key in self._stored:
            try:
                return setting.accept(self._stored[key])
            except ValueError as remedy:
                problem = describe_bad_value(key, self._stored[key], remedy)
                log.warning("%s: %s (using the default, %r)", self.path, problem, setting.default)
        return setting.default

    def _check_key(self, key: str) -> str:
        if key not in self._settings:
            raise EngineError(f"there is no option {key!r}; {suggest(key, self._settings)}")
        return key

    @staticmethod
    def _validate(key: str, setting: Setting, value: object) -> OptionValue:
        try:
            return setting.accept(value)
        except ValueError as remedy:
            raise EngineError(f"the option {describe_bad_value(key, value, remedy)}") from None
