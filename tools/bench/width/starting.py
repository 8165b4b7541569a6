"""New processes."""

import subprocess
import sys
from pathlib import Path

from tools.bench.width.case import Owner, Work, once


def _python(*arguments: str, cwd: Path) -> Work:
    def work() -> None:
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True, cwd=cwd)

    work()  # fills the caches
    return work


@once(1, repeatable=True)
def start_import(owner: Owner, n: int, folder: Path) -> Work:
    return _python("-c", "from engine import Scene, cResourceMgr", cwd=folder)


@once(1, repeatable=True)
def start_first_frame(owner: Owner, n: int, folder: Path) -> Work:
    program = "import engine as e; e.cResourceMgr.instance(headless=True).run(e.Scene(), frames=1)"
    return _python("-c", program, cwd=folder)


@once(1, 101)
def start_scene_tests(owner: Owner, n: int, folder: Path) -> Work:
    test = "def test_{}(play): play(engine.Scene(), steps=1)\n"
    (folder / "test_it.py").write_text("import engine\n" + "".join(map(test.format, range(n))))
    return _python("-m", "pytest", "-q", cwd=folder)
