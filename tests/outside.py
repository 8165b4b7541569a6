"""What tests need from the machine. A missing piece skips the test for a user, and fails it in CI."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import pytest
from PIL import ImageGrab

from tests.processes import run, wait_for

HIDDEN_OPENGL = os.environ.get("EMBERFRAME_HIDDEN_OPENGL")
"""Under `tools/dev.py test --without-opengl`, the folder that hides the libraries."""
NEEDS_OPENGL = "needs OpenGL, which this run hides"
NEEDS_PYTHON_3_12 = "assimp-py reads skins from Python 3.12 on"


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def missing_opengl(reason):
    if HIDDEN_OPENGL:
        pytest.skip(NEEDS_OPENGL)
    missing(reason)


def program(name):
    """Return the path of an outside program."""
    return shutil.which(name) or missing(f"{name} is not installed")


def xdotool(*arguments, display=None):
    """Work the keys and the mouse of a virtual display, or else of the one that DISPLAY names."""
    return run(program("xdotool"), *map(str, arguments), DISPLAY=display or os.environ["DISPLAY"])


def close_message_box(display):
    """Wait for a box on an empty screen, close it, and see it go. SDL's takes a click, and xmessage's a key."""

    def box():
        return ImageGrab.grab(xdisplay=display).getbbox()

    def press():
        xdotool("mousemove", (left + right) // 2, bottom - 28, "click", 1, "key", "Return", display=display)
        return not box()

    left, _, right, bottom = wait_for(box, pause=0.2)
    wait_for(press, pause=0.2)


def link(path, target):
    """Windows lets few accounts make a symbolic link."""
    with suppress(OSError):
        path.symlink_to(target, target_is_directory=(path.parent / target).is_dir())
    if not path.is_symlink():
        missing("this account cannot make links")


@contextmanager
def virtual_display(size="1280x720"):
    """Run an Xvfb server on a free display, and yield the value for DISPLAY."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    own = os.environ | ({"LD_LIBRARY_PATH": ""} if HIDDEN_OPENGL else {})  # Xvfb itself is linked to libGL
    with subprocess.Popen(command, env=own, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
