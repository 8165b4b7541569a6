"""Emberframe: a Direct3D-style 3D game engine.

Games import from here, and from `engine.d3d`, `engine.shader` and `engine.testing`. `engine.cli.main` runs a command.
All else is private.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine._api import *  # noqa: F403
else:
    # The names load on first use, so that the compiler can be imported without the rest.

    def __getattr__(name: str) -> object:
        if name in ("d3d", "shader", "testing"):
            return _load(name)
        if (name.islower() and name not in ("__all__", "__version__")) or not hasattr(api := _load("_api"), name):
            raise AttributeError(f"module 'engine' has no attribute {name!r}")
        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*_load("_api").__all__, "d3d", "shader", "testing"]

    def _load(module: str) -> object:
        from importlib import import_module

        return import_module(f"engine.{module}")
