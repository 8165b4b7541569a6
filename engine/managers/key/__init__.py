"""Named actions and axes over keyboard, mouse and pads."""

from engine.managers.key.actions import Conflict
from engine.managers.key.manager import KeyMgr
from engine.managers.key.players import Player
from engine.managers.key.scripted import VirtualPad

__all__ = ["Conflict", "KeyMgr", "Player", "VirtualPad"]
