"""Edits that leave a file nearly right, so that they get past its syntax: a word, a value or an operand at a time."""

import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from tools.fuzz.framing import glb, repaired, split_glb
from tools.fuzz.seeds import Seeds
from tools.fuzz.targets import Target

_TOKEN = re.compile(r"%?[A-Za-z_]\w*|\d[\w.]*|\s+|.", re.DOTALL)
_QUOTED = re.compile(r'"([\w -]+)"')
_INTEGERS = [0, 1, 2, 3, 4, 7, 8, 16, 32, 255, 256, 4096, 65_535, 65_536, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 10**30]
_NUMBERS = [*map(str, _INTEGERS), "-1", "0.5", "-0.0", "1e-45", "1e-320", "1e9", "-1e9", "3e38", "1e999", "9" * 400]
_NUMBERS += ["9" * 5000, "0x" + "f" * 4000]  # too long for Python to read, and to print
_ODD_TEXT = [
    "",
    " ",
    "\0",
    "\n",
    "\\",
    '"',
    "é",
    "한",
    "²",
    "٣",
    "nan",
    "inf",
    "..",
    "/",
    "\\ud800",
    "\ufeff",
    "x" * 300,
]
_ODD_VALUES: list[object] = [None, True, -1, 0.5, 1e-320, 1e9, -1e9, 3e38, 1e999, float("nan"), 10**400, "\ud800"]
_ODD_VALUES += [[], {}, [[]], [None]]
_TEXT_SUFFIXES = (
    ".comp",
    ".csv",
    ".frag",
    ".fx",
    ".glsl",
    ".hlsl",
    ".hlsli",
    ".jsonl",
    ".mtl",
    ".obj",
    ".spvasm",
    ".tmx",
    ".toml",
    ".tsv",
    ".tsx",
    ".tx",
    ".vert",
)
_JSON_SUFFIXES = (".gltf", ".json", ".tj", ".tmj", ".tsj")


class Mutator:
    def __init__(self, target: Target, seeds: Seeds) -> None:
        texts = [content.decode(errors="ignore") for content in seeds.values()]
        code = " ".join(" ".join(_QUOTED.findall(path.read_text(encoding="utf-8"))) for path in target.files)
        self._words = sorted({word for text in (code, *texts) for word in re.findall(r"[A-Za-z_]\w*", text)})
        self._lines = [line for text in texts for line in text.splitlines(keepends=True)]

    def mutate(self, name: str, data: bytes, dice: Random) -> bytes:
        suffix = Path(name).suffix
        if suffix == ".glb":
            text, binary = split_glb(data)
            return glb(self._json(text, dice), binary) if dice.random() < 0.8 else glb(text, _field(binary, dice))
        if suffix in _JSON_SUFFIXES:
            return self._json(data, dice)
        if suffix in _TEXT_SUFFIXES:
            return self._text(data, dice)
        return _instruction(data, dice) if suffix == ".spv" else repaired(_field(data, dice))

    def _text(self, data: bytes, dice: Random) -> bytes:
        tokens = _TOKEN.findall(data.decode(errors="surrogateescape")) or [" "]
        at = dice.choice([at for at, token in enumerate(tokens) if not token.isspace()] or [0])
        end, other = at + dice.randint(1, 12), dice.randrange(len(tokens))
        match dice.choice(["swap"] * 6 + ["odd", "cut", "copy", "replace", "repeat", "line"]):
            case "swap":
                tokens[at] = self._like(tokens[at], tokens, dice)
            case "odd":
                tokens[at] = dice.choice(_ODD_TEXT + _NUMBERS)
            case "cut":
                del tokens[at:end]
            case "copy":
                tokens[other:other] = tokens[at:end]
            case "replace":
                tokens[other : other + 1] = tokens[at:end]
            case "repeat":
                tokens[at:end] *= dice.choice([2, 3, 40, 1100])
            case "line":
                at = next((later for later in range(at, len(tokens)) if "\n" in tokens[later]), -1)
                tokens[at] += dice.choice(self._lines)
        return "".join(tokens).encode(errors="surrogateescape")

    def _like(self, token: str, tokens: list[str], dice: Random) -> str:
        """A number for a number, a word for a word, and a sign for a sign."""
        if dice.random() < 0.4 and token[0].isalnum():
            return dice.choice(_NUMBERS if token[0].isdigit() else self._words)
        return dice.choice([other for other in tokens if _kind(other) == _kind(token)])

    def _json(self, data: bytes, dice: Random) -> bytes:
        try:
            places = list(_places(tree := json.loads(data)))
        except (ValueError, RecursionError):
            return self._text(data, dice)
        if not places or dice.random() < 0.1:
            return self._text(data, dice)
        (holder, key), (donor, donated) = dice.choice(places), dice.choice(places)
        match dice.choice(["like"] * 5 + ["odd", "odd", "cut", "copy", "add"]):
            case "like" if isinstance(holder[key], str):
                holder[key] = dice.choice(dice.choice([self._words, _ODD_TEXT]))
            case "like":
                holder[key] = dice.choice([dice.randrange(8), dice.choice(_INTEGERS), -dice.choice(_INTEGERS)])
            case "odd":
                holder[key] = dice.choice(_ODD_VALUES)
            case "cut":
                del holder[key]
            case "copy":
                holder[key] = json.loads(json.dumps(donor[donated]))
            case "add" if isinstance(holder, dict):
                holder[str(donated)] = json.loads(json.dumps(donor[donated]))
            case "add":
                holder.append(holder[key])
        return json.dumps(tree).encode()


