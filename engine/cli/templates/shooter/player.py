"""The player: walking, looking and the gun."""

import math

from pyglm import glm

import engine

SPEED, HEALTH, RELOAD_SECONDS = 5.5, 100.0, 0.17
IN_HAND = engine.Material(layer=1)  # this layer is drawn over the world, so the gun never enters a wall


def bind_controls(owner: engine.Owner) -> None:
    owner.key.bind_vector("move", "wasd", "left_stick")
    owner.key.bind_vector("look", "arrows", "right_stick")
    owner.key.bind("fire", "mouse_left", "right_trigger")
    owner.key.bind("jump", "space", "pad_a")
    owner.key.bind("pause", "escape", "pad_start")
    owner.option.define("input.sensitivity", 1.0, between=(0.2, 3))


class Player:
    def __init__(self, owner: engine.Owner, start: engine.Entity) -> None:
        self._owner = owner
        self.figure = owner.character.spawn(None, start.world_position, start.yaw)
        self.health = HEALTH
        self.recoil = self.pain = self.walked = 0.0
        self._hit_enemy = False
        owner.camera.first_person(self.figure, bob=0.04)
        owner.camera.perspective(math.radians(68))
        owner.key.capture_mouse()

    def step(self, dt: float) -> engine.RayHit | None:
        """Return what a shot hit in this step."""
        key, camera, sound = self._owner.key, self._owner.camera, self._owner.sound
        stick = key.vector("look") * glm.length(key.vector("look")) * glm.vec2(1, -0.7)  # squared, for fine aim
        camera.turn(*(key.mouse_delta * 0.0022 + stick * 0.05) * self._owner.option["input.sensitivity"])
        self.figure.move(camera.relative(*key.vector("move")) * SPEED)
        self.figure.control_jump(key.down("jump"), 7.5)

        before = self.walked
        self.walked += glm.length(self.figure.velocity.xz) * dt * self.figure.grounded
        if self.walked // 2 > before // 2:
            sound.play("step")
        self.recoil, self.pain = max(self.recoil - dt / RELOAD_SECONDS, 0), max(self.pain - 2 * dt, 0)
        if self.recoil or not key.down("fire"):
            return None
        self.recoil = 1.0
        sound.play("shot", pitch=self._owner.time.random("sound").uniform(0.93, 1.07))
        camera.shake(0.015, 0.1)
        key.rumble(0.3, 0.06)
        hit = self._owner.world.raycast(camera.position, camera.forward, 60, ignore=self.figure)
        self._hit_enemy = bool(hit and hit.mob)
        return hit

    def hurt(self, damage: float) -> None:
        if self.pain > 0.3:  # a moment's mercy, or a swarm would kill at once
            return
        self.health, self.pain = self.health - damage, 1.0
        self._owner.sound.play("hurt")
        self._owner.camera.shake(0.08, 0.3)
        self._owner.key.rumble(0.8)

    def draw(self, draw: engine.DrawList) -> None:
        swing, kick = math.sin(self.walked * math.pi / 2), self.recoil**2
        offset = glm.vec3(0.24 + 0.01 * swing, -0.22 + 0.01 * swing**2 + 0.025 * kick, 1 - 0.06 * kick)
        muzzle = glm.rotate(glm.translate(glm.inverse(draw.view.view), offset), -0.06 * kick, glm.vec3(1, 0, 0))
        draw.model(self._owner.data.model("models/gun.glb"), muzzle, material=IN_HAND, shadow=False)
        if self.recoil > 0.7:
            draw.model(self._owner.data.model("models/flash.glb"), muzzle, material=IN_HAND, shadow=False)
            draw.light(muzzle[3].xyz, (1, 0.8, 0.5), radius=7, intensity=0.8)
        draw.camera(draw.view, layers=[1])

        width, height = draw.size
        color = (1, 0.3, 0.2, 1) if self.recoil and self._hit_enemy else (1, 1, 1, 0.8)
        draw.sprites.circle((width / 2, height / 2), height * (0.008 + 0.012 * kick), color, border=height / 300)
        if self.pain:
            draw.sprites.rect((0, 0, width, height), (0.8, 0, 0, 0.25 * self.pain**2))
