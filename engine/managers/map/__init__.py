"""The map manager, and the values that describe a map."""

from engine.base.lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
