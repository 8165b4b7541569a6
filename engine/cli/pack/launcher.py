"""The main script of a packed game. With no Python to start, the game starts itself for each of its workers."""

import os
import sys
import traceback
from pathlib import Path

from engine.base import packed
from engine.content.assimp import worker
from engine.runtime import compile_process, crash_reporter

_GAME = str(packed.FOLDER / packed.GAME_FILE)


def launch(arguments: list[str]) -> int:
    match arguments:
        case [crash_reporter.FLAG]:
            crash_reporter.serve(packed.game_name())
        case [worker.FLAG, *rest]:
            worker.main(*rest)
        case [compile_process.SERVE_FLAG]:
            compile_process.serve()
        case [packed.FILL_CACHE_FLAG]:
            from engine.runtime.game import load_game
            from engine.runtime.precompile import fill_cache

            fill_cache(load_game(_GAME))
        case _:
            return play(arguments)
    return 0


def play(arguments: list[str]) -> int:
    """No library is imported before the crash reporter runs, since any import may be what fails."""
    with crash_reporter.CrashReporter() as reporter:
        if "--headless" not in arguments:
            reporter.start([sys.executable, crash_reporter.FLAG])
        from engine.cli import run_command

        return run_command(["play", _GAME, *arguments], on_error=reporter.report)


if __name__ == "__main__":
    if sys.stdout is None or sys.stderr is None:  # as on Windows, with no console
        nowhere = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115 - for the life of the process
        sys.stdout, sys.stderr = sys.stdout or nowhere, sys.stderr or nowhere
    try:
        sys.exit(launch(sys.argv[1:]))
    except Exception:  # PyInstaller would show a second message box
        traceback.print_exc()
        sys.exit(1)
