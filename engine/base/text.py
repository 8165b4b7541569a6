"""Turns the bytes of a text file into a string, whichever editor or spreadsheet saved it."""

import codecs
import re
import unicodedata
from itertools import islice
from typing import Literal

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_ASCII_LETTER = re.compile(rb"[A-Za-z]")
# Text of KS X 1001, the everyday part of CP949. The rest is rare syllables, whose second byte may be an ASCII letter.
_EVERYDAY_KOREAN = re.compile(rb"(?:[A-Za-z]|[\xa1-\xfe]{2})+")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_PIECE = re.compile(r".{1,500}(?![^\0-\x7f])|.{500}", re.DOTALL)  # ends before an ASCII character, where it can
_WORDS_JUDGED = 1000
_BYTES_JUDGED = 1 << 20


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16, CP949 or CP1252, and end every line with a line feed. Damage becomes U+FFFD."""
    text = data.decode(_encoding(data), errors="replace")
    # Tools stack byte order marks, and old ones end a file with Ctrl-Z.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Piece by piece, since sorting a run of accents takes the square of its length."""
    if text.isascii():
        return text
    return "".join([unicodedata.normalize(form, piece) for piece in _PIECE.findall(text)])


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if 0 in data and data.rstrip(b"\0").count(0) * 8 > len(data):
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    if data.isascii() or _is_utf8(data):
        return "utf-8"
    return "cp949" if _is_korean(data) else "cp1252"


def _is_utf8(data: bytes) -> bool:
    """Another encoding's text is seldom valid UTF-8 by chance, so a file that nearly all is has merely been damaged."""
    good = data.decode("utf-8", errors="ignore")
    bad_bytes = len(data) - len(good.encode())
    return bad_bytes * 4 <= len(good) - len(good.encode("ascii", errors="ignore"))


def _is_korean(data: bytes) -> bool:
    """Most Western text is not valid CP949. Where it is, each word votes.

    Statistical detectors need more than the one or two such words that a small table holds.
    """
    try:
        data.decode("cp949")
    except UnicodeDecodeError:
        return False
    first = _NOT_ASCII.search(data)
    start = max(first.start() - 100, 0) if first else 0
    words = (match[0] for match in _WORD.finditer(data, start, start + _BYTES_JUDGED) if not match[0].isascii())
    votes = [_looks_korean(word) for word in islice(words, _WORDS_JUDGED)]
    return sum(votes) * 2 >= len(votes)


def _looks_korean(word: bytes) -> bool:
    if not _ASCII_LETTER.search(word):  # a Western word is hardly ever all accents
        return len(word) > 2 or bool(_EVERYDAY_KOREAN.fullmatch(word))
    # No Western word has six accents in a row, or one after À, which is how particles such as 이, 을 and 의 begin.
    if re.search(rb"[\xa1-\xfe]{6}|\xc0[\xa1-\xfe]", word):
        return True
    western = word.decode("cp1252", errors="replace").lstrip("¡¿«»").rstrip("«»").replace("ß", "")
    well_formed = western.isalpha() and (western.islower() or western.isupper() or western.istitle())
    return bool(_EVERYDAY_KOREAN.fullmatch(word)) and not well_formed
