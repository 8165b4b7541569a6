"""The shooter's assets: a temple by torchlight, its keepers, and an expedition's gear."""

from collections.abc import Callable
from functools import partial

from tools.art.audio import sounds as common
from tools.art.kit.gltf import Model, glb
from tools.art.kit.paint import png
from tools.art.kit.space import Array
from tools.art.kit.synth import encode
from tools.art.starters.shooter import creatures, level, paints, props, sounds

MODELS = {"scarab": creatures.scarab, "guardian": creatures.guardian, "gun": props.gun, "flash": props.muzzle_flash}
SOUNDS = {
    "music": sounds.music,
    "shot": sounds.shot,
    "chip": sounds.chip,
    "shatter": sounds.shatter,
    "step": common.step,
    "hit": common.hit,
    "hurt": common.hurt,
    "squeal": common.mob_death,
    "bolt": common.cast,
    "blast": common.blast,
    "roar": common.roar,
    "door": common.door,
    "heal": common.drink,
    "win": common.level_up,
    "lose": common.hero_death,
    "ui_move": common.ui_move,
    "ui_use": common.ui_use,
}


def _model(name: str, build: Callable[[], Model]) -> bytes:
    return glb(name, build())


def _sound(play: Callable[[], Array]) -> bytes:
    return encode(play(), "OGG")


FILES: dict[str, Callable[[], bytes]] = {
    "maps/temple.glb": level.temple,
    "textures/hole.png": lambda: png(paints.bullet_hole()),
    **{f"models/{name}.glb": partial(_model, name, build) for name, build in MODELS.items()},
    **{f"sounds/{name}.ogg": partial(_sound, play) for name, play in SOUNDS.items()},
}
"""By their paths under the template's assets."""
