from engine.runtime.screens.menu import Menu
from engine.runtime.screens.options import OptionsScreen
from engine.runtime.screens.pause import PauseScreen
from engine.runtime.screens.saves import SavesScreen
from engine.runtime.screens.title import TitleScreen

__all__ = ["Menu", "OptionsScreen", "PauseScreen", "SavesScreen", "TitleScreen"]
