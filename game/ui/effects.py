"""Trails, bolts, blasts and warnings. They show what the rules did, and change nothing."""

import math
from collections import deque

import numpy as np
from pyglm import glm

from engine import DrawList, Emitter, MapMgr, MobEvents, Owner
from game.rules.foes import Foes
from game.rules.hazards import LINGER_TIME
from game.rules.hero import Hero
from game.rules.tactics import DASH_TIME
from game.rules.vectors import Array, unit, with_heights
from game.ui.canvas import Color

_FIRE = ((1, 0.9, 0.5, 0.9), (1, 0.45, 0.1, 0.7), (0.6, 0.1, 0.05, 0))
_BLAST = Emitter(count=36, life=0.45, velocity=(0, 3, 0), spread=8, drag=3, sizes=(0.7, 0.2), colors=_FIRE, glow=1.6)
_LEVEL_UP = Emitter(
    count=50,
    life=1.2,
    velocity=(0, 2.5, 0),
    spread=1.2,
    area=(1.2, 1, 1.2),
    sizes=(0.18, 0.04),
    colors=((1, 0.95, 0.6), (1, 0.8, 0.3, 0)),
    glow=2.5,
)
_SPARKS = Emitter(
    count=10, life=0.4, spread=6, gravity=12, sizes=(0.14, 0.03), colors=((1, 0.85, 0.4), (1, 0.3, 0.1, 0)), glow=2
)
_WARNING = (1.0, 0.16, 0.08)
_CIRCLE = np.array([(math.sin(turn), math.cos(turn)) for turn in np.linspace(0, math.tau, 41)])
_DASH_MOMENTS = np.linspace(0.1, 1, 14, dtype=np.float32)[:, None, None] * DASH_TIME


class _Tail:
    """The sparks behind a missile: how long ago it was at each, and their sizes."""

    def __init__(self, sparks: int, seconds: float, first_size: float, last_size: float) -> None:
        self.seconds = np.linspace(0, seconds, sparks, dtype=np.float32)
        self.sizes = np.linspace(first_size, last_size, sparks, dtype=np.float32)


_ARROW_TAIL, _BOLT_TAIL = _Tail(4, 0.08, 0.3, 0.14), _Tail(8, 0.12, 0.9, 0.18)
_BOLT_COLORS = np.linspace((1, 0.75, 0.2, 0.8), (1, 0.27, 0.2, 0.8), len(_BOLT_TAIL.sizes), dtype=np.float32)


class Effects:
    def __init__(self, owner: Owner, hero: Hero, foes: Foes) -> None:
        self._owner, self._hero, self._foes = owner, hero, foes
        self._arrow = owner.data.model("models/arrow.glb")
        self._trail: deque[tuple[glm.vec3, glm.vec3]] = deque(maxlen=7)
        owner.mob.on("hurt", self._throw_sparks)

    def celebrate(self) -> None:
        self._owner.world.burst(_LEVEL_UP, self._hero.position)

    def follow_blade(self) -> None:
        """Call on each step, so that the trail is as smooth at any frame rate."""
        move, figure = self._hero.move, self._hero.figure
        if (
            move
            and not move.bolt_speed
            and -6 <= figure.state_time * 60 - move.blow_frame <= (14 if move.cooldown else 7)
        ):
            hilt, tip = (glm.vec3(figure.socket(joint)[3]) for joint in ("blade_base", "blade_tip"))
            self._trail.append((hilt, tip))
        elif self._trail:
            self._trail.popleft()

    def draw(self, draw: DrawList, alpha: float) -> None:
        if self._trail:
            hilts, tips = zip(*self._trail, strict=True)
            draw.trail(hilts, tips, (1, 0.9, 0.7, 0.8), glow=1.5)
        for place, reach, time in self._hero.blasts:
            if 0 <= (age := (draw.time - time) / _BLAST.life) < 1:
                draw.burst(_BLAST, place + glm.vec3(0, 0.4, 0), draw.time - time)
                edge = reach * min(0.4 + 2 * age, 1)
                draw_ring(draw, place + glm.vec3(0, 0.2, 0), edge * 0.6, edge, (1, 0.7, 0.3, 0.7 * (1 - age)))
        self._draw_missiles(draw, (1 - alpha) * self._owner.time.dt)
        self._draw_charges(draw)

    def _throw_sparks(self, wounds: MobEvents) -> None:
        for x, y, z in wounds.positions.tolist():
            self._owner.world.burst(_SPARKS, (x, y + 0.7, z))

    def _draw_missiles(self, draw: DrawList, ago: float) -> None:
        arrows, bolts = self._foes.arrows, self._hero.bolts
        if count := len(arrows.rows):
            places = arrows.places(ago + _ARROW_TAIL.seconds)
            draw.crowd(self._arrow, places[:count], unit(arrows.rows["velocity"][:, ::2]), scales=1.3, shadow=False)
            draw.particles(places, _ARROW_TAIL.sizes.repeat(count), (1, 0.4, 0.2, 0.6), glow=2)
        if count := len(bolts.rows):
            places = bolts.places(ago + _BOLT_TAIL.seconds)
            draw.light(places[:count], (1, 0.55, 0.2), radius=6, intensity=2)
            draw.particles(places, _BOLT_TAIL.sizes.repeat(count), _BOLT_COLORS.repeat(count, 0), glow=2.2)

    def _draw_charges(self, draw: DrawList) -> None:
        """A dotted line shows where each crouching charger will run."""
        mobs = self._owner.mob.columns
        if rows := (mobs["charge"] > DASH_TIME).nonzero()[0].tolist():
            dashes, speeds = [], mobs.stat("charge_speed")
            for row in rows:  # so few are quicker one by one
                (x, z), (right, ahead) = mobs["position"][row].tolist(), mobs["charge_direction"][row].tolist()
                speed = speeds.item(row)
                dashes.append(((x, mobs["height"].item(row) + 0.45, z), (right * speed, 0, ahead * speed)))
            starts, velocities = np.array(dashes, np.float32).swapaxes(0, 1)
            draw.particles((starts + velocities * _DASH_MOMENTS).reshape(-1, 3), 0.4, (*_WARNING, 0.85), glow=1)


def draw_hazards(draw: DrawList, hazards: Array) -> None:
    """Each circle on the arena's level floor fills from its middle, and bursts when it is full."""
    for (x, z), radius, _, warning, left in hazards.tolist():
        place = glm.vec3(x, 0, z)
        if left > 0:
            draw_ring(draw, place, radius - 0.45, radius, (*_WARNING, 1))
            draw_ring(draw, place, 0, radius * (1 - left / warning), (*_WARNING, 0.55))
        else:
            draw_ring(draw, place, 0, radius, (1, 0.8, 0.4, 1 + left / LINGER_TIME))
            draw.burst(_BLAST, place, -left, int(x * 100))


def draw_ring(
    draw: DrawList, middle: glm.vec3, inner: float, outer: float, color: Color, ground: MapMgr | None = None
) -> None:
    """It is level, unless it follows a `ground`. A trail fades along its length, so one each way round is even."""
    rims = np.concatenate([_CIRCLE * inner, _CIRCLE * outer]) + middle.xz.to_list()
    inside, outside = with_heights(rims, (ground.heights(rims) if ground else middle.y) + 0.12).reshape(2, -1, 3)
    draw.trail(inside, outside, color)
    draw.trail(inside[::-1], outside[::-1], color)
