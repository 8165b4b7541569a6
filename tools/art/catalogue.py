"""Every generated file, by its path under assets/."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.art import brute, camp, field, ground, hero, imp, loot, music, plants, sounds, stones, weapons, wolf
from tools.art.kit.gltf import Model, glb
from tools.art.kit.paint import png
from tools.art.kit.space import Array
from tools.art.kit.synth import encode

ASSETS = Path(__file__).parents[2] / "assets"

CHARACTERS = {"hero": hero.build, "imp": imp.build, "wolf": wolf.build, "brute": brute.build}
ITEMS = {
    build.__name__: build
    for build in (weapons.sword, weapons.hammer, loot.arrow, loot.coin, loot.potion, loot.key, loot.herb)
}
PROPS = {
    build.__name__: build
    for build in (
        *(plants.oak, plants.maple, plants.birch, plants.pine, plants.snag, plants.stump),
        *(plants.bush, plants.reeds, plants.tuft, plants.asters),
        *(stones.rock, stones.crag, stones.peak, stones.pillar, stones.broken_pillar, stones.arch, stones.wall),
        *(camp.fence, camp.brazier, camp.campfire),
    )
}
TEXTURES = (ground.grass, ground.path, ground.leaves, ground.paving)
EFFECTS = (
    *(sounds.swing, sounds.hit, sounds.hurt, sounds.mob_death, sounds.hero_death, sounds.step, sounds.roll),
    *(sounds.ui_move, sounds.ui_use, sounds.ui_back),
)


def _model(name: str, build: Callable[[], Model]) -> bytes:
    return glb(name, build())


def _texture(paint: Callable[[], Array]) -> bytes:
    return png(paint())


def _effect(play: Callable[[], Array]) -> bytes:
    return encode(play(), "WAV")


FILES: dict[str, Callable[[], bytes]] = {
    **{f"models/{name}.glb": partial(_model, name, build) for name, build in (CHARACTERS | ITEMS | PROPS).items()},
    **{f"textures/{paint.__name__}.png": partial(_texture, paint) for paint in TEXTURES},
    "maps/field.tmj": field.tiled_map,
    "maps/field_height.png": field.height_map,
    "maps/field_splat.png": field.splat_map,
    **{f"sounds/{play.__name__}.wav": partial(_effect, play) for play in EFFECTS},
    "sounds/field_music.ogg": lambda: encode(music.field_music(), "OGG"),
}
