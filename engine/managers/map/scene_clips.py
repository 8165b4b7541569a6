"""Plays a level's clips. Each door or lift has its own, so any number play at once."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from engine.base.arrays import Ints
from engine.content.model import Model
from engine.world.animation import Rig

if TYPE_CHECKING:
    from engine.world.hierarchy import Hierarchy


class _Playback(Struct):
    time: float = 0.0
    speed: float = 0.0
    loop: bool = False


class SceneClips:
    def __init__(self, model: Model) -> None:
        self.playbacks: dict[str, _Playback] = {}
        self.use_model(model)

    def use_model(self, model: Model) -> None:
        self.model = model
        self._parts: dict[str, tuple[Model, Ints]] = {}
        self.playbacks = {name: each for name, each in self.playbacks.items() if name in model.clip_names}

    def play(self, name: str, speed: float, loop: bool) -> None:
        """Resume the clip from its current time."""
        self.model.clip(name)
        playback = self.playbacks.setdefault(name, _Playback())
        playback.speed, playback.loop = speed, loop

    def advance(self, dt: float, rows: Ints, hierarchy: Hierarchy) -> None:
        """`rows` are those of the model's nodes, or -1."""
        for name, playback in self.playbacks.items():
            if not playback.speed:
                continue
            part, nodes = self._part(name)
            duration, time = part.clips[0].duration, playback.time + playback.speed * dt
            playback.time = time % duration if playback.loop and duration else min(max(time, 0), duration)
            if not playback.loop and playback.time != time:
                playback.speed = 0.0
            pose = Rig.of(part).sample(0, playback.time)
            columns = {
                "translation": (hierarchy.positions, pose.translations),
                "rotation": (hierarchy.rotations, pose.rotations),
                "scale": (hierarchy.scales, pose.scales),
            }
            for channel in part.clips[0].channels:
                if (row := rows.item(nodes[channel.node])) >= 0:
                    column, values = columns[channel.path]
                    column[row] = values[channel.node]
                    hierarchy.touch(row)

    def _part(self, name: str) -> tuple[Model, Ints]:
        """A model of only the nodes that a clip moves, so that sampling costs the same in a level of any size."""
        if name not in self._parts:
            clip = self.model.clip(name)
            moving = [channel for channel in clip.channels if channel.path != "weights"]
            numbers = sorted({channel.node for channel in moving})
            nodes = (replace(self.model.nodes[n], parent=-1, mesh=None, skin=None, weights=()) for n in numbers)
            channels = tuple(replace(channel, node=numbers.index(channel.node)) for channel in moving)
            self._parts[name] = Model(tuple(nodes), (), clips=(replace(clip, channels=channels),)), np.array(numbers)
        return self._parts[name]
