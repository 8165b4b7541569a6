"""Cache warm-up: on a first launch, a second process compiles shaders and kernels ahead of their use.

`warm_up.json` lists, in the order of their first use, the stock shaders and the kernels that a game usually needs.
It is only a hint: whatever is not in the cache when it is needed is compiled then. `python -m tools.warm_up` writes it.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.base.disk_cache import CacheEntry, source_stamp
from engine.base.lifetime import Scope

if TYPE_CHECKING:
    from engine.d3d import Device

MANIFEST = Path(__file__).with_suffix(".json")

_Translator = Callable[[Any], object] | None


def warm_up(device: Device, preset: str, lifetime: Scope) -> None:
    """Start the process, unless that has been done for this cache. It ends with `lifetime` at the latest."""
    marker = CacheEntry("warm-up", (source_stamp(), device.renderer, preset))
    if (os.cpu_count() or 1) == 1 or marker.read() is not None:
        return
    marker.write(b"")
    if marker.read() is not None:  # or there is no cache to fill
        from engine.runtime.compile_process import CompileProcess

        with suppress(OSError):
            lifetime.adopt(CompileProcess(partial(_work, preset, device.translator)).close)


def jobs(preset: str, translator: _Translator) -> Iterator[Callable[[], object]]:
    from engine.native import compile_ahead
    from engine.render import STOCK_SHADERS
    from engine.render.gpu.shader_library import ShaderKey
    from engine.runtime.compile_process import build_effect

    for entry in json.loads(MANIFEST.read_bytes()):
        if "kernel" in entry:
            yield partial(compile_ahead, entry["kernel"], entry["takes"])
        elif entry["preset"] == preset:
            key = ShaderKey(STOCK_SHADERS / entry["shader"], tuple(entry["defines"].items()))
            yield partial(build_effect, key.compile, translator)


def _work(preset: str, translator: _Translator) -> None:
    for job in jobs(preset, translator):
        with suppress(Exception):  # the game reports a fault, if it ever needs the result
            job()
    sys.exit()
