"""Where a map's objects are, whether it was made in Tiled or in Blender."""

from pyglm import glm

from engine import MapMgr, MapObject


def place_of(level: MapMgr, thing: MapObject) -> glm.vec3:
    x, z = thing.position
    return level.on_ground((x, z)) if thing.elevation is None else glm.vec3(x, thing.elevation, z)


def markers(level: MapMgr, name: str) -> list[glm.vec3]:
    """The places of all spawns of that name. Blender ends those of copies in .001 and so on."""
    return [place_of(level, thing) for thing in level.objects("spawn") if thing.name.partition(".")[0] == name]
