"""The hero, who runs, rolls, swings a sword and gets hurt."""

import math
from collections import deque

from pyglm import glm

from engine import DrawList, HitVolume, Owner
from game.tables import Swing

MOST_HEALTH = 100.0
_RUN_SPEED = 6.0
_ROLL_SPEED = 9.5
_MEMORY = 0.25  # seconds for which a press waits for the hero to be ready
_AIM_REACH = 3.5  # a swing from a standstill turns to the nearest foe within this
_BLOW_TIME = 0.1


class Hero:
    def __init__(self, owner: Owner, position: glm.vec2) -> None:
        self._owner = owner
        self._swings = owner.data.table("swings", Swing)
        self.health = MOST_HEALTH
        self.figure = figure = owner.character.spawn("models/hero.glb", position)
        figure.define("run", events={1: "footfall", 16: "footfall"})
        figure.define("roll", then="idle", fade=0.05)
        figure.define("hit", then="idle", fade=0.05)
        figure.define("death", loop=False)
        figure.play("idle")
        figure.on("footfall", lambda: owner.sound.play("step", volume=0.6))
        figure.on("whoosh", lambda: owner.sound.play("swing", priority=1))
        figure.on("blow", self._strike)
        self._wish: str | None = None
        self._wish_age = 0.0
        self._swing: Swing | None = None
        self._blow: HitVolume | None = None
        self._trail: deque[tuple[glm.vec3, glm.vec3]] = deque(maxlen=7)

    @property
    def alive(self) -> bool:
        return self.health > 0

    def step(self, dt: float) -> None:
        # Presses count during hit-stop too, which is just when a player asks for the next blow.
        for action in ("attack", "roll"):
            if self._owner.key.pressed(action):
                self._wish, self._wish_age = action, 0.0
        if not dt:
            return
        self._wish_age += dt
        if self._swing and self.figure.state != self._swing.id:
            self._swing = self._blow = None
        if self.alive:
            self._act(self._owner.camera.relative(*self._owner.key.vector("move")))
            self._cut()
        self._follow_blade()

    def hurt(self, damage: float, source: glm.vec3) -> None:
        if self.figure.state == "roll" or not self.alive:
            return
        owner, figure = self._owner, self.figure
        self.health = max(self.health - damage, 0.0)
        figure.flash()
        owner.camera.shake(min(0.04 + damage * 0.012, 0.3))
        owner.text.popup(f"-{damage:.0f}", figure.position + glm.vec3(0, 2.1, 0), color=(1, 0.35, 0.3))
        owner.sound.play("hurt" if self.alive else "hero_death", priority=2)
        if not self.alive:
            figure.play("death")
        elif damage >= 10:  # lesser wounds do not interrupt, or a crowd could hold the hero helpless
            away = glm.vec2(figure.position.x - source.x, figure.position.z - source.z)
            figure.knock_back(away * (9 / max(glm.length(away), 0.01)))
            figure.play("hit", restart=True)

    def heal(self, amount: float) -> None:
        if self.alive:
            self.health = min(self.health + amount, MOST_HEALTH)

    def draw(self, draw: DrawList) -> None:
        if self._trail:
            hilts, tips = zip(*self._trail, strict=True)
            draw.trail(hilts, tips, (1, 0.9, 0.7, 0.8), glow=1.5)

    def state(self) -> object:
        return self.health, self._wish, self._wish_age, self._swing, self._blow is not None

    def _act(self, heading: glm.vec2) -> None:
        figure, swing = self.figure, self._swing
        frame = figure.state_time * 60
        ready = frame >= swing.follow_frame if swing else figure.state not in ("roll", "hit")
        if ready and self._wish and self._wish_age <= _MEMORY:
            figure.face(heading, at_once=True)
            if self._wish == "roll":
                self._roll()
            else:
                self._attack(aim=not any(heading))
            self._wish = None
        elif figure.state == "roll":
            figure.move(figure.forward * _ROLL_SPEED)
        elif swing:
            figure.move(figure.forward * (swing.lunge if frame < swing.blow_frame else 0))
        elif ready:
            figure.move(heading * _RUN_SPEED)
            figure.play("run" if any(heading) else "idle")

    def _roll(self) -> None:
        self._swing = self._blow = None
        self.figure.play("roll", restart=True)
        self._owner.sound.play("roll")

    def _attack(self, aim: bool) -> None:
        figure, mob, swings = self.figure, self._owner.mob, self._swings.value
        following = self._swing.next if self._swing else None
        self._swing = swing = swings[following] if following else next(iter(swings))
        self._blow = None
        if aim and len(near := mob.within(figure.position, _AIM_REACH)):
            figure.face(mob.get(near[0]).position - figure.position, at_once=True)
        # Defined at each use, so that an edit to the table shows in the very next swing.
        events = {max(swing.blow_frame - 6, 0): "whoosh", swing.blow_frame: "blow"}
        figure.define(swing.id, swing.clip, then="idle", fade=0.05, events=events)
        figure.play(swing.id, restart=True)

    def _strike(self) -> None:
        if self._swing:
            self._blow = self.figure.strike(self._swing.reach, math.radians(self._swing.arc), _BLOW_TIME)

    def _cut(self) -> None:
        owner, swing, blow = self._owner, self._swing, self._blow
        if not (swing and blow and blow.active):
            return
        touched = owner.mob.within(blow.center, blow.reach, direction=blow.direction, arc=blow.arc)
        struck = touched[blow.fresh(touched)]
        if len(struck):
            owner.mob.damage(struck, swing.damage, source=blow.center, knock_back=swing.knock_back)
            owner.time.hit_stop(0.03 + swing.damage * 0.002)
            owner.camera.shake(swing.damage * 0.005, 0.2)
            owner.sound.play("hit", priority=1)

    def _follow_blade(self) -> None:
        if self._swing and abs(self.figure.state_time * 60 - self._swing.blow_frame - 2) <= 6:
            hilt, tip = (glm.vec3(self.figure.socket(joint)[3]) for joint in ("blade_base", "blade_tip"))
            self._trail.append((hilt, tip))
        elif self._trail:
            self._trail.popleft()
