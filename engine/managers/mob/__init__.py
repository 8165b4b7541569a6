"""Crowds of computer-run creatures, kept and moved as arrays."""

from engine.base.lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
