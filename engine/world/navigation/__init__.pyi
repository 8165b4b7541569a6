from engine.world.navigation.bake import DEFAULT_PROFILE, Profile
from engine.world.navigation.colliders import Colliders
from engine.world.navigation.flow_field import FlowField
from engine.world.navigation.navigator import Navigator, standing

__all__ = ["DEFAULT_PROFILE", "Colliders", "FlowField", "Navigator", "Profile", "standing"]
