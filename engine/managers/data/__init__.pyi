from engine.managers.data.manager import DataMgr
from engine.managers.data.save_file import SaveError
from engine.managers.data.saves import SaveSlots

__all__ = ["DataMgr", "SaveError", "SaveSlots"]
