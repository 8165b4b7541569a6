"""$title: three laps of a desert circuit, alone or two on one screen."""

import math
from contextlib import suppress
from pathlib import Path

from pyglm import glm

import engine
from car import TOP_SPEED, Car

LAPS, COUNTDOWN = 3, 3
RIVALS = 0.8, 0.88  # the range of their top speeds, as shares of the player's
CATCH_UP = 0.05  # how much they gain when far behind the player, and lose when far ahead
PLACES = "1st", "2nd", "3rd"
KEYBOARDS = ("a", "d", "s", "w", "space", "r"), ("left", "right", "down", "up", "right_shift", "backspace")
PAD = "left_stick_left", "left_stick_right", "left_trigger", "right_trigger", "pad_a", "pad_y"
ARROWS = engine.Material(shader="shaders/pad.fx")
GOLD, WHITE, INK = (1, 0.82, 0.3), (1.0, 1.0, 1.0), (0.1, 0.07, 0.12)


def bind(keys: engine.KeyMgr | engine.Player, *layouts: tuple[str, ...]) -> None:
    left, right, brake, accelerate, drift, recover = zip(*layouts, PAD, strict=True)
    keys.bind_axis("steer", *zip(left, right, strict=True))
    keys.bind_axis("throttle", *zip(brake, accelerate, strict=True))
    keys.bind("drift", *drift)
    keys.bind("recover", *recover)


