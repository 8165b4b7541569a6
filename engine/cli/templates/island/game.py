"""$title: gather the gems before the slimes catch you."""

from pathlib import Path

import numpy as np

import engine

SPEED, GEMS, HEALTH = 6, 10, 5
SHIMMER = engine.Material(shader="shaders/gem.fx")


def island() -> engine.Level:
    """A low hill of grass with a beach round it. Arrays are indexed [z, x]."""
    z, x = np.mgrid[-32:33, -32:33]
    heights = 2 - (x * x + z * z + x * z * z / 40 - z * x * x / 60) / 200
    grass = np.clip(heights * 2.5 - 1, 0, 1)
    layers = engine.TerrainLayer(color=(0.46, 0.66, 0.28)), engine.TerrainLayer(color=(0.9, 0.8, 0.56))
    terrain = engine.Terrain(heights, (64, 64), (-32, -32), layers, splat=np.dstack([grass, 1 - grass]))
    places = np.array([(-9, 8), (-12, 4), (-5, 13), (8, 10), (11, 6), (3, 15), (12, -3), (-13, -4)])
    pines = engine.MapObject(
        engine.Shape.circle((0, 0), 0.4), model="models/pine.glb", scale=0.7, solid=True, copies=places
    )
    return engine.Level(terrain, [pines], water_level=0, wade_depth=0.2)


class Gem(engine.Entity):
    def step(self, dt: float) -> None:
        self.yaw += dt


class Island(engine.Scene):
    def enter(self) -> None:
        owner, random = self.owner, self.owner.time.random("places")
        owner.map.use(island())
        owner.map.water = engine.Water(0, owner.map.terrain, area=(-500, -500, 500, 500))
        owner.key.bind_vector("move", "wasd", "arrows", "left_stick")
        owner.key.bind("pause", "escape", "pad_start")

        self.robot = owner.character.spawn("builtin/robot.glb", (0, -10), yaw=2.6)
        owner.camera.follow(self.robot, distance=9, yaw=0, pitch=0.3)
        self.health = HEALTH
        self.gems = [self.place_gem(x, z) for x, z in owner.map.random_points(random, GEMS, radius=2)]

        owner.mob.define(owner.data.table("slimes"))
        owner.mob.spawn("jelly", random.uniform((-10, -2), (10, 8), (9, 2)))
        owner.mob.spawn("magma", random.uniform((-10, 4), (10, 12), (2, 2)))
        owner.mob.on("attacked", self.hurt)

        self._grass = engine.Grass(owner.map.terrain, flowers=((1, 1, 1), (1, 0.8, 0.2)))

    def place_gem(self, x: float, z: float) -> Gem:
        above_ground = self.owner.map.on_ground((x, z)) + (0, 0.5, 0)
        gem = Gem(self.owner.world, "models/gem.glb", above_ground, yaw=x, material=SHIMMER, body="trigger")
        gem.on_touch(lambda other: self.gather(gem) if other == self.robot else None)
        return gem

    def step(self, dt: float) -> None:
        owner = self.owner
        heading = owner.camera.relative(*owner.key.vector("move"))
        self.robot.move(heading * SPEED)
        self.robot.play("run" if any(heading) else "idle")
        owner.mob.set_target(self.robot.position)

        if not self.gems or self.health <= 0:
            owner.scene.replace("island", fade=2)
        elif owner.key.pressed("pause"):
            owner.scene.push(engine.PauseScreen())

    def gather(self, gem: Gem) -> None:
        self.gems.remove(gem)
        self.owner.sound.play("gem")
        self.owner.text.popup("+1" if self.gems else "You win!", gem.position + (0, 1.5, 0), color=(0.6, 1, 1))
        gem.release()

    def hurt(self, blows: engine.MobEvents) -> None:
        self.health -= int(blows.amounts.sum())
        self.robot.flash()
        self.owner.camera.shake(0.15, 0.2)
        self.owner.sound.play("hurt")

    def draw(self, draw: engine.DrawList, alpha: float) -> None:
        draw.environment.time_of_day = 16
        draw.grass(self._grass)
        draw.sprites.bar((20, 20, 180, 16), self.health / HEALTH, (1, 0.35, 0.3))
        draw.sprites.text(f"Gems left: {len(self.gems)}", (20, 44), size=24, outline=2)


GAME = engine.Game(
    "$title", scenes={"island": Island}, assets=[Path(__file__).parent / "assets"], schemas={"slimes": engine.MobKind}
)
