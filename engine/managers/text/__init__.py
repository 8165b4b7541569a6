"""String tables, fonts and labels in the world."""

from engine.managers.text.labels import WorldLabel, WorldMarker
from engine.managers.text.manager import TextMgr

__all__ = ["TextMgr", "WorldLabel", "WorldMarker"]
