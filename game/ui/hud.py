"""The HUD: health, skills, the quest and announcements."""

import math
from collections.abc import Iterable, Sequence

from pyglm import glm

from engine import DrawList, Owner
from game.rules.hero import SKILLS, Hero
from game.rules.journal import Journal
from game.ui.canvas import BLOOD, GOLD, PARCHMENT, SHADE, Canvas
from game.ui.chart import Chart
from game.ui.hints import ControlHints
from game.ui.minimap import Minimap

_MARGIN = 24
_SLOT, _SLOT_STRIDE = 62, 92
_ANNOUNCEMENT_TIME = 4.0
_MAP_RADIUS = 84
_MARKER_MIN_DISTANCE = 18.0  # a foe this near needs no marker


class Hud:
    def __init__(self, owner: Owner, journal: Journal, hero: Hero, chart: Chart) -> None:
        self._owner, self._journal, self._hero = owner, journal, hero
        self._text = owner.text.get
        self._icons = {item.id: owner.data.image(item.icon) for item in journal.tables.items.value}
        self._minimap = Minimap(owner, chart)
        self.goal: glm.vec3 | None = None
        self.marker = owner.text.marker(hero.position, offset=(0, 2.1, 0), size=26, color=GOLD)
        self.hints = ControlHints(owner, journal, hero)

    def draw(self, draw: DrawList, prompt: str | None) -> None:
        canvas, goal = Canvas.of(draw), self.goal
        quest, area = self._journal.quest, self._journal.progress.area
        nearest = _MARKER_MIN_DISTANCE if quest.goal in ("slay", "rout") and quest.area == area else 0
        self.marker.visible = goal is not None and glm.distance(goal, self._hero.position) >= nearest
        if goal is not None:
            self.marker.position = goal
        self._draw_vitals(canvas)
        middle = canvas.width - _MARGIN - _MAP_RADIUS, _MARGIN + _MAP_RADIUS
        self._minimap.draw(canvas, middle, _MAP_RADIUS, self._hero, goal)
        self._draw_slots(canvas)
        self._draw_quest(canvas)
        self._draw_announcements(canvas)
        if prompt and self._hero.alive:
            canvas.keep(_paint_prompt, self._owner.key.label("interact"), self._text(prompt))
        elif hint := self.hints.advice():
            canvas.keep(_paint_prompt, *hint)

    def draw_boss(self, draw: DrawList, share: float, notches: Iterable[float]) -> None:
        canvas = Canvas.of(draw)
        left, width = canvas.width / 2 - 250, 500
        canvas.write(self._text("people.king"), (canvas.width / 2, 34), 26, color=GOLD)
        canvas.bar((left, 56, width, 18), share, (1, 0.45, 0.12))
        for notch in notches:
            canvas.box((left + width * notch - 1, 56, 3, 18), SHADE, radius=0)

    def _draw_vitals(self, canvas: Canvas) -> None:
        journal, text, hero = self._journal, self._text, self._hero
        canvas.keep(_paint_health, hero.health / hero.most_health, text("hud.health", **hero.shown_health))
        level, kills = text("hud.level", level=journal.rank.level), text("hud.kills", count=journal.progress.kills)
        canvas.keep(_paint_level, journal.rank_progress, level, kills)
        canvas.keep(self._paint_purse, journal.owns("coin"), journal.owns("key") > 0)

    def _paint_purse(self, canvas: Canvas, gold: int, has_key: bool) -> None:
        canvas.write(str(gold), (_MARGIN + 127, 87), 21, "left", GOLD)
        canvas.icon(self._icons["coin"], (_MARGIN + 98, 74, 26, 26))
        if has_key:
            canvas.icon(self._icons["key"], (_MARGIN - 2, 118, 44, 44))

    def _draw_slots(self, canvas: Canvas) -> None:
        owns, cooldowns, label = self._journal.owns, self._hero.cooldowns, self._owner.key.label
        items = {"attack": self._journal.progress.weapon} | {skill: skill for skill in SKILLS if owns(skill)}
        items["potion"] = "potion"
        slots = [(item, owns(item), math.ceil(cooldowns.get(act, 0)), label(act)) for act, item in items.items()]
        canvas.keep(self._paint_slots, tuple(slots))

    def _paint_slots(self, canvas: Canvas, slots: Sequence[tuple[str, int, int, str]]) -> None:
        """Each has an item, how many of it are owned, the seconds until it is ready, and its control."""
        top = canvas.height - _MARGIN - _SLOT - 16
        lefts = [
            (canvas.width - _SLOT + (2 * index + 1 - len(slots)) * _SLOT_STRIDE) / 2 for index in range(len(slots))
        ]
        # Layer by layer, since each change between shapes and an icon costs a draw call.
        for left, (_, owned, waiting, _) in zip(lefts, slots, strict=True):
            canvas.box((left, top, _SLOT, _SLOT))
            canvas.box((left, top, _SLOT, _SLOT), (*GOLD, 0.8 if owned and not waiting else 0.2), border=2)
        for left, (item, owned, waiting, _) in zip(lefts, slots, strict=True):
            tint = (1, 1, 1, 1 if owned and not waiting else 0.3)
            canvas.icon(self._icons[item], (left + 5, top + 5, _SLOT - 10, _SLOT - 10), tint)
        for left, (item, owned, waiting, control) in zip(lefts, slots, strict=True):
            if waiting:
                canvas.write(str(waiting), (left + _SLOT / 2, top + _SLOT / 2), 30)
            if item == "potion":
                canvas.write(str(owned), (left + _SLOT - 5, top + _SLOT), 22, "bottom_right")
            canvas.write(control, (left + _SLOT / 2, top + _SLOT + 15), 19, fit=_SLOT_STRIDE - 4)

    def _draw_quest(self, canvas: Canvas) -> None:
        quest = self._journal.quest
        task = self._text(f"quests.{quest.id}.task", done=self._journal.progress.count, all=quest.count)
        canvas.keep(_paint_quest, self._text(f"quests.{quest.id}.name"), task)

    def _draw_announcements(self, canvas: Canvas) -> None:
        now = self._owner.time.now
        recent = (each for each in self._journal.announcements if now - each.time < _ANNOUNCEMENT_TIME)
        for line, (words, time) in enumerate(recent):
            canvas.keep(_paint_announcement, line, words, min(time + _ANNOUNCEMENT_TIME - now, 1))


