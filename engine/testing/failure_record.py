"""What a failed scene test leaves: its recording, its last picture, and the command that opens it in a window."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

from engine.base.files import write_output
from engine.runtime.redraw import second_renderer
from engine.runtime.screenshots import write_png

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from engine.runtime.owner import cResourceMgr
    from engine.runtime.recording import InputLog


def record_failure(owner: cResourceMgr, inputs: InputLog, folder: Path, test: str) -> str:
    """Return the words for the test's report."""
    name = re.sub(r"[^\w-]+", "_", test.rpartition("::")[2])[:80]
    stem = f"{name}-{hashlib.sha256(test.encode()).hexdigest()[:6]}"
    write_output(recording := folder / f"{stem}.rec", inputs.contents())
    picture: object = folder / f"{stem}.last.png"
    try:
        write_png(folder / f"{stem}.last.png", _last_picture(owner))
    except Exception as error:  # the game is in no known state, and its own error matters more
        picture = f"none, since drawing raised {error!r}"
    command = ["pytest", test, "--emberframe-inspect"]
    return (
        f"Recording: {recording}\nPicture: {picture}\n"
        f"To open it in a window, paused after step {inputs.steps}:\n"
        f"    {subprocess.list2cmdline(command) if os.name == 'nt' else shlex.join(command)}"
    )


def _last_picture(owner: cResourceMgr) -> NDArray[np.uint8]:
    if owner.device.driver != "null":
        return owner.screenshot()
    owner.loop.draw()
    with second_renderer(owner, "auto") as (swap_chain, draw):
        draw()
        return swap_chain.read()
