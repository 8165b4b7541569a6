"""Every generated file, by its path under assets/."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.art import (
    archer,
    boss,
    brute,
    child,
    elder,
    guard,
    herbalist,
    hero,
    icons,
    imp,
    loot,
    music,
    scenery,
    smith,
    sounds,
    weapons,
    wolf,
)
from tools.art.kit.gltf import Model, glb
from tools.art.kit.paint import png
from tools.art.kit.space import Array
from tools.art.kit.synth import encode
from tools.art.maps import tiled

ASSETS = Path(__file__).parents[2] / "assets"

CHARACTERS = {
    "hero": hero.build,
    "imp": imp.build,
    "wolf": wolf.build,
    "brute": brute.build,
    "archer": archer.build,
    "guard": guard.build,
    "boss": boss.build,
}
VILLAGERS = {"elder": elder.build, "smith": smith.build, "herbalist": herbalist.build, "child": child.build}
ITEMS = {
    build.__name__: build
    for build in (weapons.sword, weapons.hammer, loot.arrow, loot.coin, loot.potion, loot.key, loot.herb)
}
PROPS = {build.__name__: build for build in (*scenery.SMALL_PROPS, *scenery.BUILDINGS)}
TEXTURES = scenery.TEXTURES
EFFECTS = (
    *(sounds.swing, sounds.hit, sounds.hurt, sounds.mob_death, sounds.hero_death, sounds.step, sounds.roll),
    *(sounds.heavy_swing, sounds.spin, sounds.cast, sounds.blast, sounds.block, sounds.arrow, sounds.roar, sounds.slam),
    *(sounds.coin, sounds.drink, sounds.level_up, sounds.quest, sounds.talk, sounds.buy, sounds.door, sounds.save),
    *(sounds.ui_move, sounds.ui_use, sounds.ui_back),
)
MUSIC = (
    *(music.title_music, music.village_music, music.field_music),
    *(music.dungeon_music, music.boss_music, music.ending_music),
)


def _model(name: str, build: Callable[[], Model]) -> bytes:
    return glb(name, build())


def _texture(paint: Callable[[], Array]) -> bytes:
    return png(paint())


def _effect(play: Callable[[], Array]) -> bytes:
    return encode(play(), "WAV")


def _music(play: Callable[[], Array]) -> bytes:
    return encode(play(), "OGG")


FILES: dict[str, Callable[[], bytes]] = {
    **{
        f"models/{name}.glb": partial(_model, name, build)
        for name, build in (CHARACTERS | VILLAGERS | ITEMS | PROPS).items()
    },
    **{f"textures/{paint.__name__}.png": partial(_texture, paint) for paint in TEXTURES},
    **{path: write for name, plan in scenery.MAPS.items() for path, write in tiled.files(name, plan).items()},
    **{f"textures/icons/{name}.png": partial(_texture, partial(icons.icon, name)) for name in icons.SUBJECTS},
    **{
        f"textures/faces/{name}.png": partial(_texture, partial(icons.face, build)) for name, build in VILLAGERS.items()
    },
    **{f"sounds/{play.__name__}.wav": partial(_effect, play) for play in EFFECTS},
    **{f"sounds/{play.__name__}.ogg": partial(_music, play) for play in MUSIC},
}
