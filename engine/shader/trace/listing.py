"""The text that a trace quotes: a shader's source if that can be found, and else its assembly."""

import re
from contextlib import suppress
from pathlib import Path

from engine.base.text import decode_lossy
from engine.shader import ir, spirv
from engine.shader.errors import Position, ShaderError
from engine.shader.sources import read_source

_INSTRUCTION = re.compile(r"\s*(?:(%[\w.]+)\s*=\s*)?(Op[A-Z]\w*)")


class Listing:
    def __init__(self, bytecode: bytes, name: str = "shader", assembly: str | None = None) -> None:
        """`assembly` is the text that the bytecode was made from, if there is any."""
        self.module = spirv.read(bytecode)
        self._lines: dict[str, list[str]] = {}
        positions = (inst.position for function in self.module.functions for inst in ir.insts_in(function.body))
        files = {position.file for position in positions if position}
        for file in files:
            self._find(file, Path(name).parent)
        self.is_assembly = not self._lines
        if self.is_assembly:
            lines = self._lines[name] = (assembly or spirv.disassemble(bytecode)).split("\n")
            self.module = spirv.read(spirv.assemble(_numbered(lines, name), name))

    def __getitem__(self, position: Position | None) -> str:
        lines = self._lines.get(position.file, []) if position else []
        return lines[position.line - 1].strip() if position and 0 < position.line <= len(lines) else ""

    def _find(self, file: str, beside: Path) -> None:
        for path in (Path(file), beside / Path(file).name):
            with suppress(ShaderError):
                self._lines[file] = decode_lossy(read_source(path)).split("\n")
                return


def _numbered(lines: list[str], name: str) -> str:
    """Give each instruction of a function its own line as its position, and its id as its name."""
    head, names, code = list[str](), list[str](), list[str]()
    for number, line in enumerate(lines, 1):
        result, opcode = match.groups() if (match := _INSTRUCTION.match(line)) else (None, None)
        if not code and opcode != "OpFunction":
            head.append(line)
        elif opcode not in ("OpLine", "OpNoLine"):
            names += [f'OpName {result} "{result}"'] * bool(result)
            code += [f"OpLine %.listing {number} 0"] * bool(opcode and code) + [line]
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    return "\n".join([*head, f'%.listing = OpString "{quoted}"', *names, *code])
