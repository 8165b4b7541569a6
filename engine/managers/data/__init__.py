"""Assets, tables and saved games."""

from engine.managers.data.manager import DataMgr
from engine.managers.data.saves import SaveError, SaveSlots

__all__ = ["DataMgr", "SaveError", "SaveSlots"]
