"""Records a run's input step by step, and replays it while comparing the state hashes."""

from __future__ import annotations

import platform
import sys
from typing import TYPE_CHECKING

from engine.base.errors import ContentError, EngineError, log
from engine.base.limits import RECORDING_BYTES, RECORDING_STEPS
from engine.base.version import __version__
from engine.platform.events import Quit, Resized
from engine.runtime.recording_file import RECORDING_FORMAT, SIGNATURE, Recording, Start, Step, encode_line, user_files

if TYPE_CHECKING:
    from engine.managers.owner import Owner
    from engine.runtime.loop import Loop
    from engine.runtime.settings import Settings

_DIGITS = 6


class ReplayError(EngineError):
    """A replay diverged from its recording at `step`, counted from 1. `managers` are those that differ."""

    def __init__(self, recording: Recording, step: int, managers: list[str]) -> None:
        others = f" (and then {', '.join(managers[1:])})" if managers[1:] else ""
        cause = "the game's rules or assets have changed, or they read the wall clock or an unseeded random generator"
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
        self._steps = 0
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
        self._unfinished = Step([event for event in self._owner.key.event_queue if not isinstance(event, Quit)], "")

    def _start(self) -> Start:
        return Start(
            format=SIGNATURE,
            version=RECORDING_FORMAT.version,
            engine=__version__,
            game=self._settings.game.name,
            scene=self._owner.scene.latest_name or "",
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
        if self._file.closed:
            return
        data = encode_line(line)
        self._steps += isinstance(line, Step)
        for amount, limit in (self._steps, RECORDING_STEPS), (self._file.tell() + len(data), RECORDING_BYTES):
            if amount > limit.most:  # a longer file could not be replayed at all
                log.warning("%s: the recording ends here, since it would hold %s", self._settings.record, limit.passed)
                self._file.close()
                return
        try:
            self._file.write(data)
        except OSError as error:
            log.warning("%s: the recording stops here: %s", self._settings.record, error.strerror)
            self._file.close()


class Replayer:
    """Replaces all other input, and ends the game after the last step.

    Hashes are compared only on the engine version and the system that recorded them, since neither the simulation
    nor the C library's rounding is the same elsewhere.
    """

    def __init__(self, recording: Recording, game: str, owner: Owner, loop: Loop) -> None:
        if recording.start.game != game:
            raise ContentError(recording.path, f"is a recording of {recording.start.game!r}; play it with that game")
        self._recording, self._owner, self._loop = recording, owner, loop
        self._played = 0
        made, running = (recording.start.engine, recording.start.system or _system()), (__version__, _system())
        self._compares = made == running
        if not self._compares:
            notice = "%s: recorded with Emberframe %s on %s, and this is %s on %s, so the run may differ"
            log.warning(notice, recording.path, *made, *running)
        # A high-DPI screen or a window manager may give another size, on which the recorded clicks would miss.
        loop.deliver([Resized(recording.start.size)])
        loop.event_filters.append(lambda event: self._ended or isinstance(event, Quit))
        loop.before_step.subscribe(self._feed)
        loop.after_step.subscribe(self._advance)

    @property
    def _ended(self) -> bool:
        return self._played == len(self._recording.steps)

    def _feed(self) -> None:
        if not self._ended:
            self._owner.key.event_queue.clear()  # what the game itself injects is in the recording already
            self._loop.deliver(self._recording.steps[self._played].events)

    def _advance(self) -> None:
        if not self._ended:
            self._played += 1
            if self._compares:
                self._compare(self._recording.steps[self._played - 1])
        self._loop.stopping |= self._ended

    def _compare(self, step: Step) -> None:
        recorded = zip(self._recording.start.managers, step.hashes.split(), strict=False)  # a crash leaves no hashes
        hashes = self._loop.hashes()
        if differing := [name for name, digits in recorded if not hashes.get(name, "").startswith(digits)]:
            raise ReplayError(self._recording, self._played, differing)


def _system() -> str:
    return f"{sys.platform} {platform.machine().lower()}"
