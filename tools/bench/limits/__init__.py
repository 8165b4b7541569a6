"""Files of any size along each dimension that has a limit, for the benchmarks here and for tests/test_limits.py."""

from tools.bench.limits import data, maps, media, shaders
from tools.bench.limits.case import CASES, Case

__all__ = ["CASES", "Case", "data", "maps", "media", "shaders"]
