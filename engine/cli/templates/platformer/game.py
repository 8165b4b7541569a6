"""$title: climb the islands to the star. Where everything stands is in assets/maps/sky.glb."""

import math
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import engine
from hero import DUST, Hero

LIVES = 5
GOLD, PINK, WHITE = (1, 0.85, 0.3), (1, 0.45, 0.5), (1, 1, 1)
SCALE = 1, 9 / 8, 5 / 4, 3 / 2, 5 / 3  # coins ring up it
CLOUDS = engine.Material(shader="shaders/clouds.fx", lighting="unlit")
SPARKS = engine.Emitter(count=14, life=0.5, spread=6, drag=4, sizes=(0.3, 0), colors=(WHITE, GOLD), glow=1.5)
GLINTS = engine.Emitter(count=24, life=1.5, spread=1.6, sizes=(0, 0.4, 0), colors=(GOLD, WHITE), glow=1.5)
CONFETTI = engine.Emitter(count=90, life=1.8, velocity=(0, 8, 0), spread=7, gravity=9, drag=1, colors=(GOLD, PINK))


@dataclass
class Progress:
    """What a checkpoint saves. Things go by their names in the level."""

    checkpoint: str = "start"
    coins: set[str] = field(default_factory=set)
    lives: int = LIVES
    seconds: float = 0.0


@dataclass
class Save:
    progress: Progress | None = None
    best_seconds: float | None = None


