"""Teaches each control when it first becomes useful, by the name that it has on the device in the player's hands."""

from engine import Owner
from game.rules.hero import Hero
from game.rules.journal import Journal

_LESSONS = ("move", "look", "attack", "roll", "spin", "bolt", "swap", "potion", "bag")
_SHORTEST, _LONGEST = 1.5, 12.0  # seconds for which one is shown


class Tutor:
    def __init__(self, owner: Owner, journal: Journal, hero: Hero) -> None:
        self._owner, self._journal, self._hero = owner, journal, hero
        self.seconds = 0.0

    def step(self, dt: float) -> None:
        if lesson := self._lesson():
            self.seconds += dt
            if self.seconds > _LONGEST or (
                self._is_doing(lesson) and (self.seconds > _SHORTEST or lesson not in ("move", "look"))
            ):
                self._journal.progress.learned.add(lesson)
                self.seconds = 0.0

    def advice(self) -> tuple[str, str] | None:
        """The control, and what it does."""
        lesson = self._lesson()
        return (self._control(lesson), self._owner.text.get(f"lessons.{lesson}")) if lesson else None

    def _lesson(self) -> str | None:
        learned = self._journal.progress.learned
        return next((name for name in _LESSONS if name not in learned and self._is_due(name)), None)

    def _is_due(self, lesson: str) -> bool:
        hero = self._hero
        if lesson == "potion":
            return hero.can(lesson) and hero.health < 0.6 * hero.most_health
        return hero.alive and hero.can(lesson)

    def _is_doing(self, lesson: str) -> bool:
        key = self._owner.key
        if lesson in ("move", "look"):
            return any(key.vector(lesson)) or (lesson == "look" and key.down("drag"))
        return key.pressed(lesson)

    def _control(self, lesson: str) -> str:
        key = self._owner.key
        if lesson not in ("move", "look"):
            return key.label(lesson)
        if key.last_device == "pad":
            return key.label(f"{lesson}_up")
        ways = " ".join(key.label(f"{lesson}_{way}") for way in ("up", "left", "down", "right"))
        return f"{key.label('drag')}  /  {ways}" if lesson == "look" else ways
