"""Every generated file, and the function that makes it."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeAlias, TypeVar

from tools.art import icons, starter
from tools.art.audio import music, sounds
from tools.art.characters import archer, boss, brute, child, elder, guard, herbalist, hero, imp, robot, smith, wolf
from tools.art.kit.gltf import Model, glb
from tools.art.kit.paint import png
from tools.art.kit.space import Array
from tools.art.kit.synth import SoundFormat, encode
from tools.art.maps import arena, field, ground, keep, tiled, village
from tools.art.props import camp, dungeon, farm, houses, loot, market, plants, stones, volcano, weapons
from tools.art.starters import platformer, racer, shooter

Files: TypeAlias = dict[str, Callable[[], bytes]]
T = TypeVar("T")

ASSETS = Path(__file__).parents[2] / "assets"
ENGINE = Path(__file__).parents[2] / "engine"


def _named(*functions: Callable[[], T]) -> dict[str, Callable[[], T]]:
    return {function.__name__: function for function in functions}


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
ITEMS = _named(weapons.sword, weapons.hammer, loot.arrow, loot.coin, loot.potion, loot.key, loot.herb)
SMALL_PROPS = _named(
    *(plants.oak, plants.maple, plants.birch, plants.pine, plants.snag, plants.stump),
    *(plants.bush, plants.reeds, plants.tuft, plants.asters),
    *(stones.rock, stones.crag, stones.peak, stones.mountain),
    *(stones.pillar, stones.broken_pillar, stones.arch, stones.wall),
    *(camp.fence, camp.brazier, camp.campfire, camp.tent),
    *(market.lantern, market.shrine, market.forge, market.anvil, market.barrels, market.bench, market.bunting),
    *(farm.pumpkins, farm.haystack, farm.scarecrow, farm.jetty),
    *(volcano.basalt, volcano.obelisk, volcano.parapet, volcano.seal, volcano.nest, dungeon.bones),
)
BUILDINGS = _named(
    *(houses.cottage, houses.farmhouse, houses.smithy, houses.hall, houses.windmill, houses.sails, houses.gate),
    *(market.well, market.stall, farm.cart, volcano.cave, volcano.throne),
)
"""A map has few of each, so they may have more triangles."""
TEXTURES = _named(
    *(ground.grass, ground.path, ground.leaves, ground.paving),
    *(ground.cobbles, ground.dungeon_floor, ground.slabs, ground.cinders),
)
MAPS = {"village": village.plan, "field": field.plan, "boss": arena.plan}
ICONS = {name: partial(icons.icon, name) for name in icons.SUBJECTS}
FACES = {name: partial(icons.face, build) for name, build in VILLAGERS.items()}
EFFECTS = _named(
    *(sounds.swing, sounds.hit, sounds.hurt, sounds.mob_death, sounds.hero_death, sounds.step, sounds.roll),
    *(sounds.heavy_swing, sounds.spin, sounds.cast, sounds.blast, sounds.block, sounds.arrow, sounds.roar, sounds.slam),
    *(sounds.coin, sounds.drink, sounds.level_up, sounds.quest, sounds.talk, sounds.buy, sounds.door, sounds.save),
    *(sounds.ui_move, sounds.ui_use, sounds.ui_back),
)
MUSIC = _named(
    *(music.title_music, music.village_music, music.field_music),
    *(music.dungeon_music, music.boss_music, music.ending_music),
)
BUILT_IN = _named(starter.box, starter.sphere, starter.cylinder, starter.cone) | {"robot": robot.build}
TEMPLATE = _named(starter.gem, plants.pine, starter.jelly, starter.magma)
"""The models of the game that `emberframe new` writes."""


def _models(folder: str, builds: Mapping[str, Callable[[], Model]]) -> Files:
    def write(name: str) -> bytes:
        return glb(name, builds[name]())

    return {f"{folder}/{name}.glb": partial(write, name) for name in builds}


def _images(folder: str, paints: Mapping[str, Callable[[], Array]]) -> Files:
    def write(name: str) -> bytes:
        return png(paints[name]())

    return {f"{folder}/{name}.png": partial(write, name) for name in paints}


def _sounds(folder: str, plays: Mapping[str, Callable[[], Array]], kind: SoundFormat) -> Files:
    def write(name: str) -> bytes:
        return encode(plays[name](), kind)

    return {f"{folder}/{name}.{kind.lower()}": partial(write, name) for name in plays}


FILES: Files = {
    **_models("models", CHARACTERS | VILLAGERS | ITEMS | SMALL_PROPS | BUILDINGS),
    **_images("textures", TEXTURES),
    **{path: write for name, plan in MAPS.items() for path, write in tiled.files(name, plan).items()},
    "maps/dungeon.glb": keep.level,
    **_images("textures/icons", ICONS),
    **_images("textures/faces", FACES),
    **_sounds("sounds", EFFECTS, "WAV"),
    **_sounds("sounds", MUSIC, "OGG"),
}
"""By their paths under `ASSETS`."""
ENGINE_FILES: Files = {
    **_models("content/builtin", BUILT_IN),
    **_models("cli/templates/island/assets/models", TEMPLATE),
    **_sounds("cli/templates/island/assets/sounds", {"gem": sounds.coin, "hurt": sounds.hurt}, "WAV"),
    **_models("cli/templates/platformer/assets/models", platformer.MODELS),
    **_sounds("cli/templates/platformer/assets/sounds", platformer.EFFECTS, "WAV"),
    **_sounds("cli/templates/platformer/assets/sounds", platformer.MUSIC, "OGG"),
    "cli/templates/platformer/assets/maps/sky.glb": platformer.level.build,
    **{f"cli/templates/racer/assets/{path}": write for path, write in racer.FILES.items()},
    **{f"cli/templates/shooter/assets/{path}": write for path, write in shooter.FILES.items()},
}
"""By their paths under `ENGINE`."""
