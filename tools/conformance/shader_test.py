"""Reads vkd3d's `.shader_test` files, as they apply to shader model 5."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SHADER_MODEL = 5.0

_SECTION = re.compile(r"^\[((?:require|test|(?:pixel|vertex) shader)[^\]\n]*)\]$", re.MULTILINE)
_QUALIFIER = re.compile(r"(todo|bug|if)(?:\(([^)]*)\))?\s+")
_FAILURE = re.compile(r"\b(?:fail|notimpl)(?:\(([^)]*)\))?")
_PROBE = re.compile(r"probe\s*\(([^)]*)\)\s*(\w+)\s*\(([^)]*)\)\s*(\d*)")
_COMPARISONS = {"<": operator.lt, ">=": operator.ge}


@dataclass(frozen=True)
class Shader:
    stage: str
    source: str  # padded, so that its lines have their numbers in the file
    must_fail: bool


@dataclass(frozen=True)
class Uniform:
    offset: int  # in words
    words: NDArray[np.uint32]


@dataclass(frozen=True)
class Draw:
    pass


@dataclass(frozen=True)
class Probe:
    text: str
    rows: slice
    columns: slice
    words: NDArray[np.uint32]
    ulps: int

    def matches(self, image: NDArray[np.float32]) -> bool:
        found = image.view(np.uint32)[self.rows, self.columns, : len(self.words)]
        return bool((abs(_in_order(found) - _in_order(self.words)) <= self.ulps).all())


Step = Shader | Uniform | Draw | Probe


def read(text: str) -> Iterator[Step]:
    """`[require]` is passed over, so a test meant for another shader model counts, and most likely fails."""
    headers, must_fail = [*_SECTION.finditer(text)], False
    for header, following in zip(headers, [*headers[1:], None], strict=True):
        body = text[header.end() : following.start() if following else None]
        body = re.sub(r"^%.*", "", body, flags=re.MULTILINE)
        if header[1] == "test" and not must_fail:
            yield from filter(None, map(_command, body.splitlines()))
        elif "shader" in header[1]:
            must_fail = any(_holds(condition) for condition in _FAILURE.findall(header[1]))
            stage, padding = "ps" if header[1].startswith("pixel") else "vs", "\n" * text.count("\n", 0, header.end())
            yield Shader(stage, padding + body, must_fail)


def _holds(condition: str) -> bool:
    """Such as "sm>=4&sm<6"; an empty one holds."""
    terms = re.findall(r"sm(<|>=)([\d.]+)", condition)
    return all(_COMPARISONS[sign](SHADER_MODEL, float(model)) for sign, model in terms)


def _command(line: str) -> Step | None:
    line = line.strip()
    while qualifier := _QUALIFIER.match(line):  # todo and bug mark the gaps of vkd3d and its drivers, not ours
        if qualifier[1] == "if" and not _holds(qualifier[2]):
            return None
        line = line[qualifier.end() :]
    if probe := _PROBE.match(line):
        left, top, *far = map(int, probe[1].split(","))
        right, bottom = far or (left + 1, top + 1)
        words = _words(probe[3].split(","), is_float=probe[2] in ("rgba", "f32"))
        return Probe(line, slice(top, bottom), slice(left, right), words, int(probe[4] or 0))
    match line.split():
        case []:
            return None
        case ["draw", "quad"]:
            return Draw()
        case ["uniform", offset, kind, *values]:
            return Uniform(int(offset), _words(values, is_float=kind.startswith("float")))
    raise ValueError(f"cannot run {line!r}")


def _words(texts: list[str], is_float: bool) -> NDArray[np.uint32]:
    if is_float:
        with np.errstate(over="ignore"):  # the tests spell infinity as a huge number
            return np.array([float(re.sub(r"(?<=[\d.])f", "", text)) for text in texts], np.float32).view(np.uint32)
    return np.array([int(text, 0) & 0xFFFF_FFFF for text in texts], np.uint32)


def _in_order(words: NDArray[np.uint32]) -> NDArray[np.int64]:
    """Number the floats so that neighbours differ by one."""
    magnitudes = (words & 0x7FFF_FFFF).astype(np.int64)
    return np.where(words >> 31, -magnitudes, magnitudes)
