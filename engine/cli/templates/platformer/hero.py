"""How the fox moves. Change a number under `emberframe play . --dev`, save, and feel the difference."""

from pyglm import glm

import engine

RUN_SPEED, JUMP_SPEED, SPRING_SPEED = 7.5, 12, 21
RISING_GRAVITY, FALLING_GRAVITY = 32, 44  # a jump feels snappy when it falls faster than it rises
DUST = engine.Emitter(count=10, life=0.45, spread=3, area=(0.5, 0, 0.5), drag=5, sizes=(0.25, 0.55))


class Hero:
    def __init__(self, owner: engine.Owner, start: glm.vec3) -> None:
        self._owner, self.fall_speed = owner, 0.0
        self.fox = fox = owner.character.spawn("models/fox.glb", start, yaw=3.3, height=1.3)
        fox.body.air_jumps, fox.body.acceleration, fox.body.air_control, fox.body.max_fall_speed = 1, 70, 0.7, 24
        fox.blob_shadow = 1.1
        fox.define("jump", fade=0.06)
        fox.define("flip", then="fall", fade=0)
        fox.define("land", then="idle", fade=0.03)
        fox.play("idle")

    def appear(self, place: glm.vec3) -> None:
        self.fox.teleport(place, yaw=0)
        self.fox.play("idle")
        self.fall_speed = 0
        camera = self._owner.camera
        blend = 0.8 if glm.distance(camera.position, place) < 7 else 0  # from further away it would lose the fox
        camera.follow(self.fox, 8, height=1.7, pitch=0.33, dead_zone=1.8, blend=blend)

    def step(self, dt: float) -> None:
        key, camera, fox = self._owner.key, self._owner.camera, self.fox
        camera.turn(*(key.vector("look") * (2.5, -1.5) * dt + key.mouse_delta * 0.003))
        heading = camera.relative(*key.vector("move"))
        fox.move(heading * RUN_SPEED)
        fox.body.gravity = RISING_GRAVITY if fox.velocity.y > 0 else FALLING_GRAVITY

        if fox.control_jump(key.down("jump"), JUMP_SPEED):
            self.react("flip" if fox.air_jumps_used else "jump", "jump", pitch=1 + fox.air_jumps_used / 3)
        elif fox.grounded and self.fall_speed > 6:
            self.react("land", "land")
            camera.shake(0.006 * max(self.fall_speed - 15, 0), 0.2)
        elif fox.grounded and (any(heading) or fox.state != "land"):
            fox.play("run" if any(heading) else "idle")
        elif not fox.grounded and fox.velocity.y < 0 and fox.state != "flip":
            fox.play("fall")
        self.fall_speed = -fox.velocity.y

    def bounce(self) -> None:
        self.fox.knock_back((0, SPRING_SPEED, 0))
        self.react("flip", "spring")

    def tumble(self) -> None:
        self.fox.knock_back((0, 8, 0))
        self.fox.flash(0.4)
        self.react("flip", "fall")
        self._owner.camera.shake(0.2, 0.3)
        self._owner.key.rumble(0.7, 0.25)

    def cheer(self) -> None:
        self.fox.face((0, -1))
        self.react("cheer", "win")
        self._owner.camera.look_through(self._owner.world.find("goal_camera"), blend=1.5)

    def react(self, state: str, sound: str, pitch: float = 1) -> None:
        self.fox.play(state, restart=True)
        self._owner.sound.play(sound, pitch=pitch)
        self._owner.world.burst(DUST, self.fox.position)
