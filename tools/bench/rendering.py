"""What lights, lamp shadows and a second view add to a frame: `python -m tools.bench.rendering CASE`.

Frames with and without the feature take turns in one process, in blocks, and the figures are medians of CPU time.
"""

import json
import math
import statistics
import time
from collections.abc import Callable

import click
import numpy as np
from pyglm import glm

from engine import DrawList, RenderTarget, Scene, Scenery, View, cResourceMgr
from tools.fresh import fresh_engine

_SIDE = 96  # metres
_BLOCK = 6  # frames, of which the first two are not counted


class Hall(Scene):
    """A floor with pillars and crates, seen from above one corner."""

    feature: Callable[[DrawList], None]

    def enter(self) -> None:
        self.owner.camera.fixed((-_SIDE / 2, 22, -_SIDE / 2), (-8, 0, -8))
        box, pillar = (self.owner.data.model(f"builtin/{name}.glb") for name in ("box", "cylinder"))
        self._props = Scenery()
        self._props.add(box, (0, -1, 0), scales=[(_SIDE, 1, _SIDE)], tints=(0.7, 0.7, 0.7))
        self._props.add(pillar, _grid(16, 0) + np.array((2, 0, 2)), scales=[(1, 4, 1)])
        self._props.add(box, _grid(12, 0), tints=(0.8, 0.6, 0.4))

    def draw(self, draw: DrawList, alpha: float) -> None:
        draw.environment.time_of_day = 22
        draw.scenery(self._props)
        self.feature(draw)


def _grid(count: int, height: float) -> np.ndarray:
    x, z = (np.indices((count, count)).reshape(2, -1) + 0.5) / count * _SIDE - _SIDE / 2
    return np.column_stack([x, np.full_like(x, height), z])


def _compare(owner: cResourceMgr, choose: Callable[[bool], object], rounds: int) -> dict[str, float]:
    seconds: dict[bool, list[float]] = {False: [], True: []}
    for is_on in (False, True) * rounds:
        choose(is_on)
        for number in range(_BLOCK):
            start = time.process_time()
            owner.frame()
            seconds[is_on] += [time.process_time() - start] * (number >= 2)
    without, with_it = (1000 * statistics.median(seconds[is_on]) for is_on in (False, True))
    return {"without_ms": round(without, 3), "with_ms": round(with_it, 3), "added_ms": round(with_it - without, 3)}


def lights(owner: cResourceMgr, rounds: int) -> dict[str, float]:
    """256 point lights of the default radius, against the 8 of them that are nearest the picture's middle."""
    places = _grid(16, 2)
    places = places[np.linalg.norm(places - (-20, 0, -20), axis=1).argsort()]
    colors = np.random.default_rng(1).uniform(0.2, 1, (256, 3))
    owner.start(hall := Hall())

    def choose(is_on: bool) -> None:
        count = 256 if is_on else 8
        hall.feature = lambda draw: draw.light(places[:count], colors[:count])

    return _compare(owner, choose, rounds)


def lamps(owner: cResourceMgr, rounds: int) -> dict[str, float]:
    """16 point lights with shadows and without."""
    owner.start(hall := Hall())
    places = _grid(4, 3) * (0.6, 1, 0.6) - (14, 0, 14)

    def choose(is_on: bool) -> None:
        hall.feature = lambda draw: draw.light(places, radius=12, shadow=is_on)

    return _compare(owner, choose, rounds)


def view(owner: cResourceMgr, rounds: int) -> dict[str, float]:
    """Ashvale's village, with and without a second camera that looks back at the first."""
    owner.start("village")
    owner.step(30)
    target, has_camera = RenderTarget((512, 288)), [False]

    def add_camera(draw: DrawList) -> None:
        if has_camera[0]:
            ahead = draw.view.position + glm.rotateY(glm.vec3(0, 0, 20), math.pi / 8)
            draw.camera(View.look_at(ahead, draw.view.position - glm.vec3(0, 4, 0)), target=target)

    owner.loop.after_draw.subscribe(add_camera)
    return _compare(owner, lambda is_on: has_camera.__setitem__(0, is_on), rounds)


_CASES = {case.__name__: case for case in (lights, lamps, view)}


@click.command()
@click.argument("case", type=click.Choice(list(_CASES)))
@click.option("--quality", type=click.Choice(["low", "medium", "high"]), default="low", show_default=True)
@click.option("--rounds", type=click.IntRange(min=1), default=5, show_default=True)
def main(case: str, quality: str, rounds: int) -> None:
    """Print the CPU times of a frame as JSON."""
    with fresh_engine(game="ashvale", driver="gl", debug=False, quality=quality, size=(640, 360), seed=1) as owner:
        click.echo(json.dumps(_CASES[case](owner, rounds)))


if __name__ == "__main__":
    main()
