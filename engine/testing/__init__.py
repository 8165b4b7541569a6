"""Test scenes and shaders with no screen. The fixtures `play`, `replay` and `golden` come with the pytest plugin."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.testing.golden import Golden
    from engine.testing.run import Run
    from engine.testing.shaders import run_compute, run_shader, trace_shader

# The names load on first use, so that a scene test does not import the shader tools.
_HOMES = {
    "Golden": "golden",
    "Run": "run",
    "run_compute": "shaders",
    "run_shader": "shaders",
    "trace_shader": "shaders",
}
__all__ = ["Golden", "Run", "run_compute", "run_shader", "trace_shader"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
