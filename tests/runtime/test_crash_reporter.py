"""Each way for a packed game to fail gives its player a message. tests/test_install.py sees it in a real pack."""

import subprocess
import sys
from pathlib import Path

import pytest

from engine.runtime import crash_reporter
from engine.runtime.crash_reporter import Report
from tests.outside import close_message_box, program, virtual_display
from tests.processes import ROOT, wait_for

GAME = """
import os, sys
from engine.base.errors import EngineError
from engine.runtime.crash_reporter import CrashReporter

with CrashReporter() as reporter:
    reporter.start([sys.executable, "-c", sys.argv[1]])
    exec(sys.argv[2])
"""
SERVE = "from engine.runtime.crash_reporter import serve; serve('My Game')"
INTO_A_FILE = f"""
import os, pathlib
from engine.platform import message_box
shown = []
message_box.show_error = lambda title, text: shown.append(text)
{SERVE}
pathlib.Path(os.environ["TMPDIR"], "draft").write_text("".join(shown), "utf-8")
pathlib.Path(os.environ["TMPDIR"], "draft").rename(pathlib.Path(os.environ["TMPDIR"], "shown"))
"""


@pytest.fixture
def fail(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return lambda code, reporter: subprocess.run([sys.executable, "-c", GAME, reporter, code], cwd=ROOT).returncode


@pytest.fixture
def shown(fail, tmp_path):
    def run(code):
        fail(code, INTO_A_FILE)
        wait_for((tmp_path / "shown").exists)
        return (tmp_path / "shown").read_text("utf-8")

    return run


@pytest.mark.parametrize(
    ("code", "summary"),
    [
        ("import lost_module", "ModuleNotFoundError: No module named 'lost_module'"),
        ("reporter.report(EngineError('마을.tmj: is damaged'))", "\n마을.tmj: is damaged\n"),
        ("sys.exit('needs a gamepad')", "\nneeds a gamepad\n"),
        (
            "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); os.abort()",
            "Fatal Python error: Aborted",
        ),
    ],
)
def test_a_failure_is_shown_and_logged(shown, code, summary):
    text = shown(code)
    assert text.startswith("My Game has stopped")
    assert summary in text
    log = Path(text.splitlines()[-1]).read_text("utf-8")
    assert "game: My Game" in log
    assert summary.strip() in log


@pytest.mark.parametrize("code", ["pass", "sys.exit(143)", "raise KeyboardInterrupt", "os._exit(0)"])
def test_an_ordinary_end_is_not(shown, code):
    assert shown(code) == ""


def test_the_engine_s_own_log_is_named_and_no_second_one_is_written(shown, tmp_path):
    text = shown("error = KeyError('hero'); error.add_note('A crash log was written to its.log'); raise error")
    assert text.endswith("KeyError: 'hero'\n\nThe details are in\nits.log")
    assert not list(tmp_path.glob("*.log"))


def test_a_native_exception_that_the_game_outlived_is_no_crash():
    assert crash_reporter.parse(b"Windows fatal exception: code 0x8001010d\n\0null") is None


def test_a_long_message_fits_the_screen():
    text = crash_reporter.message("My Game", Report("a line\n" * 500 + "x" * 10**6, "", "its.log"))
    assert len(text.splitlines()) < 20


def test_the_game_runs_on_without_a_reporter(tmp_path):
    with crash_reporter.CrashReporter() as reporter:
        reporter.start([str(tmp_path / "gone")])
        went_on = True
    assert went_on


@pytest.mark.slow
@pytest.mark.parametrize("broken", [False, True], ids=["with SDL", "without pygame"])
def test_the_box_is_on_the_screen_until_it_is_closed(fail, monkeypatch, broken):
    if broken:
        program("xmessage")
    with virtual_display() as display:
        monkeypatch.setenv("DISPLAY", display)
        monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
        assert fail("1 / 0", "import sys; sys.modules['pygame'] = None; " * broken + SERVE) == 1
        close_message_box(display)
