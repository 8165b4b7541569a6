"""The props, ground textures and maps, by name."""

from tools.art import camp, dungeon, farm, ground, houses, market, plants, stones, volcano
from tools.art.maps import arena, field, village

SMALL_PROPS = (
    *(plants.oak, plants.maple, plants.birch, plants.pine, plants.snag, plants.stump),
    *(plants.bush, plants.reeds, plants.tuft, plants.asters),
    *(stones.rock, stones.crag, stones.peak, stones.mountain),
    *(stones.pillar, stones.broken_pillar, stones.arch, stones.wall),
    *(camp.fence, camp.brazier, camp.campfire, camp.tent),
    *(market.lantern, market.shrine, market.forge, market.anvil, market.barrels, market.bench, market.bunting),
    *(farm.pumpkins, farm.haystack, farm.scarecrow, farm.jetty),
    *(dungeon.dungeon_wall, dungeon.dungeon_door, dungeon.torch, dungeon.chest, dungeon.stairs, dungeon.bones),
    *(volcano.basalt, volcano.obelisk, volcano.parapet, volcano.seal),
)
BUILDINGS = (
    *(houses.cottage, houses.farmhouse, houses.smithy, houses.hall, houses.windmill, houses.sails, houses.gate),
    *(market.well, market.stall, farm.cart, volcano.cave, volcano.throne),
)
"""A map has few of each, so they may have more triangles."""
TEXTURES = (
    *(ground.grass, ground.path, ground.leaves, ground.paving),
    *(ground.cobbles, ground.dungeon_floor, ground.slabs, ground.cinders),
)
MAPS = {"village": village.plan, "field": field.plan, "boss": arena.plan}
