"""Test scenes and shaders with no screen. The fixtures `play`, `replay` and `golden` come with the pytest plugin."""

from engine.base.lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
