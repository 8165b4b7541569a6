"""Submits mobs to the draw list: one crowd a kind, each mob at its own place in its own clip."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from engine.managers.mob.columns import MobColumns, MobState
from engine.managers.mob.mind import STROLL
from engine.world.crowd import unit

if TYPE_CHECKING:
    from engine.content.model import Model
    from engine.render.draw_list import DrawList

_CLIPS = ("idle", "run", "attack", "hit", "death")
_IDLE, _RUN, _ATTACK, _HIT, _DEATH = range(len(_CLIPS))
_SINKING_TIME = 0.6


def submit(mobs: MobColumns, draw: DrawList, alpha: float, step: float) -> None:
    """`step` is how much game time lies between the two steps that `alpha` blends."""
    share = np.float32(alpha)
    xz = mobs["_last_position"] + (mobs["position"] - mobs["_last_position"]) * share
    height = mobs["_last_height"] + (mobs["height"] - mobs["_last_height"]) * share
    facings = unit(mobs["_last_facing"] + (mobs["facing"] - mobs["_last_facing"]) * share)
    positions = np.array([xz[:, 0], height, xz[:, 1]]).T
    timers = np.maximum(mobs["timer"] - (1 - alpha) * step, 0)

    state = mobs["state"]
    motions = np.select(
        [state == MobState.DIE, state == MobState.HURT, state == MobState.ATTACK, mobs["velocity"].any(axis=1)],
        [_DEATH, _HIT, _ATTACK, _RUN],
        _IDLE,
    )
    left = np.clip((mobs.stat("corpse_time") - timers) / _SINKING_TIME, 0, 1)
    scales = mobs["scale"] * mobs.stat("scale") * np.where(motions == _DEATH, left, 1)
    loop_times = timers * np.where(state == MobState.WANDER, 1.5 * STROLL, 1) + 10 * mobs["quirk"]

    for place, (kind, model) in enumerate(zip(mobs._kinds.rows, mobs._kinds.models, strict=True)):
        rows = np.flatnonzero(mobs["kind"] == place)
        if model is None or not len(rows):
            continue
        clips = _clips(model.value)
        durations = np.array([model.value.clips[clip].duration if clip >= 0 else 0 for clip in clips]) + 1e-6
        # An attack's clip is stretched over the attack, so that the blow shows when it lands.
        rates = np.where(np.arange(len(_CLIPS)) == _ATTACK, durations / max(kind.attack_time, 1e-3), 1)
        motion = motions[rows]
        times = np.where(motion <= _RUN, loop_times[rows] % durations[motion], timers[rows] * rates[motion])
        draw.crowd(
            model,
            positions[rows],
            facings[rows],
            scales=scales[rows],
            clips=np.array(clips)[motion],
            times=times,
            tints=mobs["tint"][rows],
            flashes=mobs["flash"][rows],
        )


def _clips(model: Model) -> list[int]:
    """For each motion, the clip of its name in any letter case, or else the first clip, or -1 for none."""
    names = [name.casefold() for name in model.clip_names]
    return [names.index(name) if name in names else min(len(names) - 1, 0) for name in _CLIPS]
