"""The health bar, the kill count and the first hints."""

import math

from engine import Anchor, DrawList, Owner
from game.hero import MOST_HEALTH, Hero

_PARCHMENT = (1.0, 0.95, 0.84)
_BLOOD = (0.86, 0.2, 0.17)
_HINT_TIME = 12.0


def draw_hud(draw: DrawList, owner: Owner, hero: Hero, kills: int, seconds: float) -> None:
    sprites, text, (width, height) = draw.sprites, owner.text.get, draw.size
    unit = min(height / 720, width / 960)  # sizes below are for a picture that is 720 high
    margin = 24 * unit

    def write(words: str, x: float, y: float, size: float, anchor: Anchor, opacity: float = 1) -> None:
        color = (*_PARCHMENT, opacity)
        sprites.text(words, (x, y), size=size * unit, anchor=anchor, color=color, outline=max(2 * unit, 1))

    sprites.bar((margin, margin, 300 * unit, 28 * unit), hero.health / MOST_HEALTH, _BLOOD)
    health = text("hud.health", health=math.ceil(hero.health), most=round(MOST_HEALTH))
    write(health, margin + 150 * unit, margin + 14 * unit, 17, "center")
    write(text("hud.kills", count=kills), width - margin, margin - 4 * unit, 30, "top_right")
    write(text("hud.left", count=len(owner.mob.living())), width - margin, margin + 34 * unit, 18, "top_right")
    if not hero.alive:
        write(text("hud.fallen"), width / 2, height * 0.35, 56, "center")
    elif seconds < _HINT_TIME:
        write(_controls(owner), width / 2, height - margin, 19, "bottom", min(_HINT_TIME - seconds, 1))


def _controls(owner: Owner) -> str:
    """Name the controls that are really bound, on the device that is in the player's hands."""
    key = owner.key
    ways = ("up",) if key.last_device == "pad" else ("up", "left", "down", "right")
    labels = {action: key.label(action) for action in ("attack", "roll", "pause")}
    return owner.text.get("hud.controls", move=" ".join(key.label(f"move_{way}") for way in ways), **labels)