class Race(engine.Scene):
    def __init__(self, players: int = 0) -> None:
        """With no players, the rivals race behind the title."""
        self.players = players

    def enter(self) -> None:
        owner, world = self.owner, self.owner.world
        owner.map.load("maps/canyon.glb")
        world.gravity = 0, -20, 0  # twice the Earth's, for quick jumps and tight turns
        for pad in world.find_all("pad"):
            pad.material = ARROWS
        lake = world.find("water")
        lake.visible, (low, high) = False, lake.bounds
        owner.map.water = engine.Water(high.y, area=(low.x, low.z, high.x, high.z))
        waypoints = sorted(world.find("line").children, key=lambda each: each.name)
        line = engine.Spline(waypoints, closed=True)
        checkpoints = [0, *(line.nearest(each) for each in waypoints if each.extras.get("checkpoint"))]
        starts = sorted(world.find("grid").children, key=lambda each: each.name)
        self.cars = [Car(owner, start, line, checkpoints) for start in starts]
        self.skills = owner.time.random("rivals").uniform(*RIVALS, len(starts)).tolist()
        self.finished: list[Car] = []
        self.clock = -COUNTDOWN - 0.5 if self.players else 0.0
        self.best = math.inf
        with suppress(engine.SaveError):
            self.best = (owner.data.saves(dict).read("record") or {}).get("lap", math.inf)

        owner.key.bind("pause", "escape", "pad_start")
        self._cameras = owner.camera.split(max(self.players, 1))
        for number, (car, camera) in enumerate(zip(self.cars, self._cameras, strict=False)):
            keys = owner.key.player(number + 1) if self.players > 1 else owner.key
            bind(keys, *([KEYBOARDS[number]] if self.players > 1 else KEYBOARDS))
            camera.follow(car, 7, height=2, pitch=0.2, smoothing=0.035, chase=0.16)
            car.driver = (keys, camera) if self.players else None
        owner.sound.play_music("music", fade=1)
        if not self.players:
            self.menu("$title")

    def menu(self, title: str, text: str = "") -> None:
        scenes = self.owner.scene
        buttons = {
            "menu.one_player": lambda: scenes.replace("race", 1, fade=0.4),
            "menu.two_players": lambda: scenes.replace("race", 2, fade=0.4),
        }
        record = f"Lap record: {self.best:.2f} s" if self.best < math.inf else "No lap record yet"
        scenes.push(engine.TitleScreen(title, buttons, text=text + record))

    def step(self, dt: float) -> None:
        before, self.clock = self.clock, self.clock + dt
        if before < 0 and math.floor(before) < math.floor(self.clock):
            self.owner.sound.play("beep", pitch=1 if self.clock < 0 else 2)
        for car in self.cars:
            self.control(car, dt)
            if car not in self.finished and car.progress >= (len(car.laps) + 1) * car.line.length:
                self.count_lap(car)
        for car, camera in zip(self.cars, self._cameras, strict=False):
            widening = glm.length(car.velocity) / TOP_SPEED * 0.2  # a wider lens at speed
            camera.perspective((0.95 + widening) * (0.78 if self.players > 1 else 1), near=0.3, far=900)
        if self.owner.key.pressed("pause"):
            self.owner.scene.push(engine.PauseScreen(on_quit=lambda: self.owner.scene.replace("race", fade=0.4)))

    def control(self, car: Car, dt: float) -> None:
        if car.driver and car not in self.finished:
            keys, _ = car.driver
            car.drive(keys.axis("throttle"), keys.axis("steer"), keys.down("drift"))
            if keys.pressed("recover") and self.clock > 0:
                car.recover()
        else:
            behind = max(each.progress for each in self.cars[: self.players or 1]) - car.progress
            car.pace = self.skills[self.cars.index(car)] + CATCH_UP * math.tanh(behind / 40)
            car.drive(*car.autopilot(self.cars))
            car.stuck = car.stuck + dt if self.clock > 0 and car.vehicle.speed < 3 else 0
        if self.clock < 0:
            car.vehicle.brake_force = car.mass * 20

    def count_lap(self, car: Car) -> None:
        car.laps.append(time := self.clock - sum(car.laps))
        if len(car.laps) == LAPS:
            self.finished.append(car)
        if not car.driver:
            return
        self.owner.sound.play("lap", pitch=1.25 if time < self.best else 1)
        if time < self.best:
            self.best = time
            with suppress(engine.SaveError):
                self.owner.data.saves(dict).write("record", {"lap": time})
        if all(each in self.finished for each in self.cars[: self.players]):
            winner = self.cars.index(self.finished[0])
            cheer = "You win!" if self.players == 1 else f"Player {winner + 1} wins!"
            times = [f"{self.place(each)} place in {sum(each.laps):.2f} s\n" for each in self.cars[: self.players]]
            title = cheer if winner < self.players else "You lose"
            self.owner.time.after(1.5, lambda: self.menu(title, "".join(times)))  # time to let go of the keys

    def place(self, car: Car) -> str:
        racing = sorted((each for each in self.cars if each not in self.finished), key=lambda each: -each.progress)
        index = [*self.finished, *racing].index(car)
        return PLACES[index] if index < len(PLACES) else f"{index + 1}th"

    def draw(self, draw: engine.DrawList, alpha: float) -> None:
        air = draw.environment
        air.time_of_day, air.clouds, air.ambient_intensity, air.exposure = 15.2, 0.3, 1.2, 1.1
        air.fog_start, air.fog_end, air.shadow_distance = 90, 800, 60
        if self.owner.scene.current is self:
            for car, camera in zip(self.cars[: self.players], self._cameras, strict=False):
                self.draw_hud(draw.sprites, car, camera.viewport, draw.size[1] / 720)
            self.draw_map(draw.sprites, glm.vec2(0, draw.size[1]), draw.size[1] / 720)

    def draw_hud(self, sprites: engine.SpriteList, car: Car, viewport: engine.Rect, zoom: float) -> None:
        def write(text: str, anchor: engine.Anchor, size: float, down: float = 0, gold: bool = False) -> None:
            x, y = viewport.inset(28 * zoom, 16 * zoom).point(anchor)
            color = GOLD if gold else WHITE
            sprites.text(text, (x, y + down * zoom), size=size * zoom, anchor=anchor, color=color, outline=3 * zoom)

        write(self.place(car), "top_left", 72, gold=True)
        write(f"Lap {min(len(car.laps) + 1, LAPS)} / {LAPS}", "top_left", 28, 84)
        write(f"{abs(car.vehicle.speed) * 3.6:.0f} km/h", "bottom_right", 44, gold=car.boost > 0)
        for lap, time in enumerate([*car.laps, max(self.clock - sum(car.laps), 0)][:LAPS]):
            write(f"{time:.2f}", "top_right", 32, 38 * lap, gold=time == self.best)
        if -COUNTDOWN < self.clock < 1:
            write(f"{math.ceil(-self.clock) or 'Go!'}", "top", 130, 50, gold=True)
        elif glm.dot(car.forward, car.line.direction(car.progress)) < -0.3:
            write("Wrong way", "top", 56, 70)

    def draw_map(self, sprites: engine.SpriteList, corner: glm.vec2, zoom: float) -> None:
        outline = self.cars[0].line.points[::2, ::2]
        scale = glm.vec2(1, -1) * 260 * zoom / (outline.max(axis=0) - outline.min(axis=0)).max()
        origin = corner + glm.vec2(32, -32) * zoom - glm.vec2(*outline.min(axis=0)) * scale
        road = outline * tuple(scale) + tuple(origin)
        sprites.circles(road, 6 * zoom, INK)
        sprites.circles(road, 3.5 * zoom, WHITE)
        for car in reversed(self.cars):
            dot, radius = origin + car.position.xz * scale, (8 if car.driver else 6) * zoom
            sprites.circle(dot, radius + 2 * zoom, INK)
            sprites.circle(dot, radius, car.paint.color.to_list())


GAME = engine.Game("$title", scenes={"race": Race}, assets=[Path(__file__).parent / "assets"])
