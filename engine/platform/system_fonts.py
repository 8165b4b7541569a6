"""Font fallback: finds an installed face that has some characters."""

import os
import re
import sys
from functools import cache
from pathlib import Path

from engine.platform.glyphs import Face

# Starts of file names, best first. They are sans-serif faces, and bold ones where there are any, like the built-in one.
_PAN_CJK = ("notosanscjk-bold", "notosanscjk", "sourcehansans")
_KOREAN = ("notosanskr", "malgunbd", "malgun", "applesdgothicneo", "nanumgothic")
_JAPANESE = ("notosansjp", "yugothb", "meiryo", "msgothic", "ヒラギノ角", "ipag")
_CHINESE = ("notosanssc", "msyhbd", "msyh", "msjh", "pingfang", "hiragino sans gb", "wqy")
_GENERAL = (
    *(
        "notosans-bold.",
        "notosansarabic-",
        "notosanshebrew-",
        "notosansthai-",
        "notosansdevanagari-",
        "dejavusans-bold.",
    ),
    *("segoeuib", "nirmalab", "leelauib", "arialbd", "arial unicode", "notosans"),
)
_EMOJI = ("notocoloremoji", "seguiemj", "apple color emoji", "twemoji")
_BY_LANGUAGE = {"ko": _KOREAN, "ja": _JAPANESE, "zh": _CHINESE}

# The same Han character is drawn differently by region, and a collection holds a face for each.
_REGIONS = {"ko": "KR", "ja": "JP", "zh": "SC", "zh-tw": "TC", "zh-hant": "TC", "zh-hk": "HK"}


def system_face(characters: str, language: str, *, emoji: bool = False) -> Face | None:
    """The installed face that suits `language` best, among those that have all the `characters`.

    With `emoji`, only a colour font will do.
    """
    files = _ranked_files(_font_folders(), language.lower().split("-")[0], emoji)
    region = _REGIONS.get(language.lower()) or _REGIONS.get(language.lower().split("-")[0], "SC")
    faces = (_face_for(file, region) for file in files)
    return next((face for face in faces if face.has(characters) and (face.has_color or not emoji)), None)


def font_advice(character: str) -> str:
    """What a player should do to get a font that has `character`."""
    if sys.platform == "win32":
        return "add the language in Settings, which installs its fonts"
    if sys.platform == "darwin":
        return "download a font for the language in Font Book"
    is_cjk = re.match("[\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]", character)
    if "\U0001f000" <= character < "\U0001fb00":
        return "install the package fonts-noto-color-emoji"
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
def _ranked_files(folders: tuple[str, ...], language: str, emoji: bool) -> list[Path]:
    preferred = (
        _EMOJI if emoji else (*_BY_LANGUAGE.get(language, ()), *_PAN_CJK, *_CHINESE, *_JAPANESE, *_KOREAN, *_GENERAL)
    )

    def rank(file: Path) -> tuple[int, bool, Path]:
        name = file.name.lower()
        return (
            next((n for n, start in enumerate(preferred) if name.startswith(start)), len(preferred)),
            "-bold." not in name,
            file,
        )

    files = (file for folder in folders for file in Path(folder).expanduser().rglob("*.[oOtT][tT][fFcC]"))
    # Apple's LastResort claims every character, and draws each as a box.
    return sorted((file for file in files if not file.name.startswith("LastResort")), key=rank)


@cache
def _face_for(file: Path, region: str) -> Face:
    first = Face(file)
    faces = (Face(file, index) for index in range(1, min(first.collection_size, 64)))
    return next((face for face in (first, *faces) if region in face.family.split()), first)