def _paint_health(canvas: Canvas, share: float, words: str) -> None:
    canvas.box((_MARGIN - 10, _MARGIN - 10, 320, 96), radius=14)
    canvas.bar((_MARGIN, _MARGIN, 300, 28), share, BLOOD)
    canvas.write(words, (_MARGIN + 150, _MARGIN + 14), 20)


def _paint_level(canvas: Canvas, rank_progress: float, level: str, kills: str) -> None:
    canvas.bar((_MARGIN, 57, 300, 9), rank_progress, GOLD)
    canvas.write(level, (_MARGIN, 87), 21, "left", fit=94)
    canvas.write(kills, (_MARGIN + 300, 87), 21, "right", fit=112)


def _paint_quest(canvas: Canvas, name: str, task: str) -> None:
    right, top = canvas.width - _MARGIN, _MARGIN + 2 * _MAP_RADIUS + 14
    width = min(max(canvas.width_of(name, 23), canvas.width_of(task, 20)), 330)
    canvas.box((right - width - 24, top, width + 24, 68))
    canvas.write(name, (right - 12, top + 20), 23, "right", GOLD, fit=330)
    canvas.write(task, (right - 12, top + 49), 20, "right", fit=330)


def _paint_announcement(canvas: Canvas, line: int, words: str, opacity: float) -> None:
    width, middle = min(canvas.width_of(words, 24), 560) + 32, 112 + 42 * line
    canvas.box(((canvas.width - width) / 2, middle - 19, width, 38), (*SHADE[:3], 0.85 * opacity))
    canvas.write(words, (canvas.width / 2, middle), 24, color=(*PARCHMENT, opacity), fit=560)


def _paint_prompt(canvas: Canvas, control: str, words: str) -> None:
    """A key cap, and what it does."""
    cap = max(canvas.width_of(control, 22) + 22, 36)
    width, middle = cap + canvas.width_of(words, 24) + 42, canvas.height - 146
    left = (canvas.width - width) / 2
    canvas.box((left, middle - 25, width, 50), radius=14)
    canvas.box((left + 10, middle - 17, cap, 34), (*GOLD, 0.9), radius=7, border=2)
    canvas.write(control, (left + 10 + cap / 2, middle), 22, color=GOLD)
    canvas.write(words, (left + cap + 24, middle), 24, "left")
