"""Someone who waits to be found, and then follows the hero."""

from pyglm import glm

from engine import Owner
from game.rules.hero import Hero

_SPEED, _NEAR = 5.2, 2.2


class Follower:
    def __init__(self, owner: Owner, hero: Hero, name: str) -> None:
        self._owner, self._hero = owner, hero
        spawn = owner.map.object(name)
        self.figure = owner.character.spawn(f"models/{name}.glb", spawn.position, spawn.yaw, radius=0.25, height=1.2)
        self.figure.body.mass = 0.1  # never in the hero's way
        self.figure.play("talk")
        self.is_found = False

    def follow(self) -> None:
        self.is_found = True
        self._following = self._owner.time.every(0.3, self._catch_up)

    def leave(self, way_out: glm.vec3) -> None:
        self._following.release()
        self.figure.walk_to(way_out, _SPEED, on_arrive=self.figure.release, on_fail=self.figure.release)
        self.figure.play("run")

    def _catch_up(self) -> None:
        figure, behind = self.figure, self.figure.position - self._hero.position
        if glm.length(behind) > _NEAR:
            figure.walk_to(
                self._hero.position + glm.normalize(behind), _SPEED, on_arrive=self._rest, on_fail=self._rest
            )
            figure.play("run")

    def _rest(self) -> None:
        self.figure.play("idle")
