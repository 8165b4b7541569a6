"""Follows a page of the manual as a reader would: saving its files, typing its commands and looking at the window.

A block whose first line is ```python file=game.py is saved under that name, and one with append=game.py is added to it.
One that begins ```diff edit=game.py changes that file.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ImageGrab

from tests.outside import xdotool
from tests.processes import PATIENCE, wait_for

OPENS_A_WINDOW = re.compile(r"(emberframe (play|view|shader watch)|python \w+\.py)(?!.*--headless)")


class Block(NamedTuple):
    language: str
    options: dict
    text: str


def blocks(page):
    found = re.findall(r"^```(\w*)(.*)\n((?s:.*?))^```", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [Block(language, dict(re.findall(r"(\w+)=(\S+)", rest)), text) for language, rest, text in found]


def python_blocks(page):
    return [block.text for block in blocks(page) if block.language == "python"]


class Window:
    """A program that shows a window until it is told to stop, which it must then do quietly."""

    def __init__(self, command, folder, environment):
        self.command, self.folder, self.environment = command, folder, environment

    def __enter__(self):
        self._output = tempfile.TemporaryFile("w+", encoding="utf-8")
        streams = {"stdout": self._output, "stderr": subprocess.STDOUT}
        self._process = subprocess.Popen(self.command, cwd=self.folder, env=self.environment, **streams)
        return self

    def __exit__(self, kind, *_):
        self._process.terminate()
        status = self._process.wait(PATIENCE)
        with self._output:
            said = self._said()
        if kind is None:
            assert status == 128 + signal.SIGTERM, f"{self.command} ended with {status}: {said}"
            assert "Traceback" not in said

    def picture(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.environment["DISPLAY"]))

    def wait_for(self, looks_right):
        def look():
            assert self._process.poll() is None, f"{self.command} ended: {self._said()}"
            return [picture] if looks_right(picture := self.picture()) else []

        return wait_for(look, lambda: f"{self.command} said {self._said()}", pause=0.2)[0]

    def xdotool(self, *arguments):
        xdotool(*arguments, display=self.environment["DISPLAY"])

    def _said(self):
        self._output.seek(0)
        return self._output.read()


def edited(source, diff):
    """Apply a diff with no line numbers. Its parts lie between lines that begin with @@, and each fits in one place."""
    for part in re.split(r"^@@.*\n", diff, flags=re.MULTILINE):
        lines = part.splitlines()
        before, after = ("".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "+-")
        assert source.count(before) == 1, f"this is not in the file exactly once:\n{before}"
        source = source.replace(before, after)
    return source


def save(block, folder):
    """Write, extend or edit the file that a block names, and return whether it names one."""
    changes = {"file": lambda _: block.text, "append": lambda old: f"{old}\n{block.text}"}
    changes["edit"] = lambda old: edited(old, block.text)
    for option in changes.keys() & block.options.keys():
        (file := folder / block.options[option]).parent.mkdir(parents=True, exist_ok=True)
        old = "" if option == "file" else file.read_text(encoding="utf-8")
        file.write_text(changes[option](old), encoding="utf-8")
        return True
    return False


def follow(steps, folder, display, programs=None, on_window=lambda window: None):
    """Go through blocks, starting in `folder`. Commands come from `programs`, or else from this environment."""
    folder.mkdir(exist_ok=True)
    path = f"{programs or Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "DISPLAY": display}
    for block in steps:
        save(block, folder)
        for line in block.text.splitlines() if block.language == "console" else ():
            name, *arguments = shlex.split(line, comments=True)
            if name == "cd":
                folder /= arguments[0]
                continue
            command = [shutil.which(name, path=path), *arguments]
            if line.startswith("emberframe play") and "--seed" not in line:
                command += ["--seed", "0"]  # so that the window shows the same each time
            if OPENS_A_WINDOW.match(line):
                with Window(command, folder, environment) as window:
                    window.wait_for(lambda picture: len(np.unique(picture[::4, ::4])) > 50)
                    on_window(window)
            else:
                done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
                assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
