"""A car: its handling, its place in the race, the rivals' driving, and its noise and smoke."""

import math
from dataclasses import replace

from pyglm import glm

import engine

ACCELERATION, TOP_SPEED, BOOST, GRIP = 13, 38, 1.35, 1.35
OFF_TRACK, FALLEN = 10, 4  # metres from the line, and under it
WHEELS = [(x, 0.3, z) for x in (-0.92, 0.92) for z in (-1.25, 1.25)]
SMOKE = engine.Emitter(count=2, life=0.7, spread=1.5, sizes=(0.8, 3), colors=((1, 0.95, 0.9, 0.5), (1, 0.9, 0.8, 0)))
FLAME = engine.Material(lighting="unlit", alpha="add")
SPARKS = engine.Emitter(count=24, spread=8, gravity=20, sizes=(0.14, 0.04), colors=((1, 0.7, 0.2),), glow=3)
SCRAPE = replace(SPARKS, count=5, spread=4)


class Car(engine.Entity):
    def __init__(self, owner: engine.Owner, start: engine.Entity, line: engine.Spline, checkpoints: list[float]):
        place = start.to_world((0, 0.1, 0))
        super().__init__(owner.world, "models/car.glb", place, yaw=start.yaw, body="dynamic", mass=900, friction=0.1)
        self._owner, self.line, self._checkpoints = owner, line, checkpoints
        self.paint = self.find("paint")
        self.paint.color = start.extras["color"]
        wheels = owner.world.spawn_many("models/wheel.glb", WHEELS, parent=self)
        self.vehicle = owner.world.vehicle(self, wheels, travel=0.4, stiffness=160, damping=16, grip=GRIP)
        self.progress = line.nearest(self, around=0, reach=80)  # metres since the start, through all the laps
        self.lane = self.aside = -self.to_local(line.point(self.progress)).x  # metres to the right of the line
        self.pace = 1.0  # its top speed, as a share of TOP_SPEED
        self.laps: list[float] = []
        self.boost = self.stuck = self.flight = 0.0  # seconds
        self.driver: tuple[engine.KeyMgr | engine.Player, engine.Camera] | None = None
        exhausts = [(x, 0.46, -2.9) for x in (-0.42, 0.42)]
        self._flames = owner.world.spawn_many(
            "cone", exhausts, parent=self, rotation=(-1.57, 0, 0), color="#3cf", material=FLAME, shadow=False
        )
        self._motor = owner.sound.play("motor", at=self, loop=True, occlusion=False)
        self._skid = owner.sound.play("skid", at=self, loop=True, volume=0, occlusion=False)
        self.on_touch(self.touch)

    def drive(self, throttle: float, steer: float, drift: bool = False) -> None:
        power = BOOST if self.boost > 0 else 1
        acceleration, top_speed = ACCELERATION * power**3, TOP_SPEED * self.pace * power
        self.vehicle.drive(throttle, steer, drift=drift, acceleration=acceleration, top_speed=top_speed)
        speed = abs(self.vehicle.speed)
        gear, revs = divmod(speed / 11, 1) if speed > 1 else (0, throttle)
        self._motor.set_pitch(min(0.8 + 0.22 * gear + 0.7 * abs(revs) + self.flight, 3))
        self._motor.set_volume((0.6 + 0.4 * abs(throttle)) * (1 if self.driver else 0.4))

    def autopilot(self, traffic: list["Car"]) -> tuple[float, float]:
        """The throttle and the steering that keep to a lane, go round other cars, and slow down for bends."""
        line, speed, lane = self.line, self.vehicle.speed, self.lane
        for other in traffic:
            if other is not self and -3 < other.progress - self.progress < speed / 2 and abs(other.aside - lane) < 2.4:
                sides = [side for side in (other.aside - 3, other.aside + 3) if abs(side) < 5] or [0.0]
                lane = min(sides, key=lambda side: abs(side - self.aside))
        aim = self.to_local(line.point(self.progress + 7 + 0.3 * speed))
        radius = 24 / (glm.distance(line.direction(self.progress + 6), line.direction(self.progress + 30)) + 1e-3)
        return math.tanh(6.3 * self.pace * math.sqrt(radius) - speed), 3.5 * math.atan2(aim.x + lane, aim.z)

    def step(self, dt: float) -> None:
        # Only the stretch that it was on counts, so neither reversing nor a leap from the bridge gains anything.
        self.progress = self.line.nearest(self, around=self.progress)
        offset = self.position - self.line.point(self.progress)
        self.aside = glm.dot(offset, self.right)
        if glm.length(offset) > OFF_TRACK or offset.y < -FALLEN or self.stuck > 2:
            self.recover()
        is_flying = not any(self.vehicle.wheels_on_ground)
        if self.flight > 0.3 and not is_flying:
            self.jolt(0.7, self.position)
        self.flight, self.boost = (self.flight + dt) * is_flying, self.boost - dt
        self.show_effects()

    def show_effects(self) -> None:
        slide = min(max(abs(self.vehicle.slip) / 4 - 0.7, 0), 1)
        for other in self.touching:
            if (contact := self.contact(other)) and contact.impulse > 10 and self.vehicle.speed > 8:
                self.world.burst(SCRAPE, contact.point)
                slide = max(slide, 0.2)
        self._skid.set_volume(slide)
        if slide > 0.2:
            for side in (-0.9, 0.9):
                self.world.burst(SMOKE, self.to_world((side, 0.2, -1.4)))
        self._flames.visible = self.boost > 0
        if self.boost > 0:
            self._flames.scales = 0.45, 1.7 + 0.3 * math.sin(60 * self.boost), 0.45

    def recover(self) -> None:
        """Go back to the latest checkpoint, with a rolling start."""
        self.progress -= min((self.progress + 0.01 - each) % self.line.length for each in self._checkpoints) - 0.01
        ahead = self.line.direction(self.progress)
        self.rotation = 0, math.atan2(ahead.x, ahead.z), 0
        self.teleport(self.line.point(self.progress) + self.right * self.lane / 2 + (0, 1.5, 0))
        self.velocity, self.angular_velocity, self.stuck = ahead * 12, (0, 0, 0), 0
        self._owner.sound.play("beep", at=self, pitch=0.6)

    def touch(self, other: engine.Entity) -> None:
        if "boost" in other.extras:
            self.boost = other.extras["boost"]
            self._owner.sound.play("boost", at=self)
        elif (contact := self.contact(other)) and contact.impulse > self.mass:
            self.jolt(min(contact.impulse / self.mass / 10, 1), contact.point)

    def jolt(self, strength: float, point: glm.vec3) -> None:
        self.world.burst(SPARKS, point)
        self._owner.sound.play("bump", at=point, volume=strength)
        if self.driver:
            keys, camera = self.driver
            keys.rumble(strength)
            camera.shake(0.3 * strength)