class Sky(engine.Scene):
    def __init__(self, skip_title: bool = False) -> None:
        self.skip_title, self.playing, self.progress = skip_title, False, Progress()

    def enter(self) -> None:
        owner, world = self.owner, self.owner.world
        owner.map.load("maps/sky.glb")
        for clip in owner.map.clips:
            owner.map.play(clip, loop=True)
        owner.sound.play_music("music")
        owner.key.capture_mouse()
        self.hero = Hero(owner, world.find("start").world_position)
        self.springs, self.slabs, self.coins = map(world.find_all, ("spring", "crumble", "coin"))
        self.sea, self.star = world.find("sea"), world.find("star")
        self.sea.material = CLOUDS
        for thing in (*self.coins, self.star):
            thing.angular_velocity = 0, 2.5, 0
        self.when_touched("coin", self.collect)
        self.when_touched("checkpoint", self.reach)
        self.when_touched("spikes", lambda _: owner.time.start(self.lose_life()))
        self.when_touched("star", lambda star: owner.time.start(self.win(star)))

        self._hint = engine.Label(self.hint, anchor="bottom", offset=(0, -30), width=900, text_size=26, outline=2)
        coins = hud_label(lambda: f"● {len(self.progress.coins)} / {len(self.coins)}", "top_left", (28, 18), GOLD)
        lives = hud_label(lambda: "♥" * self.progress.lives, "top_left", (28, 64), PINK)
        seconds = hud_label(lambda: clock(self.progress.seconds), "top_right", (-28, 18), WHITE)
        self._hud = engine.Ui([coins, lives, seconds, self._hint])

        self.save = Save()
        with suppress(engine.SaveError):  # a damaged file is set aside, and a newer one is never overwritten
            self.save = owner.data.saves(Save).read("save") or Save()
        owner.camera.look_through(world.find("title_camera"))
        if self.skip_title:
            self.begin(Progress())
        else:
            buttons = {"menu.continue": partial(self.begin, self.save.progress)} if self.save.progress else {}
            buttons["menu.new_game"] = partial(self.begin, Progress())
            text = f"Best time {clock(self.save.best_seconds)}" if self.save.best_seconds else "Climb to the star."
            owner.scene.push(engine.TitleScreen("$title", buttons, text=text))

    def when_touched(self, name: str, action: Callable[[engine.Entity], object]) -> None:
        def touched(thing: engine.Entity, other: engine.Entity) -> None:
            if self.playing and other is self.hero.fox:
                action(thing)

        for thing in self.owner.world.find_all(name):
            thing.on_touch(partial(touched, thing))

    def begin(self, progress: Progress) -> None:
        self.playing, self.progress = True, progress
        for coin in self.coins:
            coin.visible = coin.name not in progress.coins
        places = self.owner.world.find_all(progress.checkpoint)  # an edit of the level may have removed it
        self.hero.appear((places[0] if places else self.owner.world.find("start")).world_position)

    def step(self, dt: float) -> None:
        if not self.playing:
            return
        self.progress.seconds += dt
        self._hint.visible = self.progress.checkpoint == "start"
        self.hero.step(dt)
        if (floor := self.hero.fox.floor) in self.springs:
            self.hero.bounce()
        elif floor in self.slabs:
            self.owner.time.start(self.crumble(floor))
        if self.hero.fox.y < self.sea.y + 6:
            self.owner.time.start(self.lose_life())
        elif self.owner.key.pressed("pause"):
            self.owner.scene.push(engine.PauseScreen())

    def collect(self, coin: engine.Entity) -> None:
        if coin.visible:
            coin.visible = False
            self.owner.world.burst(SPARKS, coin.world_position)
            self.owner.sound.play("coin", pitch=0.75 * SCALE[len(self.progress.coins) % len(SCALE)])
            self.progress.coins.add(coin.name)

    def reach(self, checkpoint: engine.Entity) -> None:
        for flag in checkpoint.children:
            self.owner.time.tween(flag.y, 2.8, 0.6, partial(setattr, flag, "y"), ease="out")
        if checkpoint.name != self.progress.checkpoint:
            self.progress.checkpoint = checkpoint.name
            self.owner.world.burst(CONFETTI, checkpoint.world_position)
            self.owner.sound.play("checkpoint")
            self.store(self.progress)

    # These three are coroutines: each `yield` waits so many seconds, or one step.

    def crumble(self, slab: engine.Entity) -> Generator[None]:
        home = slab.world_position
        self.slabs.remove(slab)
        self.owner.sound.play("crumble", at=home)
        for step in range(40):
            slab.roll = 0.03 * math.sin(step)
            yield
        for step in range(120):
            slab.velocity = 0, -0.4 * step, 0
            yield
        slab.velocity, slab.roll = (0, 0, 0), 0
        slab.teleport(home)
        self.owner.world.burst(DUST, home)
        self.slabs.append(slab)

    def lose_life(self) -> Generator[float]:
        self.playing = False
        self.progress.lives -= 1
        self.hero.tumble()
        yield 0.9
        self.begin(self.progress)
        if not self.progress.lives:
            self.finish("Out of lives")

    def win(self, star: engine.Entity) -> Generator[float]:
        self.playing = star.visible = False
        self.save.best_seconds = min(self.progress.seconds, self.save.best_seconds or math.inf)
        self.store(None)
        self.owner.world.burst(CONFETTI, star.world_position)
        self.hero.cheer()
        yield 1.5
        self.finish("You made it!")

    def finish(self, title: str) -> None:
        self.playing = False
        self.store(None)
        text = f"{len(self.progress.coins)} of {len(self.coins)} coins in {clock(self.progress.seconds)}"
        again = partial(self.owner.scene.replace, Sky(skip_title=True), fade=0.6)
        self.owner.scene.push(engine.TitleScreen(title, {"menu.play_again": again}, text=text))

    def store(self, progress: Progress | None) -> None:
        self.save.progress = progress
        with suppress(engine.SaveError):  # the engine has told the player
            self.owner.data.saves(Save).write("save", self.save)

    def hint(self) -> str:
        return engine.RichText("Hold {jump} to jump high. Press it again in the air.", jump=self.owner.key.icon("jump"))

    def draw(self, draw: engine.DrawList, alpha: float) -> None:
        sky = draw.environment
        sky.time_of_day, sky.sun_intensity, sky.ambient_intensity, sky.shadow_distance = 15.3, 1.1, 1.25, 30
        sky.fog_color, sky.fog_start, sky.fog_end = (0.8, 0.93, 1.1), 30, 340
        if self.star.visible:
            draw.stream(GLINTS, self.star.world_position)
        if self.owner.scene.current is self:
            self._hud.draw(draw.sprites, draw.size)


def clock(seconds: float) -> str:
    minutes, tenths = divmod(int(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def hud_label(
    text: Callable[[], str], anchor: engine.Anchor, at: tuple[int, int], rgb: tuple[float, ...]
) -> engine.Label:
    return engine.Label(text, anchor=anchor, align=anchor, offset=at, text_size=36, color=rgb, outline=3)


def setup(owner: engine.Owner) -> None:
    owner.key.bind_vector("move", "wasd", "left_stick")
    owner.key.bind_vector("look", "arrows", "right_stick")
    owner.key.bind("jump", "space", "pad_a")
    owner.key.bind("pause", "escape", "pad_start")


GAME = engine.Game("$title", scenes={"sky": Sky}, assets=[Path(__file__).parent / "assets"], setup=setup)
