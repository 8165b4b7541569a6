"""Pathfinding, flow fields and line of sight, on one layered surface that is baked from the colliders in tiles.

colliders -> geometry -> voxels -> walls, bake -> surface -> graph -> regions, distance_field -> route, flow
"""

from engine.base.lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
