"""Writes the list of what a first launch compiles in the background: `python -m tools.warm_up`.

It plays the start of each of Ashvale's scenes on each preset, and notes the stock shaders and kernels as they are used.
"""

import json
from collections.abc import Iterator
from typing import Any

from engine.native import versions_in_use
from engine.render import STOCK_SHADERS
from engine.render.quality import PRESETS
from engine.runtime.game import load_game
from engine.runtime.warm_up import MANIFEST
from tools.fresh import fresh_engine

_FIRST_FRAMES = 3  # the title brings its village in on the last
_STEPS = 360  # of each scene
_DRAW_EVERY = 20  # steps


def needs(scene: str, preset: str, steps: int = _STEPS) -> Iterator[dict[str, Any]]:
    """The game's own process begins with the first picture's kernels, so those come backwards, and the two meet."""
    with fresh_engine(game="ashvale", driver="null", debug=False, quality=preset) as owner:
        owner.start(scene)
        for _ in range(_FIRST_FRAMES):
            owner.frame()
        yield from reversed(_kernels())
        yield from _shaders(owner, preset)
    with fresh_engine(game="ashvale", driver="null", debug=False, quality=preset, autopilot=True) as owner:
        owner.start(scene)
        owner.screenshot()
        for _ in range(steps // _DRAW_EVERY):
            owner.step(_DRAW_EVERY)
            owner.screenshot()
        yield from _kernels()
        yield from _shaders(owner, preset)


def _kernels() -> list[dict[str, Any]]:
    return [{"kernel": name, "takes": takes} for name, takes in versions_in_use()]


def _shaders(owner: Any, preset: str) -> Iterator[dict[str, Any]]:
    for key in owner.graphics.renderer.shaders.keys():  # noqa: SIM118
        if key.path.parent == STOCK_SHADERS:
            yield {"preset": preset, "shader": key.path.name, "defines": dict(key.defines)}


def main() -> None:
    scenes = load_game().scenes
    lines = dict.fromkeys(json.dumps(need) for scene in scenes for preset in PRESETS for need in needs(scene, preset))
    MANIFEST.write_text("[\n" + ",\n".join(lines) + "\n]\n", newline="\n")
    print(f"{MANIFEST}: {len(lines)} entries")


if __name__ == "__main__":
    main()
