"""Named actions and axes over keyboard, mouse and pads."""

from engine.managers.key.actions import Conflict
from engine.managers.key.manager import KeyMgr

__all__ = ["Conflict", "KeyMgr"]
