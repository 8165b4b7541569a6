"""The world that the map manager owns for each scene: entities, their bodies, and queries."""

from engine.managers.world.entity import Entity
from engine.managers.world.group import EntityGroup
from engine.managers.world.joints import Joint
from engine.managers.world.light import Light
from engine.managers.world.queries import RayHits
from engine.managers.world.rigid import Contact
from engine.managers.world.vehicle import Vehicle
from engine.managers.world.world import Touch, World
from engine.managers.world.worlds import Worlds

__all__ = ["Contact", "Entity", "EntityGroup", "Joint", "Light", "RayHits", "Touch", "Vehicle", "World", "Worlds"]
