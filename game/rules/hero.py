"""The hero, who runs, rolls, fights, drinks and gets hurt."""

import math
from collections.abc import Iterable
from typing import get_args

import numpy as np
from pyglm import glm

from engine import Material, Owner, Subscription
from game.controls import is_click, towards_cursor
from game.rules.breakables import Breakables
from game.rules.hits import apply_hit, foes_in_arc
from game.rules.journal import Journal
from game.rules.missiles import HEIGHT, Missiles
from game.rules.vectors import lengths
from game.tables import Move, Weapon

WEAPONS: tuple[Weapon, ...] = get_args(Weapon)
SKILLS = ("spin", "bolt")  # each is an item, a move and an action
_RUN_SPEED, _ROLL_SPEED, _DRINKING_SPEED = 6.0, 9.5, 2.5
_ROLL_COOLDOWN = 0.2  # or one could roll for ever, and never be hurt
_INPUT_BUFFER_TIME = 0.35  # seconds for which a press waits until the hero is ready
_INVULNERABLE_TIME = 0.5  # after a hit, only a stronger one counts, or a crowd would kill at once
_STAGGER_DAMAGE = 12.0
_AIM_REACH, _BOLT_AIM_REACH = 3.8, 18.0
_CURSOR_ARC, _STICK_ARC = 24, 100  # degrees within which a blow finds a foe by itself
_SEEN_THROUGH_FOES = Material(silhouette=(0.3, 0.58, 0.95))
_ON_THE_BACK = (
    glm.translate((-0.24, 0.5, -0.4))
    * glm.rotate(0.5, (0, 0, 1))
    * glm.rotate(math.pi / 2, (1, 0, 0))
    * glm.rotate(math.pi / 2, (0, 0, 1))
)


