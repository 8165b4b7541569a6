"""Emberframe: a Direct3D-style 3D game engine.

Games import from here, and from `engine.d3d`, `engine.shader` and `engine.testing`. `engine.cli.main` runs a command.
All else is private.
"""

from engine.base.lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__, submodules=("d3d", "shader", "testing"))
