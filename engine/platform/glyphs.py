"""Finds a typeface for a character and draws the character with it, through Pillow's FreeType."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

_PROBE_SIZE = 24
_NEVER_A_CHARACTER = "\U0010ffff"

# Starts of file names, best first. They are sans-serif faces, and bold ones where there are any, like the built-in one.
_PAN_CJK = ("notosanscjk-bold", "notosanscjk", "sourcehansans")
_KOREAN = ("notosanskr", "malgunbd", "malgun", "applesdgothicneo", "nanumgothic")
_JAPANESE = ("notosansjp", "yugothb", "meiryo", "msgothic", "ヒラギノ角", "ipag")
_CHINESE = ("notosanssc", "msyhbd", "msyh", "msjh", "pingfang", "hiragino sans gb", "wqy")
_GENERAL = ("dejavusans-bold.", "notosans-bold.", "segoeuib", "arialbd", "arial unicode", "notosans")
_BY_LANGUAGE = {"ko": _KOREAN, "ja": _JAPANESE, "zh": _CHINESE}

# The same Han character is drawn differently by region, and a collection holds a face for each.
_REGIONS = {"ko": "KR", "ja": "JP", "zh": "SC", "zh-tw": "TC", "zh-hant": "TC", "zh-hk": "HK"}


@dataclass(frozen=True, slots=True)
class Bitmap:
    coverage: NDArray[np.uint8]
    left: int  # from the pen
    top: int  # from the baseline, downwards


@dataclass(frozen=True, slots=True)
class Face:
    """One typeface: a file or a file's bytes, and which face of a collection. Sizes are in pixels to the em."""

    source: Path | bytes = field(repr=False)
    index: int = 0

    @property
    def family(self) -> str:
        """Raises `OSError` if this is not a font."""
        return _open(self, _PROBE_SIZE).getname()[0] or ""

    def has(self, character: str) -> bool:
        # Pillow does not tell, but all that a face lacks comes out as the same placeholder.
        try:
            return self._looks(character) != self._looks(_NEVER_A_CHARACTER)
        except OSError:  # a damaged font, or one of fixed-size pictures
            return False

    def advance(self, text: str, size: int) -> float:
        return _open(self, size).getlength(text)

    def rasterise(self, character: str, size: int, outline: int = 0) -> Bitmap:
        """With an `outline`, the glyph comes out that many pixels fatter on every side."""
        from PIL import Image, ImageDraw

        font = _open(self, size)
        left, top, right, bottom = map(int, font.getbbox(character, anchor="ls", stroke_width=outline))
        image = Image.new("L", (right - left, bottom - top))
        ImageDraw.Draw(image).text((-left, -top), character, 255, font, anchor="ls", stroke_width=outline)
        return Bitmap(np.asarray(image), left, top)

    def _looks(self, character: str) -> tuple[float, bytes]:
        return self.advance(character, _PROBE_SIZE), self.rasterise(character, _PROBE_SIZE).coverage.tobytes()


@lru_cache(maxsize=48)
def _open(face: Face, size: int) -> FreeTypeFont:
    from PIL import ImageFont

    source = BytesIO(face.source) if isinstance(face.source, bytes) else face.source
    # The basic layout is in every build of Pillow, so text measures the same everywhere.
    return ImageFont.FreeTypeFont(source, size, face.index, layout_engine=ImageFont.Layout.BASIC)


@cache
def built_in_face() -> Face:
    """The face that comes with pygame and pygame-ce. It covers Latin, Greek and Cyrillic."""
    spec = find_spec("pygame")  # finding the package does not load it
    assert spec is not None
    assert spec.origin is not None
    return Face(Path(spec.origin).with_name("freesansbold.ttf"))


def system_face(character: str, language: str) -> Face | None:
    """The installed face that suits `language` best, among those that have `character`."""
    files = _ranked_files(_font_folders(), language.lower().split("-")[0])
    region = _REGIONS.get(language.lower()) or _REGIONS.get(language.lower().split("-")[0], "SC")
    return next((face for file in files if (face := _face_for(file, region)).has(character)), None)


def font_advice(character: str) -> str:
    """What a player should do to get a font that has `character`."""
    if sys.platform == "win32":
        return "add the language in Settings, which installs its fonts"
    if sys.platform == "darwin":
        return "download a font for the language in Font Book"
    is_cjk = re.match("[\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]", character)
    return f"install the package {'fonts-noto-cjk' if is_cjk else 'fonts-noto-core'}"


def _font_folders() -> tuple[str, ...]:
    if (chosen := os.environ.get("EMBERFRAME_FONTS")) is not None:
        return tuple(filter(None, chosen.split(os.pathsep)))
    if sys.platform == "win32":
        return tuple(map(os.path.expandvars, (r"%WINDIR%\Fonts", r"%LOCALAPPDATA%\Microsoft\Windows\Fonts")))
    if sys.platform == "darwin":
        return "/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"
    shared = (os.environ.get("XDG_DATA_DIRS") or "").split(":")
    roots = ("/usr/share", "/usr/local/share", "~/.local/share", *filter(None, shared))
    return *dict.fromkeys(f"{root}/fonts" for root in roots), "~/.fonts"


@cache
def _ranked_files(folders: tuple[str, ...], language: str) -> list[Path]:
    preferred = (*_BY_LANGUAGE.get(language, ()), *_PAN_CJK, *_CHINESE, *_JAPANESE, *_KOREAN, *_GENERAL)

    def rank(file: Path) -> tuple[int, Path]:
        name = file.name.lower()
        return next((n for n, start in enumerate(preferred) if name.startswith(start)), len(preferred)), file

    files = (file for folder in folders for file in Path(folder).expanduser().rglob("*.[oOtT][tT][fFcC]"))
    # Apple's LastResort claims every character, and draws each as a box.
    return sorted((file for file in files if not file.name.startswith("LastResort")), key=rank)


@cache
def _face_for(file: Path, region: str) -> Face:
    return next((face for face, family in _faces_in(file) if region in family.split()), Face(file))


def _faces_in(file: Path) -> Iterator[tuple[Face, str]]:
    for index in range(64):
        try:
            yield Face(file, index), Face(file, index).family
        except OSError:
            return
