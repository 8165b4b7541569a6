"""The asset search path, and the resolution of references between files."""

import os
import posixpath
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import TypeVar
from unicodedata import normalize

from engine.base.errors import ContentError, log, suggest
from engine.base.files import read_bytes
from engine.base.internal import Internal, internal
from engine.base.limits import TEXT_BYTES, Limit
from engine.base.paths import absolute, is_file
from engine.base.references import OUTSIDE, is_within, objection
from engine.base.text import decode_text
from engine.content.letter_case import check_case, name_on_disk

T = TypeVar("T")

_CHECK = "check the name and the folder"
_LFS_POINTER = b"version https://git-lfs"
_MOST_COMPARED = 5000  # files, in looking for a name to suggest


class SearchPath:
    """Folders that are searched in order, so a mod's file hides the game's file of the same name."""

    def __init__(self, roots: Iterable[str | os.PathLike[str]], encoding: str = "utf-8") -> None:
        self.encoding = encoding  # of text files that are not Unicode
        self.roots = tuple(absolute(root) for root in roots)

    def normalize(self, name: str) -> str:
        """Return the one spelling of an asset's name, with forward slashes and no `..`."""
        if problem := objection(name):
            raise ContentError(name[:200], f"is a name {problem}")
        plain = posixpath.normpath(name.replace("\\", "/"))
        if plain.split("/")[0] == ".." or PureWindowsPath(plain).anchor:
            raise ContentError(name, "lies outside the asset folders; move the file into one and name it from there")
        return plain

    def candidates(self, name: str) -> list[Path]:
        """Every place where `name` could be, best first."""
        name = self.normalize(name)
        return [root / spelling for root in self.roots_for(name) for spelling in _spellings(name)]

    def find(self, name: str, *, hint: bool = True) -> Path:
        """With `hint`, an error suggests a similar name, which costs a scan of every folder."""
        for path in self.candidates(name):
            if is_file(path):
                self.check_case(path)
                return path
        if not (roots := self.roots_for(name)):
            raise ContentError(name, "there is no such asset, since no asset folder is set; name one with `assets`")
        folders = ", ".join(map(str, roots))
        raise ContentError(name, f"there is no such asset in {folders}; {self._nearest(name) if hint else _CHECK}")

    def contains(self, path: Path) -> bool:
        """Compares paths only. A reference must pass `is_within`, which also follows links."""
        return any(absolute(path).is_relative_to(root) for root in self.roots)

    def check_case(self, path: Path) -> None:
        """Warn if a game that finds this file here would not find it on Linux."""
        if root := next((root for root in self.roots if path.parts[: len(root.parts)] == root.parts), None):
            check_case(path, root)

    def roots_for(self, name: str) -> tuple[Path, ...]:
        """The engine's own models are found from any game, which may also replace them."""
        return (*self.roots, Path(__file__).parent) if name.startswith("builtin/") else self.roots

    def _nearest(self, name: str) -> str:
        wanted = Path(name)
        alike = [
            path.relative_to(root).as_posix()
            for root in self.roots_for(name)
            for path in islice(root.rglob("*.*"), _MOST_COMPARED)
            if path.suffix.lower() == wanted.suffix.lower() or path.stem == wanted.stem
        ]
        return suggest(name, alike) if alike else _CHECK


class Source:
    """What a reader is given: the file to read, and the way to the files that it refers to.

    Every file reached through it is recorded, even a missing one, so that a change to any of them reloads the asset.
    With no search path the file is a loose one, whose references may lead to any folder.
    """

    def __init__(
        self, path: str | os.PathLike[str], search: SearchPath | None = None, encoding: str | None = None
    ) -> None:
        self.path = Path(path)
        self.search: Internal[SearchPath | None] = search
        self.encoding: Internal[str] = encoding or (search.encoding if search else "utf-8")
        self.files: Internal[set[Path]] = {absolute(path)}
        self.placeholder_errors: Internal[dict[Path, ContentError] | None] = None
        """In play, the files that a placeholder stands in for. Elsewhere None, and each of them is an error."""
        self.warnings: Internal[list[str]] = []
        if search is not None:
            search.check_case(self.path)

    @internal
    def warn(self, warning: str) -> None:
        """Log a warning about this file, and keep it so that a cache can repeat it."""
        if warning not in self.warnings:
            self.warnings.append(warning)
            log.warning("%s: %s", self.path, warning)

    @internal
    def use_placeholder(self, file: str | Path, error: ContentError) -> None:
        """Raise `error`, unless a placeholder may stand in for `file`, which is named from this one's folder."""
        if self.placeholder_errors is None:
            raise error
        self.placeholder_errors.setdefault(absolute(self.path.parent / file), error)

    @internal
    def read(self, limit: Limit) -> bytes:
        data = read_bytes(self.path, limit)
        if data.startswith(_LFS_POINTER):
            raise ContentError(self.path, "is a Git LFS pointer in place of the real file; run `git lfs pull`")
        return data

    def read_text(self) -> str:
        """The file's text: UTF-8, what its byte order mark says, or else in the game's `text_encoding`."""
        return self.decode(self.read(TEXT_BYTES))

    @internal
    def decode(self, data: bytes, remedy: str = "save the file as UTF-8") -> str:
        remedy += ', or name its code page, as in Game(text_encoding="cp949")'
        return decode_text(data, self.path, self.encoding, remedy=remedy)

    def follow(self, reference: str, *other_spellings: str) -> "Source":
        """Return the source of the file that this one names, by a path relative to itself."""
        wanted = self._locate(reference)
        for spelling in _spellings(reference, *other_spellings):
            path = wanted if spelling == reference else self._locate(spelling)
            self.files.add(absolute(path))
            if is_file(path):
                other = Source(path, self.search, self.encoding)
                other.files, other.placeholder_errors = self.files, self.placeholder_errors
                return other
        raise ContentError(self.path, f"refers to {reference!r}, but there is no file {wanted}; {_remedy(wanted)}")

    @internal
    def check_reference(self, reference: str) -> None:
        """Check a file that is loaded later, as an asset of its own. One that is out of bounds is always an error."""
        path = self._locate(reference)
        try:
            self.follow(reference)
        except ContentError as error:
            self.use_placeholder(absolute(path), error)

    def _locate(self, reference: str) -> Path:
        if problem := objection(reference):
            raise ContentError(self.path, f"refers to {reference!r}, {problem}")
        path = Path(os.path.normpath(self.path.parent / reference.replace("\\", "/")))
        if self.search is not None and not is_within(path, self.search.roots, self.path):
            raise ContentError(self.path, f"refers to {reference!r}, {OUTSIDE}")
        return path


Reader = Callable[[Source], T]
"""Turns a file into a value, or raises `ContentError`. It may run on another thread, so it touches no manager."""


def _spellings(name: str, *others: str) -> Iterable[str]:
    """macOS stores accents and Hangul decomposed, so the name of a file from there may differ from what is typed."""
    return dict.fromkeys([name, *others, normalize("NFC", name), normalize("NFD", name)])


def _remedy(missing: Path) -> str:
    """The usual cause is letter case, which Windows and macOS forgive and Linux does not."""
    if (name := name_on_disk(missing.parent, missing.name)) and is_file(missing.parent / name):
        return f"did you mean {name!r}?"
    return "put the file there or mend the reference"
