"""SPIR-V, to and from the IR and its own text."""

from engine.shader.spirv.assembler import assemble
from engine.shader.spirv.disassembler import disassemble
from engine.shader.spirv.reader import read
from engine.shader.spirv.writer import write

__all__ = ["assemble", "disassemble", "read", "write"]
