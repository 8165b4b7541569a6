"""Tutorial hints: each control is shown when it first becomes useful, with its label on the device in use."""

from engine import Owner
from game.rules.hero import Hero
from game.rules.journal import Journal

_HINTS = ("move", "look", "attack", "roll", "spin", "bolt", "swap", "potion", "bag", "map")
_SHORTEST, _LONGEST = 1.5, 12.0  # seconds for which one is shown


class ControlHints:
    def __init__(self, owner: Owner, journal: Journal, hero: Hero) -> None:
        self._owner, self._journal, self._hero = owner, journal, hero
        self.seconds = 0.0

    def step(self, dt: float) -> None:
        if hint := self._due_hint():
            self.seconds += dt
            if self.seconds > _LONGEST or (
                self._is_doing(hint) and (self.seconds > _SHORTEST or hint not in ("move", "look"))
            ):
                self._journal.progress.learned.add(hint)
                self.seconds = 0.0

    def advice(self) -> tuple[str, str] | None:
        """The control, and what it does."""
        hint = self._due_hint()
        return (self._control(hint), self._owner.text.get(f"lessons.{hint}")) if hint else None

    def _due_hint(self) -> str | None:
        learned = self._journal.progress.learned
        return next((name for name in _HINTS if name not in learned and self._is_due(name)), None)

    def _is_due(self, hint: str) -> bool:
        hero = self._hero
        if hint == "potion":
            return hero.can(hint) and hero.health < 0.6 * hero.most_health
        return hero.alive and hero.can(hint)

    def _is_doing(self, hint: str) -> bool:
        key = self._owner.key
        if hint in ("move", "look"):
            return any(key.vector(hint)) or (hint == "look" and key.down("drag"))
        return key.pressed(hint)

    def _control(self, hint: str) -> str:
        key = self._owner.key
        if hint not in ("move", "look"):
            return key.label(hint)
        if key.last_device == "pad":
            return key.label(f"{hint}_up")
        directions = " ".join(key.label(f"{hint}_{direction}") for direction in ("up", "left", "down", "right"))
        return f"{key.label('drag')}  /  {directions}" if hint == "look" else directions
