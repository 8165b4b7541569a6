"""The system checks of `doctor`. Each runs in a subprocess, since a broken driver may crash or hang."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from typing import NamedTuple

from engine.base.errors import EngineError


class Finding(NamedTuple):
    ok: bool
    text: str
    remedy: str = ""


def display() -> Finding:
    from engine.platform.window import has_display

    if has_display():
        return Finding(True, "a window can be opened")
    remedy = "run in a desktop session, or under xvfb-run" if sys.platform == "linux" else "run in a desktop session"
    return Finding(False, "none, so `play` runs headless and saves a screenshot", remedy)


def opengl() -> Finding:
    from engine.d3d import Device

    with Device("gl") as device:
        text = f"{device.renderer}, {'with' if device.features.compute else 'without'} compute shaders"
        advice = "this draws on the processor; if there is a graphics card, install its driver"
        return Finding(True, text, advice if device.is_software else "")


def soft() -> Finding:
    from engine.d3d import Device

    with Device("soft") as device:
        return Finding(True, device.renderer)


def auto() -> Finding:
    """A window's OpenGL comes from another library than a headless one, so either may work alone."""
    from engine.platform.window import has_display
    from engine.runtime.owner import cResourceMgr

    taken = []
    for headless in (False, True) if has_display() else (True,):
        with (
            tempfile.TemporaryDirectory() as folder,
            cResourceMgr.instance(headless=headless, size=(160, 90), user_dir=folder) as owner,
        ):
            taken.append(f"{owner.device.driver} {'headless' if headless else 'in a window'}")
    return Finding(True, ", ".join(taken))


def audio() -> Finding:
    from engine.platform.audio import AudioError, AudioOut

    if os.environ.get("SDL_AUDIODRIVER") in ("dummy", "disk"):
        return Finding(False, "SDL_AUDIODRIVER sends sound nowhere", "unset that variable")
    try:
        AudioOut().close()
    except AudioError as error:
        remedy = "plug in a sound device" + "; on Linux, install PipeWire or PulseAudio" * (sys.platform == "linux")
        return Finding(False, f"games run silent: {error}", remedy)
    return Finding(True, "a device can be opened")


def pads() -> Finding:
    from engine.platform.pads import list_pads

    known, unknown = list_pads()
    if unknown:
        remedy = "put its layout in the variable SDL_GAMECONTROLLERCONFIG"
        return Finding(False, f"the layout of {', '.join(unknown)} is not known", remedy)
    return Finding(True, ", ".join(known) or "none is plugged in")


def fonts() -> Finding:
    from engine.platform.system_fonts import font_advice, system_face

    samples = {"Korean": ("한", "ko"), "Japanese": ("あ", "ja"), "Chinese": ("们", "zh")}
    if lacking := [language for language, sample in samples.items() if system_face(*sample) is None]:
        text = f"Latin, Greek and Cyrillic are built in, but no font has {' or '.join(lacking)}"
        return Finding(False, text, font_advice(samples[lacking[0]][0]))
    return Finding(True, "Latin, Greek, Cyrillic, Korean, Japanese and Chinese")


def caches() -> Finding:
    from engine.base.files import cache_folder

    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
    except OSError as error:
        text = f"{folder} cannot be written ({error.strerror}), so every start is slow"
        return Finding(False, text, "set EMBERFRAME_CACHE to a folder of your own")
    return Finding(True, f"{len(sizes):,} files, {sum(sizes) / 1e6:.1f} MB, in {folder}; it is safe to delete")


PROBES: dict[str, Callable[[], Finding]] = {
    "Display": display,
    "OpenGL": opengl,
    "Soft driver": soft,
    "Auto takes": auto,
    "Audio": audio,
    "Pads": pads,
    "Fonts": fonts,
    "Caches": caches,
}


def _answer(name: str) -> Finding:
    try:
        return PROBES[name]()
    except EngineError as error:  # its message ends in the remedy
        cause, _, remedy = str(error).partition("; ")
        return Finding(False, cause, remedy)


if __name__ == "__main__":
    print(json.dumps(_answer(sys.argv[1])))
