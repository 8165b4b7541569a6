"""Typed settings, kept in the user's folder."""

from engine.managers.option.manager import OptionMgr
from engine.managers.option.settings import Setting

__all__ = ["OptionMgr", "Setting"]