class Hero:
    def __init__(self, owner: Owner, journal: Journal, breakables: Breakables, position: glm.vec3, yaw: float) -> None:
        self._owner, self._journal, self._breakables = owner, journal, breakables
        journal.progress.wounds = min(journal.progress.wounds, self.most_health - 1)  # he may have fallen in a portal
        self.figure = figure = owner.character.spawn("models/hero.glb", position, yaw)
        figure.material = _SEEN_THROUGH_FOES
        figure.define("run", events={1: "footfall", 16: "footfall"})
        for state in ("roll", "hit", "drink"):
            figure.define(state, then="idle", fade=0.05)
        figure.define("death", loop=False)
        figure.play("idle")
        figure.on("footfall", lambda: owner.sound.play("step", volume=0.6))
        figure.on("whoosh", lambda: self.move and owner.sound.play(self.move.sound, priority=1))
        figure.on("blow", self._strike)

        self.move: Move | None = None
        self.bolts = Missiles(owner.map)
        self.blasts: list[tuple[glm.vec3, float, float]] = []
        """The place, reach and time of the latest blows that struck all round."""
        self.cooldowns = dict.fromkeys((*SKILLS, "roll"), 0.0)
        self.has_acted = False
        """Until the player first does, foes leave him alone."""
        self.is_sheathed = False
        self._uses_cursor = False
        self._aim: glm.vec2 | None = None
        self._to_target = figure.forward
        self._buffered: str | None = None
        self._buffered_age = 0.0
        self._invulnerable_left = self._last_damage = 0.0
        self._held_weapon: Subscription | None = None
        self.wield(journal.progress.weapon)

    @property
    def position(self) -> glm.vec3:
        return self.figure.position

    @property
    def place(self) -> glm.vec2:
        return self.figure.position.xz

    @property
    def most_health(self) -> float:
        return self._journal.rank.health

    @property
    def health(self) -> float:
        return max(self.most_health - self._journal.progress.wounds, 0)

    @property
    def shown_health(self) -> dict[str, int]:
        """In whole points, for every string that tells it. One who lives never has 0."""
        return {"health": math.ceil(self.health), "most": math.ceil(self.most_health)}

    @property
    def alive(self) -> bool:
        return self.figure.state != "death"

    def step(self, dt: float) -> None:
        # Presses count during hit-stop too, which is just when a player asks for the next blow.
        for action in ("attack", *SKILLS, "swap", "potion", "roll"):
            if self._owner.key.pressed(action) and self.can(action):
                self._buffered, self._buffered_age = action, 0.0
                self._take_aim(action)
        self.has_acted = self.has_acted or self._buffered is not None or any(self._owner.key.vector("move"))
        if not dt:
            return
        self._buffered_age += dt
        self._invulnerable_left = max(self._invulnerable_left - dt, 0)
        self.cooldowns = {action: max(left - dt, 0) for action, left in self.cooldowns.items()}
        if self.move and self.figure.state != self.move.id:
            self.move = None
        if self.alive:
            self._act(self._owner.camera.relative(*self._owner.key.vector("move")))
        if len(self.bolts.rows):
            self._fly_bolts(dt)

    def can(self, action: str) -> bool:
        owns = self._journal.owns
        if action in SKILLS:
            return owns(action) > 0 and self.cooldowns[action] == 0
        if action == "potion":
            return owns("potion") > 0 and self.health < self.most_health
        return action != "swap" or all(map(owns, WEAPONS))

    def hurt(self, damage: float, source: Iterable[float]) -> None:
        """`source` is the (x, z) that the blow comes from."""
        owner, figure = self._owner, self.figure
        if figure.state in ("roll", "death", "cheer") or (self._invulnerable_left and damage <= self._last_damage):
            return
        self._invulnerable_left, self._last_damage = _INVULNERABLE_TIME, damage
        wound = max(round(damage * (1 - self._journal.armour)), 1)
        self._journal.progress.wounds += wound
        figure.flash()
        owner.camera.shake(min(0.04 + damage * 0.01, 0.3))
        owner.text.popup(f"-{wound}", figure.position + glm.vec3(0, 2.1, 0), color=(1, 0.35, 0.3))
        owner.sound.play("hurt" if self.health else "hero_death", priority=2)
        if not self.health:
            self.move = None
            figure.play("death")
        elif damage >= _STAGGER_DAMAGE and not (self.move and self.move.heavy):
            away = self.place - glm.vec2(*source)
            figure.knock_back(away * (9 / max(glm.length(away), 0.01)))
            figure.play("hit", restart=True)

    def heal(self, share: float) -> None:
        if self.alive:
            progress = self._journal.progress
            progress.wounds = max(progress.wounds - share * self.most_health, 0)

    def drink(self) -> None:
        self._journal.give("potion", -1)
        self.heal(self._journal.tables.items.value["potion"].heals)
        self.figure.play("drink", restart=True)
        self._owner.sound.play("drink", priority=1)

    def wield(self, weapon: Weapon, *, sheathed: bool = False) -> None:
        """A sheathed weapon hangs on his back until his next blow."""
        if self._held_weapon:
            self._held_weapon.release()
        self._journal.progress.weapon, self.is_sheathed = weapon, sheathed
        model = self._journal.tables.items.value[weapon].model
        joint, offset = ("chest", _ON_THE_BACK) if sheathed else ("grip", None)
        self._held_weapon = self.figure.attach(model, joint, offset) if model else None

    def hashed_state(self) -> object:
        timers = self.cooldowns, self._buffered_age, self._invulnerable_left
        aim = self._uses_cursor, self._aim, self._to_target, self.is_sheathed
        return self.move, self.bolts.rows, self.has_acted, self._buffered, self._last_damage, timers, aim

    def _take_aim(self, action: str) -> None:
        """A click aims at the cursor, and so do the skills of a player who attacks by clicking."""
        if action == "attack":
            self._uses_cursor = is_click(self._owner)
        has_cursor = self._uses_cursor and self._owner.key.last_device == "keyboard"
        self._aim = towards_cursor(self._owner, self.position) if has_cursor else None

    def _act(self, heading: glm.vec2) -> None:
        figure, move = self.figure, self.move
        frame = figure.state_time * 60
        if (
            self._buffered
            and self._buffered_age <= _INPUT_BUFFER_TIME
            and self._is_ready_to(self._buffered)
            and self.can(self._buffered)
        ):
            action, self._buffered = self._buffered, None
            self._begin(action, heading)
        elif figure.state == "roll":
            self.cooldowns["roll"] = _ROLL_COOLDOWN
            figure.move(figure.forward * _ROLL_SPEED)
        elif figure.state == "drink":
            figure.move(heading * _DRINKING_SPEED)
        elif move and (frame < move.follow_frame + 6 or not any(heading)):
            figure.move(figure.forward * (move.lunge if frame < move.blow_frame else 0))
        elif figure.state not in ("hit", "cheer"):
            figure.move(heading * _RUN_SPEED)
            figure.play("run" if any(heading) else "idle")

    def _is_ready_to(self, action: str) -> bool:
        """A roll cuts short anything but another. All else waits for the follow-through."""
        if action == "roll":
            return self.figure.state != "roll" and self.cooldowns["roll"] == 0
        if self.move:
            return self.figure.state_time * 60 >= self.move.follow_frame
        return self.figure.state in ("idle", "run")

    def _begin(self, action: str, heading: glm.vec2) -> None:
        owner, journal = self._owner, self._journal
        items, moves = journal.tables.items.value, journal.tables.moves.value
        if action == "roll":
            self.figure.face(heading, at_once=True)
            self.figure.play("roll", restart=True)
            owner.sound.play("roll")
        elif action == "potion":
            self.drink()
        elif action == "swap":
            self.wield(next(weapon for weapon in WEAPONS if weapon != journal.progress.weapon))
            self.move = None
            self.figure.play("idle")
            owner.sound.play("block", volume=0.4, pitch=1.3)
        elif action in SKILLS:
            self._perform(skill := moves[items[action].move], heading)
            self.cooldowns[action] = skill.cooldown
        else:
            self._perform(moves[(self.move and self.move.next) or items[journal.progress.weapon].move], heading)

    def _perform(self, move: Move, heading: glm.vec2) -> None:
        figure = self.figure
        if self.is_sheathed:
            self.wield(self._journal.progress.weapon)
        self._to_target = self._find_target(_BOLT_AIM_REACH if move.bolt_speed else _AIM_REACH, heading)
        figure.face(self._to_target, at_once=True)
        # Defined at each use, so that an edit to the table shows in the very next swing.
        events = {max(move.blow_frame - 6, 0): "whoosh", move.blow_frame: "blow"}
        figure.define(move.id, move.clip, then="idle", fade=0.05, events=events)
        figure.play(move.id, restart=True)
        self.move = move

    def _find_target(self, reach: float, heading: glm.vec2) -> glm.vec3:
        """The way to the nearest foe at the cursor, on the side that the player leans to, or else on any side."""
        feet, arc = self.position, _CURSOR_ARC if self._aim is not None else _STICK_ARC if any(heading) else 360
        heading = heading if self._aim is None else self._aim
        if len(near := foes_in_arc(self._owner, feet, heading, reach, arc)):
            return self._owner.mob.get(near[0]).position - feet
        if not any(heading) and (things := self._breakables.near(feet, _AIM_REACH)):
            return things[0].entity.position - feet
        return glm.vec3(heading.x, 0, heading.y) if any(heading) else self.figure.forward

    def _strike(self) -> None:
        if (move := self.move) and move.bolt_speed:
            self.bolts.launch(self.position, self._to_target, move.bolt_speed, move.damage)
        elif move:
            self._apply_hit(move, self.position, self.figure.forward.xz)

    def _fly_bolts(self, dt: float) -> None:
        mobs, tables = self._owner.mob.columns, self._journal.tables
        stopped = self.bolts.fly(dt)
        sizes, living = mobs.stat("radius") + 0.4, mobs["health"] > 0
        for row, place in enumerate(self.bolts.rows["position"]):  # he can cast but one or two at a time
            heights = mobs["height"][(lengths(mobs["position"] - place[::2]) < sizes) & living]
            stopped[row] |= np.count_nonzero(np.abs(heights + HEIGHT - place[1]) < HEIGHT) > 0
        for bolt in self.bolts.take(stopped):
            impact = glm.vec3(*(bolt["position"] - bolt["velocity"] * 2 * dt))
            floor = self._owner.map.floor(impact.x, impact.z, below=impact.y)
            impact.y = max(floor, impact.y - 2 * HEIGHT)
            self._apply_hit(tables.moves.value[tables.items.value["bolt"].move], impact, glm.vec2(0, 1))

    def _apply_hit(self, move: Move, feet: glm.vec3, direction: glm.vec2) -> None:
        owner = self._owner
        apply_hit(owner, move, self._journal.power, feet, direction)
        self._breakables.strike(move, feet, direction)
        if move.arc == 360:
            self.blasts = [*self.blasts[-3:], (feet, move.reach, owner.time.now)]
            owner.sound.play("blast", volume=1 if move.bolt_speed else 0.5, priority=1)
