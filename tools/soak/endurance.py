"""Has the autopilot play a game to its end, again and again in one instance, and sees what the process holds."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

from engine import cResourceMgr
from tools.bench.process import holdings

MOST_GROWTH = 0.05


@dataclass(frozen=True)
class Round:
    steps: int
    scenes: frozenset[str]
    held: dict[str, float]
    """Back in the first scene, after the round."""


def play_rounds(owner: cResourceMgr, draw_every: int) -> Iterator[Round]:
    autopilot = owner._settings.game.autopilot
    assert autopilot is not None
    owner.start()
    while True:
        steps, scenes = 0, set[str]()
        for _ in autopilot(owner):
            advance(owner, draw=steps % draw_every == 0)
            steps += 1
            scenes.update(owner.scene.names)
        owner.start()
        advance(owner, draw=True)
        held = holdings()
        held["device objects"] = len(owner.device.live_objects())
        held["Python objects"] = sys.getallocatedblocks()  # the collector's list would leave out numbers and strings
        yield Round(steps, frozenset(scenes), held)


def advance(owner: cResourceMgr, *, draw: bool) -> None:
    if draw:
        owner.frame()
    else:
        owner.step()


def growth(rounds: list[Round]) -> dict[str, float]:
    """How far the most that any round left lies above what the first one did, as a share of that."""
    return {name: max(each.held[name] for each in rounds) / first - 1 for name, first in rounds[0].held.items()}
