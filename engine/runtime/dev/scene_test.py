"""Writes the play so far as a pytest scene test, with its recording."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from engine.base.files import write_output

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr

_MAX_CHARACTERS = 3


def write_test(owner: cResourceMgr, recording: bytes, first_scene: type, working_folder: Path) -> Path:
    """The test asserts what is true now. It goes in `tests`: the game's if it has that, else the working folder's."""
    game = owner.settings.game
    home = next(
        (each for each in list(sys.modules.values()) if getattr(each, "__dict__", {}).get("GAME") is game), None
    )
    main_file = Path((home or sys.modules[first_scene.__module__]).__file__ or "").resolve()
    folder = (main_file.parent if (main_file.parent / "tests").is_dir() else working_folder) / "tests"
    path = next(path for number in count(1) if not (path := folder / f"test_play_{number}.py").exists())
    folder.mkdir(exist_ok=True)
    relative = Path(os.path.relpath(main_file, folder.resolve())).as_posix()
    lines = ["from pathlib import Path"]
    if home:
        arguments = "game=MAIN"
    else:  # a script must start the game under `if __name__ == "__main__":`, or reading it would play
        lines += ["from runpy import run_path", "", "from engine import Game"]
        roots = [str(root.resolve()) for root in owner.settings.asset_roots]
        arguments = f"run_path(str(MAIN))[{first_scene.__name__!r}](), game=Game({game.name!r}, assets={roots})"
    lines += ["", f"MAIN = Path(__file__).parent / {relative!r}", "", "", f"def {path.stem}(replay):"]
    lines += [f"    {line}" for line in (f"run = replay({f'{path.stem}.rec'!r}, {arguments})", *_assertions(owner))]
    write_output(path.with_suffix(".rec"), recording)
    write_output(path, "\n".join([*lines, ""]).encode())
    return path


def _assertions(owner: cResourceMgr) -> Iterator[str]:
    yield f"assert run.scene.names == {owner.scene.names!r}"
    for name, value in vars(owner.scene.current or object).items():
        if not name.startswith("_") and type(value) in (bool, int, str):
            yield f"assert run.current.{name} == {value!r}"
    positions = [[round(part, 2) for part in each.position] for each in owner.character][:_MAX_CHARACTERS]
    if positions:
        yield "positions = [[round(part, 2) for part in each.position] for each in run.character]"
        yield f"assert positions[:{len(positions)}] == {positions}"
