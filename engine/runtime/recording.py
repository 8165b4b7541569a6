"""Writes a run down step by step, and plays one back while checking that it takes the same course."""

from __future__ import annotations

import platform
import sys
from typing import TYPE_CHECKING

from engine.base.errors import ContentError, EngineError, log
from engine.base.version import __version__
from engine.platform.events import Quit, Resized
from engine.runtime.recording_file import RECORDING_FORMAT, SIGNATURE, Recording, Start, Step, encode_line, user_files

if TYPE_CHECKING:
    from engine.managers.owner import Owner
    from engine.runtime.loop import Loop
    from engine.runtime.settings import Settings

_DIGITS = 6


class ReplayError(EngineError):
    """A replay left the course of its recording at `step`, counted from 1. `managers` are those that differ."""

    def __init__(self, recording: Recording, step: int, managers: list[str]) -> None:
        others = f" (and then {', '.join(managers[1:])})" if managers[1:] else ""
        cause = "the game's rules or assets have changed, or they read the wall clock or an unseeded random generator"
        if recording.start.engine != __version__:
            cause = f"it was made with Emberframe {recording.start.engine}, so play it with that or record it again"
        elif (system := recording.start.system) and system != _system():
            cause = f"it was made on {system}, where sines may round differently, so play it on such a system"
        super().__init__(
            f"{recording.path}: step {step}: the {managers[0]} manager differs from the recording{others}; {cause}"
        )
        self.step = step
        self.managers = managers


class Recorder:
    """Input is written before its step runs and the hashes after, so that a step that crashes is on record too."""

    def __init__(self, settings: Settings, owner: Owner, loop: Loop) -> None:
        assert settings.record is not None
        self._settings, self._owner, self._loop = settings, owner, loop
        self._user_files = user_files(settings.user_dir)
        self._size = loop.size
        self._unfinished: Step | None = None
        try:
            settings.record.parent.mkdir(parents=True, exist_ok=True)
            self._file = settings.record.open("wb", buffering=0)
        except OSError as error:
            raise ContentError(settings.record, f"cannot be written: {error.strerror}; choose another file") from None
        loop.before_step.subscribe(self._begin_step)
        loop.after_step.subscribe(self._end_step)

    def close(self) -> None:
        if self._unfinished:
            self._write(self._unfinished)
        self._file.close()

    def _begin_step(self) -> None:
        if not self._file.closed and not self._file.tell():
            self._write(self._start())
        self._unfinished = Step([event for event in self._owner.key._queue if not isinstance(event, Quit)], "")

    def _start(self) -> Start:
        return Start(
            format=SIGNATURE,
            version=RECORDING_FORMAT.version,
            engine=__version__,
            game=self._settings.game.name,
            scene=self._owner.scene._latest_name or "",
            seed=self._settings.seed,
            size=self._size,
            managers=list(self._loop.hashes()),
            user_files=self._user_files,
            system=_system(),
        )

    def _end_step(self) -> None:
        if self._unfinished:
            hashes = " ".join(digest[:_DIGITS] for digest in self._loop.hashes().values())
            self._write(Step(self._unfinished.events, hashes))
        self._unfinished = None

    def _write(self, line: Start | Step) -> None:
        try:
            if not self._file.closed:
                self._file.write(encode_line(line))
        except OSError as error:
            log.warning("%s: the recording stops here: %s", self._settings.record, error.strerror)
            self._file.close()


class Replayer:
    """Stands in for all other input, and ends the game after the last step."""

    def __init__(self, recording: Recording, game: str, owner: Owner, loop: Loop) -> None:
        if recording.start.game != game:
            raise ContentError(recording.path, f"is a recording of {recording.start.game!r}; play it with that game")
        self._recording, self._owner, self._loop = recording, owner, loop
        self._played = 0
        # A high-DPI screen or a window manager may give another size, on which the recorded clicks would miss.
        loop.deliver([Resized(recording.start.size)])
        loop.event_filters.append(lambda event: self._ended or isinstance(event, Quit))
        loop.before_step.subscribe(self._feed)
        loop.after_step.subscribe(self._check)

    @property
    def _ended(self) -> bool:
        return self._played == len(self._recording.steps)

    def _feed(self) -> None:
        if not self._ended:
            self._owner.key._queue.clear()  # what the game itself injects is in the recording already
            self._loop.deliver(self._recording.steps[self._played].events)

    def _check(self) -> None:
        if not self._ended:
            recorded = zip(self._recording.start.managers, self._recording.steps[self._played].hashes.split())  # noqa: B905
            self._played += 1
            hashes = self._loop.hashes()
            if differing := [name for name, digits in recorded if not hashes.get(name, "").startswith(digits)]:
                raise ReplayError(self._recording, self._played, differing)
        self._loop.stopping |= self._ended


def _system() -> str:
    return f"{sys.platform} {platform.machine().lower()}"
