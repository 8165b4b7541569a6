"""The whole map, with the way to the quest's goal, the exits and the people."""

from collections.abc import Mapping
from itertools import pairwise

from pyglm import glm

from engine import DrawList, Menu
from game.rules.hero import Hero
from game.ui.canvas import GOLD, SHADE, Canvas
from game.ui.chart import Chart
from game.ui.minimap import paint_goal, paint_hero

_HEIGHT = 580


class MapScreen(Menu):
    def __init__(self, area: str, chart: Chart, hero: Hero, goal: glm.vec3 | None, places: Mapping[str, glm.vec3]):
        """`places` has the key of a string for each."""
        self._area, self._chart, self._hero, self._goal, self._places = area, chart, hero, goal, places

    def enter(self) -> None:
        super().enter()
        route = None if self._goal is None else self.owner.map.route(self._hero.position, self._goal)
        self.route = [] if route is None else [glm.vec3(corner) for corner in route.tolist()]

    def step(self, dt: float) -> None:
        key = self.owner.key
        if key.last_pressed in key.controls("map") or key.ui_input().accept:
            self.back()
        else:
            super().step(dt)

    def draw(self, draw: DrawList, alpha: float) -> None:
        super().draw(draw, alpha)
        canvas, chart, text, feet = Canvas.of(draw), self._chart, self.owner.text.get, self._hero.position
        middle, size = (chart.bounds.xy + chart.bounds.zw) / 2, chart.bounds.zw - chart.bounds.xy
        centre, zoom = glm.vec2(canvas.width / 2, canvas.height / 2 + 28), glm.vec2(1, -1) * (_HEIGHT / size.y)
        frame = glm.vec4(*(centre - size * zoom.x / 2), *(size * zoom.x))

        def on_screen(place: glm.vec3) -> glm.vec2:
            return centre + (place.xz - middle) * zoom

        canvas.box((frame + glm.vec4(-16, -72, 32, 88)).to_list(), (*SHADE[:3], 0.92), radius=16)
        canvas.write(text(f"areas.{self._area}"), (centre.x, frame.y - 36), 36, color=GOLD, fit=frame.z)
        rect = canvas.pixels(frame.to_list())
        canvas.sprites.image(chart.picture(feet.y), rect, source=chart.source(middle, size), radius=8 * canvas.unit)
        for start, end in pairwise(map(on_screen, self.route)):
            canvas.line(start.to_list(), end.to_list(), (*GOLD, 0.9), 3)
        for key, place in self._places.items():
            x, y = on_screen(place)
            canvas.dot((x, y), 4.5, (0.5, 0.85, 1))
            canvas.write(text(key), (x, y - 7), 17, "bottom")
        if self._goal is not None:
            paint_goal(canvas, on_screen(self._goal))
        paint_hero(canvas, on_screen(feet), self._hero.figure.forward.xz * zoom)
