"""$title: break the crystals that seal the temple's vault, and take the idol."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from pyglm import glm

import engine
from player import HEALTH, Player, bind_controls

NIGHT = engine.Environment(
    time_of_day=18.4,
    sun_direction=(0.45, 1, -0.35),
    sun_color=(0.42, 0.56, 0.78),
    fog=False,
    ambient_color=(0.33, 0.36, 0.52),
    shadow_distance=25,
    bloom=0.4,
)
MAGIC = engine.Material("shaders/magic.fx")
FLAME = engine.Emitter(
    count=24,
    life=0.55,
    spread=0.3,
    area=(0.14, 0, 0.14),
    sizes=(0.2, 0.3, 0.04),
    colors=((1, 0.85, 0.3), (1, 0.62, 0, 0.8), (0.8, 0.4, 0, 0)),
    glow=1,
)
SPARKS = engine.Emitter(life=0.35, spread=4, gravity=9, sizes=(0.06, 0), colors=((1, 0.8, 0.4),), glow=3)
SHARDS = engine.Emitter(count=40, spread=5, gravity=8, sizes=(0.14, 0), colors=((0.3, 1, 0.9),), glow=2)
DUST = engine.Emitter(life=1, spread=2.5, drag=4, sizes=(0.3, 1), colors=((0.8, 0.6, 0.4, 0.7), (0.8, 0.7, 0.5, 0)))
BLAST = engine.Emitter(count=60, spread=16, drag=5, sizes=(0.8, 1.6), colors=FLAME.colors, glow=1)


class Temple(engine.Scene):
    """The level places everything, by the names that README.md lists. Under the title there is no player yet."""

    def __init__(self, title: bool = True) -> None:
        self._title = title

    def enter(self) -> None:
        owner, world = self.owner, self.owner.world
        owner.map.load("maps/temple.glb")
        owner.sound.play_music("music")
        owner.sound.reverb("effects", 0.25)
        owner.mob.define(kinds := owner.data.table("keepers"))
        for kind in kinds.value.ids:
            owner.mob.spawn(kind, [place.world_position for place in world.find_all(kind)])
        owner.mob.on("attacked", self.attack)
        owner.mob.on("died", lambda dead: owner.sound.play("squeal", at=dead.positions[0]))

        self.player: Player | None = None
        self.seconds, self.hits = 0.0, Counter[str]()
        self._best: float | None = owner.data.saves(float).read("best")
        self._feed = engine.RenderTarget((320, 200))
        world.find("screen").material = engine.Material("shaders/monitor.fx", textures={"Feed": self._feed})
        world.find("ward").material = engine.Material("shaders/magic.fx", alpha="add")
        for crystal in world.find_all("crystal"):
            crystal.material = MAGIC
        if self._title:
            owner.camera.look_through(world.find("title view"))
            best = f"Best time: {self._best:.1f} s" if self._best else "Break the crystals. Take the idol."
            owner.scene.push(engine.TitleScreen("$title", {"menu.play": self.begin}, text=best))
        else:
            self.begin()

    def begin(self) -> None:
        self.player = player = Player(self.owner, self.owner.world.find("start"))
        self.owner.map.watch(player.figure, self.open_door)
        self._hud = engine.Ui(
            [
                engine.Label(self.objective, anchor="top", offset=(0, 20), width=600, text_size=26, outline=2),
                engine.Label(
                    lambda: f"{self.seconds:.0f} s", anchor="top_right", offset=(-24, 20), align="right", outline=2
                ),
                engine.ProgressBar(
                    lambda: player.health / HEALTH, color=(0.9, 0.3, 0.25), anchor="bottom_left", offset=(32, -32)
                ),
            ]
        )

    def objective(self) -> str:
        left = len(self.owner.world.find_all("crystal"))
        return f"Crystals to break: {left}" if left else "The vault is open. Take the idol!"

    def step(self, dt: float) -> None:
        owner, world, player = self.owner, self.owner.world, self.player
        if player is None:
            return
        self.seconds += dt
        owner.mob.set_target(player.figure.position)
        if hit := player.step(dt):
            self.strike(hit)
        for kit in world.find_all("medkit"):
            kit.yaw += 2 * dt
            if player.health < HEALTH and glm.distance(kit.world_position, player.figure.position) < 1.3:
                player.health = min(player.health + 40, HEALTH)
                owner.sound.play("heal")
                kit.release()
        if player.health <= 0 or player.figure.y < -20:
            self.finish("The temple keeps you", "lose")
        elif glm.distance(world.find("idol").world_position, player.figure.position) < 2:
            if self._best is None or self.seconds < self._best:
                with suppress(engine.SaveError):  # the engine has told the player
                    owner.data.saves(float).write("best", self.seconds)
            self.finish("The idol is yours", "win")
        elif owner.key.pressed("pause"):
            owner.scene.push(engine.PauseScreen())

    def finish(self, title: str, sound: str) -> None:
        self.owner.sound.play(sound)
        again = {"menu.play_again": lambda: self.owner.scene.replace("temple", False, fade=0.6)}
        best = f"\nTo beat: {self._best:.1f} s" if self._best else ""
        self.owner.scene.push(engine.TitleScreen(title, again, text=f"Time: {self.seconds:.1f} s{best}", pauses=True))
        self.player = None

    def open_door(self, doorstep: engine.MapObject) -> None:
        self.owner.map.play(doorstep.properties["plays"])
        self.owner.map.remove(doorstep)
        self.owner.sound.play("door")

    def strike(self, hit: engine.RayHit) -> None:
        owner, thing = self.owner, hit.entity
        owner.world.burst(SHARDS if hit.mob else SPARKS, hit.point + hit.normal * 0.05)
        owner.sound.play("hit" if hit.mob else "chip", at=hit.point)
        if hit.mob:
            owner.mob.damage(hit.mob.id, 1, source=owner.camera.position, knock_back=4)
        elif thing:
            if "health" not in thing.extras:
                owner.world.decal("textures/hole.png", hit.point, hit.normal, size=0.2, roll=self.seconds, parent=thing)
            if thing.body == "dynamic":
                thing.apply_impulse(owner.camera.forward * 45, at=hit.point)
            self.damage(thing)

    def damage(self, thing: engine.Entity) -> None:
        """A thing with the custom property `health` breaks at that many hits. One with `blast` then explodes."""
        owner, world = self.owner, self.owner.world
        if thing not in world or "health" not in thing.extras:
            return
        self.hits[thing.name] += 1
        if self.hits[thing.name] < thing.extras["health"]:
            return
        place, reach, is_crystal = thing.world_position, thing.extras.get("blast"), thing in world.find_all("crystal")
        thing.release()
        world.burst(BLAST if reach else SHARDS if is_crystal else DUST, place)
        owner.sound.play("blast" if reach else "shatter", at=place)
        if reach:
            self.explode(place, reach)
        if is_crystal:
            owner.sound.play("roar")
            owner.mob.spawn("swarmer", [nest.world_position for nest in world.find_all("nest")])
            if not world.find_all("crystal"):
                world.find("ward").release()

    def explode(self, place: glm.vec3, reach: float) -> None:
        owner = self.owner
        owner.camera.shake(0.15, 0.5)
        owner.world.decal("textures/hole.png", place - (0, 0.5, 0), size=3, color="black")
        owner.mob.damage(owner.mob.within(place, reach), 8, source=place, knock_back=14)
        for thing in owner.world.overlap("sphere", place, size=2 * reach):
            if self.player and thing is self.player.figure:
                self.player.hurt(20 * max(1 - glm.distance(thing.position, place) / reach, 0.1))
            elif isinstance(thing, engine.Entity) and thing in owner.world and thing.body == "dynamic":
                thing.apply_impulse(glm.normalize(thing.world_position - place + (0, 1, 0)) * 90, at=place)
                self.damage(thing)

    def attack(self, blows: engine.MobEvents) -> None:
        for kind, place, damage in zip(blows.kinds, blows.positions.tolist(), blows.amounts.tolist(), strict=True):
            if kind == "guardian":
                self.throw_bolt(glm.vec3(*place) + (0, 1.5, 0), damage)
            elif self.player:
                self.player.hurt(damage)

    def throw_bolt(self, start: glm.vec3, damage: float) -> None:
        world, aim = self.owner.world, glm.normalize(self.owner.camera.position - (0, 0.3, 0) - start)
        bolt = world.spawn("sphere", start + aim * 0.7, scale=0.3, material=MAGIC, shadow=False, body="dynamic")
        bolt.velocity, bolt.gravity_scale = aim * 10, 0

        def land(other: engine.Entity) -> None:
            if other.body == "trigger":
                return
            if self.player and other is self.player.figure:
                self.player.hurt(damage)
            else:
                world.burst(SHARDS, bolt.position)
            bolt.release()

        bolt.on_touch(land)
        self.owner.time.after(5, bolt.release)
        self.owner.sound.play("bolt", at=start)

    def draw(self, draw: engine.DrawList, alpha: float) -> None:
        world, camera = self.owner.world, self.owner.camera
        draw.environment = NIGHT
        draw.stream(FLAME, [fire.world_position for fire in world.find_all("fire")])
        screen = world.find("screen").world_position
        if glm.distance(screen, camera.position) < 8 and camera.sees(screen, 1)[0]:  # a second view is not free
            cameras = world.find_all("security camera")
            shown = cameras[int(draw.time / 2.5) % len(cameras)]
            draw.camera(camera.view_through(shown), target=self._feed)
            draw.sprites_on(self._feed).text(shown.extras.get("label", ""), (12, 8), size=22, outline=2)
        if self.player:
            self.player.draw(draw)
            self._hud.draw(draw.sprites, draw.size)


GAME = engine.Game(
    "$title",
    scenes={"temple": Temple},
    assets=[Path(__file__).parent / "assets"],
    schemas={"keepers": engine.MobKind},
    setup=bind_controls,
)
