"""A native message box, for a program that has no console."""

import ctypes
import os
import subprocess
import sys
import textwrap
from contextlib import suppress

_ERROR_ICON = 0x10  # in both SDL and Windows
_FOREGROUND = 0x10000
_COLUMNS = 90  # X11's boxes do not wrap
_APPLESCRIPT = "on run argv\ndisplay alert (item 1 of argv) message (item 2 of argv) as critical\nend run"


def show_error(title: str, text: str) -> None:
    """Wait until the box is closed. Where there is no display, nothing happens."""
    title, text = (part.replace("\0", " ").encode(errors="replace").decode() for part in (title, text))
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, title, _ERROR_ICON | _FOREGROUND)
        return
    if sys.platform != "darwin":
        text = "\n".join(textwrap.fill(line, _COLUMNS, break_on_hyphens=False) for line in text.splitlines())
    if not _show_with_sdl(title, text):
        _show_with_a_program(title, text)


def _show_with_sdl(title: str, text: str) -> bool:
    try:
        from engine.platform.sdl import library

        return not library().SDL_ShowSimpleMessageBox(_ERROR_ICON, title.encode(), text.encode(), None)
    except Exception:  # a broken pygame may be the very error to show
        return False


def _show_with_a_program(title: str, text: str) -> None:
    commands = [
        ["osascript", "-e", _APPLESCRIPT, "--", title, text],
        ["zenity", "--error", "--no-markup", f"--title={title}", f"--text={text}"],
        ["kdialog", f"--title={title}", f"--error={text}"],
        ["xmessage", "-center", "-default", "okay", "-title", title, text],
    ]
    # A packed game puts its own libraries first, and the system's programs must not load those.
    environment = os.environ | {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
    for command in commands:
        with suppress(OSError):
            subprocess.run(command, env=environment)
            return
