from engine.managers.map.level import Level, MapObject
from engine.managers.map.manager import MapMgr
from engine.world.collision import Shape
from engine.world.hits import RayHit
from engine.world.navigation import FlowField

__all__ = ["FlowField", "Level", "MapMgr", "MapObject", "RayHit", "Shape"]
