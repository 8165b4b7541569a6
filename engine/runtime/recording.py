"""Records a run's input step by step, and replays it while comparing the state hashes."""

from __future__ import annotations

import platform
import sys
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from engine.base.errors import ContentError, EngineError, log
from engine.base.limits import RECORDING_BYTES, RECORDING_STEPS
from engine.base.version import __version__
from engine.platform.events import Quit, Resized
from engine.runtime.recording_file import RECORDING_FORMAT, SIGNATURE, Recording, Start, Step, encode_line, user_files

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr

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

    def __init__(self, file: BinaryIO, name: object, owner: cResourceMgr) -> None:
        self._file, self._name, self._owner = file, name, owner
        self._user_files = user_files(owner.settings.user_dir)
        self._size = owner.loop.size
        self._unfinished: Step | None = None
        self._is_open = True
        self.steps = 0
        owner.loop.before_step.subscribe(self._begin_step)
        owner.loop.after_step.subscribe(self._end_step)

    @classmethod
    def to_file(cls, path: Path, owner: cResourceMgr) -> Recorder:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            return cls(path.open("wb", buffering=0), path, owner)
        except OSError as error:
            raise ContentError(path, f"cannot be written: {error.strerror}; choose another file") from None

    def close(self) -> None:
        self._write_unfinished()
        self._file.close()

    def _begin_step(self) -> None:
        self._write_unfinished()
        if not self.steps:
            self._write(self._start())
        self._unfinished = Step([event for event in self._owner.key.event_queue if not isinstance(event, Quit)], "")

    def _start(self) -> Start:
        owner = self._owner
        return Start(
            format=SIGNATURE,
            version=RECORDING_FORMAT.version,
            engine=__version__,
            game=owner.settings.game.name,
            scene=owner.scene.latest_name or "",
            seed=owner.settings.seed,
            size=self._size,
            managers=owner.loop.stepped_managers,
            user_files=self._user_files,
            system=_system(),
        )

    def _end_step(self) -> None:
        if self._unfinished:
            self._unfinished = Step(self._unfinished.events, self._hashes())
        self._write_unfinished()

    def _hashes(self) -> str:
        return " ".join(digest[:_DIGITS] for digest in self._owner.loop.hashes().values())

    def _write_unfinished(self) -> None:
        if self._unfinished:
            self.steps += 1
            self._write(self._unfinished)
        self._unfinished = None

    def _write(self, line: Start | Step) -> None:
        if not self._is_open:
            return
        data = encode_line(line)
        for amount, limit in (self.steps, RECORDING_STEPS), (self._file.tell() + len(data), RECORDING_BYTES):
            if amount > limit.most:  # a longer file could not be replayed at all
                log.warning("%s: the recording ends here, since it would hold %s", self._name, limit.passed)
                self._is_open = False
                return
        try:
            self._file.write(data)
        except OSError as error:
            log.warning("%s: the recording stops here: %s", self._name, error.strerror)
            self._is_open = False


class InputLog(Recorder):
    """A recording in memory and with no hashes, which is cheap enough to keep for every test and development run."""

    def __init__(self, owner: cResourceMgr) -> None:
        self._buffer = BytesIO()
        super().__init__(self._buffer, "the input log", owner)
        self.first_scene: type = object

    def contents(self, future: Iterable[Step] = ()) -> bytes:
        """The recording so far, and then `future`."""
        self._write_unfinished()
        return b"".join([self._buffer.getvalue() or encode_line(self._start()), *map(encode_line, future)])

    def _start(self) -> Start:
        self.first_scene = type(next(iter(self._owner.scene.scenes), None))
        return super()._start()

    def _hashes(self) -> str:
        return ""


class Replayer:
    """Replaces all other input, and ends the game after the last step.

    Hashes are compared only on the engine version and the system that recorded them, since neither the simulation
    nor the C library's rounding is the same elsewhere.
    """

    def __init__(self, recording: Recording, owner: cResourceMgr, *, ends_game: bool = True) -> None:
        if recording.start.game != owner.settings.game.name:
            raise ContentError(recording.path, f"is a recording of {recording.start.game!r}; play it with that game")
        loop = owner.loop
        self._recording, self._owner, self._loop, self._ends_game = recording, owner, loop, ends_game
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
    def remaining(self) -> list[Step]:
        return self._recording.steps[self._played :]

    def stop(self) -> None:
        self._played = len(self._recording.steps)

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
            if self._compares and (step := self._recording.steps[self._played - 1]).hashes:
                self._compare(step)
        self._loop.stopping |= self._ended and self._ends_game

    def _compare(self, step: Step) -> None:
        recorded = zip(self._recording.start.managers, step.hashes.split(), strict=False)
        hashes = self._loop.hashes()
        if differing := [name for name, digits in recorded if not hashes.get(name, "").startswith(digits)]:
            raise ReplayError(self._recording, self._played, differing)


def _system() -> str:
    return f"{sys.platform} {platform.machine().lower()}"
