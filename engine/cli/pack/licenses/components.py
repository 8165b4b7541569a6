"""A component is a piece of software with its licence. The native libraries' are listed in `libraries.toml`."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

_TEXTS = Path(__file__).with_name("texts")


@dataclass(frozen=True)
class Component:
    name: str
    version: str = ""
    license: str = ""
    source: str = ""
    texts: dict[str, bytes] = field(default_factory=dict, compare=False)
    """By their paths in the folder `LICENSES`."""

    @property
    def is_covered(self) -> bool:
        return bool(self.texts) or self.license == "public domain"


class Library(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of `libraries.toml`, which explains the fields."""

    license: str
    source: str
    copyright: str = ""
    files: tuple[str, ...] = ()
    inside: tuple[str, ...] = ()
    see: str = ""

    def is_named(self, file: str) -> bool:
        return any(re.match(rf"(lib)?({name})(?![a-z_])", file, re.IGNORECASE) for name in self.files)

    def is_in(self, file: str) -> bool:
        return any(re.fullmatch(pattern, file) for pattern in self.inside)


@cache
def libraries() -> dict[str, Library]:
    table = tomllib.loads(Path(__file__).with_name("libraries.toml").read_text(encoding="utf-8"))
    return msgspec.convert(table, dict[str, Library])


def standard_texts(expression: str) -> Iterator[tuple[str, str]]:
    """The identifier and the text of each licence in an SPDX expression for which we have one."""
    for word in dict.fromkeys(re.findall(r"[\w.-]+", expression)):
        identifier = word.removesuffix("-only").removesuffix("-or-later")
        if (path := _TEXTS / f"{identifier}.txt").is_file():
            yield identifier, path.read_text(encoding="utf-8")


def folder_name(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name).strip("-.")
