"""Typed tables, from CSV, Excel workbooks, JSON or TOML. A schema is a dataclass with one field per column."""

from engine.base.lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
