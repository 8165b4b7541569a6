"""Pathfinding, flow fields and line of sight, on one layered surface that is baked from the colliders in tiles.

colliders -> geometry -> voxels -> walls, bake -> surface -> graph -> regions, distance_field -> route, flow
"""

from engine.world.navigation.bake import Profile
from engine.world.navigation.colliders import Colliders
from engine.world.navigation.flow_field import FlowField
from engine.world.navigation.navigator import Navigator

__all__ = ["Colliders", "FlowField", "Navigator", "Profile"]
