"""SPIR-V, to and from the IR."""

from engine.shader.spirv.reader import read
from engine.shader.spirv.writer import write

__all__ = ["read", "write"]
