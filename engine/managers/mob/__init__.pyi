from engine.managers.mob.columns import MobColumns, MobState
from engine.managers.mob.handle import Mob
from engine.managers.mob.kinds import MobKind
from engine.managers.mob.manager import MobEvents, MobMgr

__all__ = ["Mob", "MobColumns", "MobEvents", "MobKind", "MobMgr", "MobState"]
