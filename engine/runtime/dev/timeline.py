"""Rewinding: the program starts again, and replays its input up to a step with no drawing and no sound.

A new process is the only way to be sure that nothing is left of the old code or of the later state.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, NoReturn

from engine.base.errors import EngineError, log
from engine.base.files import file_stamp, write_atomically
from engine.base.paths import working_folder
from engine.base.storage import locked
from engine.platform.events import FocusChanged, Quit, Resized
from engine.runtime.dev import overlay
from engine.runtime.recording import InputLog, Replayer
from engine.runtime.recording_file import user_file_names
from engine.runtime.settings import Resume

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr

_PROGRESS_INTERVAL = 0.1  # seconds
_MIRROR_INTERVAL = 60  # steps


class Timeline:
    def __init__(self, owner: cResourceMgr) -> None:
        self._owner, self._loop, self._resume = owner, owner.loop, owner.settings.resume
        self._folder = working_folder()
        self._replayer: Replayer | None = None
        self._mirror: _SaveMirror | None = None
        self._catching_up = self._resume is not None
        if recording := owner.settings.resumed_input:
            self._replayer = Replayer(recording, owner, ends_game=False)
        self.log = InputLog(owner)
        owner.sound.muted = self._catching_up
        self._loop.after_step.subscribe(self._after_step)

    @property
    def step(self) -> int:
        """The number of steps that have run, or the target step while catching up."""
        return self._resume.steps if self._resume and self._catching_up else self.log.steps

    def poll(self) -> None:
        if self._catching_up and self._loop.running:
            self._catch_up()
        if not self._catching_up and self._loop.steps_while_paused is None:
            self.return_control()

    def return_control(self) -> None:
        """Switch to live input, and drop the rest of the recording, which single-stepping would have replayed."""
        if self._replayer is None:
            return
        self._replayer.stop()
        self._replayer = None
        window = self._owner.graphics.window
        # Keys that were down in the recording are not down now.
        self._loop.deliver([FocusChanged(False), FocusChanged(True), *([Resized(window.size)] if window else [])])
        if players_folder := self._owner.settings.players_folder:
            self._mirror = _SaveMirror(self._owner.settings.user_dir, players_folder)

    def restart(self, step: int, *, paused: bool) -> NoReturn:
        """Replace this process with one that replays to `step`."""
        owner, command = self._owner, _command()
        recording = None
        if owner.settings.replay is None:
            with tempfile.NamedTemporaryFile(prefix="emberframe-", suffix=".rec", delete=False) as file:
                file.write(self.log.contents(self._replayer.remaining if self._replayer else ()))
            recording = file.name
        log.info("restarting, to replay %d steps", step)
        for scene in owner.scene.scenes:  # the player has not left the game, so it must not save as if they had
            vars(scene)["exit"] = lambda: None
        try:
            owner.all_free()
        except Exception as error:
            log.warning("while restarting: %s", error)
        os.chdir(self._folder)
        _execute(command, os.environ | Resume(recording, step, paused).environment())

    def close(self) -> None:
        if self._mirror:
            self._mirror.update()

    def _catch_up(self) -> None:
        loop, graphics, goal = self._loop, self._owner.graphics, self.step
        shown_at = perf_counter()
        while self.log.steps < goal:
            if loop.finished or loop.error or loop.steps_while_paused == 0:
                return
            loop.step()
            if graphics.window and perf_counter() - shown_at > _PROGRESS_INTERVAL:
                loop.deliver([event for event in graphics.poll() if isinstance(event, Quit)])
                graphics.draw_list.clear()
                overlay.draw_progress(graphics.draw_list, self.log.steps, goal)
                graphics.render()
                graphics.present()
                shown_at = perf_counter()
        self._finish_catching_up()

    def _after_step(self) -> None:
        if self._catching_up and self.log.steps >= self.step:
            self._finish_catching_up()
        if self._mirror and self.log.steps % _MIRROR_INTERVAL == 0:
            self._mirror.update()

    def _finish_catching_up(self) -> None:
        if self._catching_up and self._resume:
            self._catching_up = self._owner.sound.muted = False
            log.info("replayed %d steps", self.log.steps)
            if self._resume.paused:
                self._loop.steps_while_paused = 0
            else:
                self.return_control()


class _SaveMirror:
    """A replay works on a copy of the saves. What the game writes after it is copied to the player's own folder."""

    def __init__(self, copy: Path, players_folder: Path) -> None:
        self._copy, self._players_folder = copy, players_folder
        self._stamps = self._current_stamps()

    def update(self) -> None:
        stamps = self._current_stamps()
        for name in sorted(stamps.keys() | self._stamps.keys()):
            if stamps.get(name) != self._stamps.get(name):
                try:
                    self._mirror(name, exists=name in stamps)
                except OSError as error:
                    log.warning("%s: cannot be written: %s", self._players_folder / name, error.strerror)
        self._stamps = stamps

    def _mirror(self, name: str, *, exists: bool) -> None:
        path = self._players_folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.parent):
            if exists:
                write_atomically(path, (self._copy / name).read_bytes())
            else:
                path.unlink(missing_ok=True)

    def _current_stamps(self) -> dict[str, object]:
        return {name: file_stamp(self._copy / name) for name in user_file_names(self._copy)}


def _command() -> list[str]:
    """The command that started this program."""
    main = sys.modules["__main__"]
    if "_pytest" in sys.modules or not hasattr(main, "__file__"):
        raise EngineError("a test or an interactive prompt cannot be restarted; run the game as a program")
    is_script = main.__spec__ is None  # which may have changed the working folder since
    arguments = sys.orig_argv[1:]
    return [sys.executable, *(str(main.__file__) if is_script and each == sys.argv[0] else each for each in arguments)]


def _execute(command: list[str], environment: dict[str, str]) -> NoReturn:
    sys.stdout.flush()
    sys.stderr.flush()
    if sys.platform == "win32":  # where exec would end this process first, and the shell would stop waiting
        os._exit(subprocess.call(command, env=environment))
    os.execve(command[0], command, environment)
