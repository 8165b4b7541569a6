"""Ready-made menus that any game can push. A game's own string tables override the words in text/."""

from engine.base.lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
