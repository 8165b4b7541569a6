from engine.managers.map.level import Level, MapObject
from engine.managers.map.manager import MapMgr
from engine.managers.world.ray_hit import RayHit
from engine.world.collision import Shape
from engine.world.navigation import FlowField

__all__ = ["FlowField", "Level", "MapMgr", "MapObject", "RayHit", "Shape"]