def _kind(token: str) -> str:
    if token[0].isdigit():
        return "number"
    if token[0].isalpha():
        return "word"
    return "id" if token[0] == "%" and len(token) > 1 else "sign"


def _places(tree: Any) -> Iterator[tuple[Any, Any]]:
    """Each list or dict in the tree, with each of its keys."""
    for key in tree if isinstance(tree, dict) else range(len(tree) if isinstance(tree, list) else 0):
        yield tree, key
        yield from _places(tree[key])


def _field(data: bytes, dice: Random) -> bytes:
    """Put a telling number in a place where a binary field might be, which is mostly in the header."""
    size = dice.choice([1, 2, 4])
    at = dice.randrange(min(len(data), dice.choice([32, 160, len(data)])) // size + 1) * size
    if dice.random() < 0.05:
        return data[:at]
    value: int = dice.choice([*_INTEGERS, dice.randrange(128), 0x7F800000, 0x7FC00000, 0x7F7FFFFF]) % 256**size
    return data[:at] + value.to_bytes(size, "little" if dice.random() < 0.8 else "big") + data[at + size :]


def _instruction(data: bytes, dice: Random) -> bytes:
    """Change, drop, copy or move one instruction of SPIR-V, and keep the framing whole."""
    words, instructions, at = struct.unpack_from(f"<{len(data) // 4}I", data), [], 5
    while at < len(words) and words[at] >> 16:
        instructions.append([words[at] & 0xFFFF, *words[at + 1 : at + (words[at] >> 16)]])
        at += words[at] >> 16
    if not instructions:
        return _field(data, dice)
    index = dice.randrange(len(instructions))
    chosen, any_id = instructions[index], dice.randrange(words[3] or 1)
    place = dice.randrange(len(chosen))
    match dice.choice(["word"] * 6 + ["opcode", "resize", "cut", "copy", "move"]):
        case "word" if place:
            nearby = chosen[place] + dice.randint(-3, 3)
            chosen[place] = dice.choice([any_id, nearby, dice.randrange(48), dice.choice(_INTEGERS)]) % 2**32
        case "word" | "opcode":
            chosen[0] = dice.choice([dice.randrange(401), chosen[0] + dice.randint(-4, 4)]) % 2**16
        case "resize":
            chosen[1:] = dice.choice([chosen[1:-1], [*chosen[1:], any_id]])
        case "cut":
            del instructions[index]
        case "copy":
            instructions.insert(dice.randrange(len(instructions)), chosen)
        case "move":
            instructions.insert(dice.randrange(len(instructions)), instructions.pop(index))
    framed = [word for opcode, *rest in instructions for word in ((len(rest) + 1) << 16 | opcode, *rest)]
    return data[:20] + struct.pack(f"<{len(framed)}I", *framed)
