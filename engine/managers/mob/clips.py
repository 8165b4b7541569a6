"""Chooses the clip of a model that a mob plays in each state."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from engine.base.errors import log

if TYPE_CHECKING:
    from engine.content.model import Model
    from engine.managers.mob.kinds import MobKind

CLIP_KEYWORDS = {
    "idle": ("idle", "stand", "survey"),
    "run": ("run", "running", "walk", "walking", "gallop", "fly", "flying", "move"),
    "attack": ("attack", "bite", "punch", "slash"),
    "hit": ("hit", "hurt", "damage"),
    "death": ("death", "die", "dying", "dead"),
}
"""For each motion, the words that its clip's name may hold, the likeliest first."""


def named_clips(kind: MobKind) -> list[str]:
    return [getattr(kind, f"{motion}_clip") for motion in CLIP_KEYWORDS]


def choose_clips(kind: MobKind, model: Model | None) -> list[int]:
    """The index of a clip for each of `CLIP_KEYWORDS`, or -1 if the model has none. Warns of any that is missing."""
    names = [clip.name for clip in model.clips] if model else []
    if not names or (model and model.is_placeholder):
        return [len(names) - 1] * len(CLIP_KEYWORDS)
    found = {
        motion: names.index(given) if given in names else _find(names, words)
        for (motion, words), given in zip(CLIP_KEYWORDS.items(), named_clips(kind), strict=True)
    }
    fallback = found["idle"] or 0
    if found["hit"] is None:  # many models have none, and the flash shows the hit
        found["hit"] = found["idle"]
    if missing := [f"{motion}_clip" for motion, index in found.items() if index is None]:
        message = "the mob %r plays %r for want of other clips; set its %s to one of: %s"
        log.warning(message, kind.id, names[fallback], ", ".join(missing), ", ".join(names))
    return [fallback if index is None else index for index in found.values()]


def _find(names: list[str], words: tuple[str, ...]) -> int | None:
    """Of the names with the word, the one with fewest others: `Idle` before `Jump_Idle`."""
    split = [[word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)] for name in names]
    for word in words:
        if matches := [index for index, own in enumerate(split) if word in own]:
            return min(matches, key=lambda index: len(split[index]))
    return None
