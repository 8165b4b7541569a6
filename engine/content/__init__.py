"""Finding, reading and caching assets: CPU data only."""

from engine.base.lazy import lazy_exports

__getattr__, __dir__ = lazy_exports(__name__)
