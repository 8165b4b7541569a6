"""SPIR-V as words: the header, the framing of instructions, and strings."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from engine.base.limits import SHADER_INSTRUCTIONS, SPIRV_BYTES
from engine.shader.errors import ShaderError

MAGIC = 0x07230203
NEWEST = (1, 6)
LONGEST_INSTRUCTION = 0xFFFF

Words = tuple[int, ...]
Instruction = tuple[int, Words]  # the opcode and the operands


class Header(NamedTuple):
    version: tuple[int, int]
    generator: int
    bound: int  # all ids are less


def decode(bytecode: bytes) -> tuple[Header, list[Instruction]]:
    if len(bytecode) > SPIRV_BYTES.most:
        raise ShaderError(SPIRV_BYTES.exceeded(len(bytecode)))
    order = {struct.pack(f"{order}I", MAGIC): order for order in "<>"}.get(bytes(bytecode[:4]))
    if order is None:
        raise ShaderError("this is not SPIR-V: it does not start with the magic number; compile or assemble it first")
    if len(bytecode) % 4 or len(bytecode) < 20:
        raise ShaderError(f"the SPIR-V is cut short: {len(bytecode)} bytes are not a header and whole words")
    words = struct.unpack(f"{order}{len(bytecode) // 4}I", bytecode)
    header = Header((words[1] >> 16 & 0xFF, words[1] >> 8 & 0xFF), words[2], words[3])
    if not (1, 0) <= header.version <= NEWEST:
        raise ShaderError("SPIR-V {}.{} is not supported; use 1.0 to {}.{}".format(*header.version, *NEWEST))
    instructions = []
    at, total = 5, len(words)
    while at < total:
        end = at + (words[at] >> 16)
        if not at < end <= total:
            raise ShaderError(f"the SPIR-V is damaged or cut short: the instruction at word {at} has a wrong length")
        instructions.append((words[at] & 0xFFFF, words[at + 1 : end]))
        if len(instructions) > SHADER_INSTRUCTIONS.most:
            raise ShaderError(SHADER_INSTRUCTIONS.passed)
        at = end
    return header, instructions


def encode(header: Header, words: Sequence[int]) -> bytes:
    major, minor = header.version
    return struct.pack(
        f"<{5 + len(words)}I", MAGIC, major << 16 | minor << 8, header.generator, header.bound, 0, *words
    )


def frame(opcode: int, operands: Sequence[int]) -> list[int]:
    if len(operands) >= LONGEST_INSTRUCTION:
        raise ShaderError(f"an instruction needs {len(operands):,} operands, more than SPIR-V can hold; split the data")
    return [(len(operands) + 1) << 16 | opcode, *operands]


def encode_text(text: str) -> Words:
    data = text.encode(errors="replace")
    count = len(data) // 4 + 1
    return struct.unpack(f"<{count}I", data.ljust(4 * count, b"\0"))


def decode_text(words: Words) -> tuple[str, Words]:
    """Return the string at the start of `words`, and the words after it."""
    data, zero, _ = struct.pack(f"<{len(words)}I", *words).partition(b"\0")
    if not zero:
        raise ShaderError("the SPIR-V is damaged: a string has no end")
    return data.decode(errors="replace"), words[len(data) // 4 + 1 :]
