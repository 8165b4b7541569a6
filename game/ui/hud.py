"""Health, skills, the quest and the news."""

import math
from collections.abc import Iterable

from pyglm import glm

from engine import DrawList, Owner
from game.rules.hero import SKILLS, Hero
from game.rules.journal import Journal
from game.ui.minimap import Minimap
from game.ui.pen import BLOOD, GOLD, PARCHMENT, SHADE, Pen
from game.ui.tutor import Tutor

_MARGIN = 24
_SLOT, _SLOT_STRIDE = 62, 92
_NEWS_TIME = 4.0
_MAP_RADIUS = 84
_PLAIN_SIGHT = 18.0  # a foe this near needs no marker


class Hud:
    def __init__(self, owner: Owner, journal: Journal, hero: Hero) -> None:
        self._owner, self._journal, self._hero = owner, journal, hero
        self._text = owner.text.get
        self._icons = {item.id: owner.data.image(item.icon) for item in journal.tables.items.value}
        self.minimap = Minimap(owner)
        self.tutor = Tutor(owner, journal, hero)

    def draw(self, draw: DrawList, goal: glm.vec2 | None, prompt: str | None) -> None:
        pen = Pen(draw)
        fighting = self._journal.quest.goal in ("slay", "rout")
        if goal is not None and not (fighting and glm.distance(goal, self._hero.place) < _PLAIN_SIGHT):
            self._draw_marker(pen, goal, draw.time)
        self._draw_vitals(pen)
        self._draw_slots(pen)
        self.minimap.draw(
            pen, (pen.width - _MARGIN - _MAP_RADIUS, _MARGIN + _MAP_RADIUS), _MAP_RADIUS, self._hero, goal
        )
        self._draw_quest(pen)
        self._draw_news(pen)
        if prompt and self._hero.alive:
            self._draw_advice(pen, self._owner.key.label("interact"), self._text(prompt))
        elif lesson := self.tutor.advice():
            self._draw_advice(pen, *lesson)

    def draw_boss(self, draw: DrawList, share: float, notches: Iterable[float]) -> None:
        pen = Pen(draw)
        left, width = pen.width / 2 - 250, 500
        pen.write(self._text("people.king"), (pen.width / 2, 34), 26, color=GOLD)
        pen.bar((left, 56, width, 18), share, (1, 0.45, 0.12))
        for notch in notches:
            pen.box((left + width * notch - 1, 56, 3, 18), SHADE, radius=0)

    def _draw_vitals(self, pen: Pen) -> None:
        hero, journal, text = self._hero, self._journal, self._text
        pen.box((_MARGIN - 10, _MARGIN - 10, 320, 96), radius=14)
        pen.bar((_MARGIN, _MARGIN, 300, 28), hero.health / hero.most_health, BLOOD)
        health = text("hud.health", health=math.ceil(hero.health), most=round(hero.most_health))
        pen.write(health, (_MARGIN + 150, _MARGIN + 14), 20)
        pen.bar((_MARGIN, 57, 300, 9), journal.way_to_next_rank, GOLD)
        pen.write(text("hud.level", level=journal.rank.level), (_MARGIN, 87), 21, "left", fit=94)
        pen.write(text("hud.kills", count=journal.progress.kills), (_MARGIN + 300, 87), 21, "right", fit=112)
        pen.icon(self._icons["coin"], (_MARGIN + 98, 74, 26, 26))
        pen.write(str(journal.owns("coin")), (_MARGIN + 127, 87), 21, "left", GOLD)
        if journal.owns("key"):
            pen.icon(self._icons["key"], (_MARGIN - 2, 118, 44, 44))

    def _draw_slots(self, pen: Pen) -> None:
        journal, hero = self._journal, self._hero
        slots = {"attack": journal.progress.weapon} | {skill: skill for skill in SKILLS if journal.owns(skill)}
        slots["potion"] = "potion"
        top = pen.height - _MARGIN - _SLOT - 16
        for index, (action, item) in enumerate(slots.items()):
            middle = pen.width / 2 + (index - (len(slots) - 1) / 2) * _SLOT_STRIDE
            left, waiting = middle - _SLOT / 2, hero.cooldowns.get(action, 0)
            ready = journal.owns(item) and not waiting
            pen.box((left, top, _SLOT, _SLOT))
            pen.box((left, top, _SLOT, _SLOT), (*GOLD, 0.8 if ready else 0.2), border=2)
            pen.icon(self._icons[item], (left + 5, top + 5, _SLOT - 10, _SLOT - 10), (1, 1, 1, 1 if ready else 0.3))
            if waiting:
                pen.write(str(math.ceil(waiting)), (middle, top + _SLOT / 2), 30)
            if item == "potion":
                pen.write(str(journal.owns(item)), (left + _SLOT - 5, top + _SLOT), 22, "bottom_right")
            pen.write(self._owner.key.label(action), (middle, top + _SLOT + 15), 19, fit=_SLOT_STRIDE - 4)

    def _draw_quest(self, pen: Pen) -> None:
        quest, right, top = self._journal.quest, pen.width - _MARGIN, _MARGIN + 2 * _MAP_RADIUS + 14
        name = self._text(f"quests.{quest.id}.name")
        task = self._text(f"quests.{quest.id}.task", done=self._journal.progress.count, all=quest.count)
        width = min(max(pen.width_of(name, 23), pen.width_of(task, 20)), 330)
        pen.box((right - width - 24, top, width + 24, 68))
        pen.write(name, (right - 12, top + 20), 23, "right", GOLD, fit=330)
        pen.write(task, (right - 12, top + 49), 20, "right", fit=330)

    def _draw_news(self, pen: Pen) -> None:
        fresh = [news for news in self._journal.news if self._owner.time.now - news.time < _NEWS_TIME]
        for line, news in enumerate(fresh):
            opacity = min(news.time + _NEWS_TIME - self._owner.time.now, 1)
            width, middle = min(pen.width_of(news.words, 24), 560) + 32, 112 + 42 * line
            pen.box(((pen.width - width) / 2, middle - 19, width, 38), (*SHADE[:3], 0.85 * opacity))
            pen.write(news.words, (pen.width / 2, middle), 24, color=(*PARCHMENT, opacity), fit=560)

    def _draw_advice(self, pen: Pen, control: str, words: str) -> None:
        """A key cap, and what it does."""
        cap = max(pen.width_of(control, 22) + 22, 36)
        width, middle = cap + pen.width_of(words, 24) + 42, pen.height - 146
        left = (pen.width - width) / 2
        pen.box((left, middle - 25, width, 50), radius=14)
        pen.box((left + 10, middle - 17, cap, 34), (*GOLD, 0.9), radius=7, border=2)
        pen.write(control, (left + 10 + cap / 2, middle), 22, color=GOLD)
        pen.write(words, (left + cap + 24, middle), 24, "left")

    def _draw_marker(self, pen: Pen, goal: glm.vec2, time: float) -> None:
        above = self._owner.map.on_ground(goal) + glm.vec3(0, 2.3, 0)
        if (pixel := self._owner.camera.to_screen(above)) is not None:
            x, y = pixel.x / pen.unit, pixel.y / pen.unit - 38 - 5 * math.sin(time * 4)
            for color, width in ((SHADE, 11), (GOLD, 6)):
                pen.line((x - 10, y - 12), (x, y), color, width)
                pen.line((x + 10, y - 12), (x, y), color, width)
