"""Text decoding and Unicode normalisation. An encoding is never guessed."""

import codecs
import re
import unicodedata
from contextlib import suppress
from os import PathLike
from typing import Literal

import webencodings

from engine.base.errors import ContentError

_PIECE = re.compile(r".{1,500}(?![^\0-\x7f])|.{500}", re.DOTALL)  # ends before an ASCII character, where it can


def decode_text(
    data: bytes,
    path: str | PathLike[str],
    encoding: str = "utf-8",
    *,
    errors: str = "strict",
    remedy: str = "save the file as UTF-8",
) -> str:
    """Decode by the byte order mark, as UTF-8, or else in the declared `encoding`. Lines end in a line feed."""
    if encoding != "utf-8":
        with suppress(UnicodeDecodeError):
            return _decode(data, "utf-8", "strict")
    try:
        text = _decode(data, encoding, errors)
    except UnicodeDecodeError as error:
        line = _decode(data[: len(data) - len(error.object) + error.start], encoding, "replace").count("\n") + 1
        cause = f"the byte {error.object[error.start]:#04x} is not valid {error.encoding.upper()}"
        raise ContentError(path, f"line {line}: {cause}; {remedy}") from None
    if "\0" in text and "\0" in text.rstrip("\0"):
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = "holds a zero byte, as do binary files, UTF-32, and UTF-16 with no byte order mark"
        raise ContentError(path, f"line {line}: {cause}; {remedy}")
    return text


def decode_lossy(data: bytes) -> str:
    """Invalid UTF-8 becomes U+FFFD. For text in which that is harmless or is refused later, such as shader source."""
    return _decode(data, "utf-8", "replace")


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Normalise in pieces, since sorting a run of combining marks takes quadratic time."""
    if text.isascii():
        return text
    return "".join([unicodedata.normalize(form, piece) for piece in _PIECE.findall(text)])


def _decode(data: bytes, encoding: str, errors: str) -> str:
    text: str = webencodings.decode(data, webencodings.Encoding(encoding, codecs.lookup(encoding)), errors)[0]
    # Tools stack byte order marks, and old ones end a file with Ctrl-Z.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
