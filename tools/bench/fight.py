"""Ashvale's horde fight on `low`, played by the autopilot: `GALLIUM_NOOP=1 python -m tools.bench.fight`.

A frame is the autopilot's decision, one step, the draw list, the renderer and the wait for the driver.
"""

import json
import statistics
from dataclasses import replace
from typing import Any

import click

from engine import cResourceMgr
from tools.bench.stopwatch import Stopwatch
from tools.fresh import fresh_engine

_WARM_UP = 240  # frames in which the horde closes in


def start_the_fight(owner: cResourceMgr) -> None:
    """The field at the start of the quest against the horde, with a hero who is fit for the area."""
    owner.start("field")
    field: Any = owner.scene.current
    owner.start(type(field)(replace(field.progress, quest="horde")))


def measure(owner: cResourceMgr, frames: int) -> dict[str, object]:
    start_the_fight(owner)
    owner.run(frames=_WARM_UP)
    stopwatch, mobs = Stopwatch(), []
    for _ in range(frames):
        with stopwatch.lap():
            owner.frame()
        mobs.append(len(owner.mob.columns))
    area: Any = owner.scene.current
    if getattr(area, "name", None) != "field" or area.progress.quest != "horde":
        raise click.ClickException("the fight ended before the last frame; ask for fewer")
    work = {"frames": frames, "mobs": statistics.median(mobs), "kills": area.progress.kills}
    return {"renderer": owner.device.renderer, **work, **stopwatch.figures()}


@click.command()
@click.option("--frames", type=click.IntRange(min=1), default=1200, show_default=True)
def main(frames: int) -> None:
    """Print the times of a frame as JSON."""
    with fresh_engine(game="ashvale", driver="gl", debug=False, quality="low", seed=1, autopilot=True) as owner:
        click.echo(json.dumps(measure(owner, frames)))


if __name__ == "__main__":
    main()
