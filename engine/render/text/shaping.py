"""Shaping: splits a line into runs of one face, script and direction, and turns them into positioned glyphs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from msgspec import Struct, field

from engine.base.errors import log
from engine.base.unicode import grapheme_boundaries
from engine.platform.glyphs import UNITS, Face, built_in_face, script_of
from engine.platform.system_fonts import font_advice, system_face
from engine.render.text.bidi import embedding_levels, visual_order
from engine.render.text.cache import FrameCache
from engine.render.text.rich import PLAIN, Style

CAP_SCALE = 0.72  # of the label on a key's icon
ICON_EMS = 1.1  # the height of that icon, and of an image
_CAP_PADDING, ICON_MARGIN = 0.26, 0.08  # ems
_IGNORED = "\u2060"  # a word joiner, which has no picture and no effect
_CONTROLS = re.compile("[\0-\t\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_INVISIBLE = re.compile("[\xad\u034f\u061c\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e0fff]")  # fmt: skip  # noqa: E501
_WORD_START = re.compile(r"(?<= )(?=[\w!-~])")
_WORD_OR_DIGIT_START = re.compile(r"(?<=[ 0-9])(?=[\w!-~])|(?<=.)(?=[0-9])")
_DIGITS_OR_NOT = re.compile("[0-9]+(?![\\u0300-\\u036f\\ufe0f\\u20e3])|.[^0-9]*", re.DOTALL)
# For the built-in face: "->" must not turn into an arrow, and a counter must not jitter. Digits are runs of their own,
# since the tabular forms would widen punctuation too.
_LETTER_FEATURES, _DIGIT_FEATURES = {"calt": False}, {"calt": False, "tnum": True}
_PRINTABLE_ASCII = "".join(map(chr, range(32, 127)))
_FACES_KEPT, _WORDS_KEPT = 8192, 1024


class Run(Struct, eq=False):
    """Glyphs from left to right, as HarfBuzz gives them. Lengths are in ems."""

    span: range
    face: Face
    style: Style
    rtl: bool
    infos: Sequence[Any]
    positions: Sequence[Any]
    unit: float  # of the positions
    padding: float  # on each side
    width: float
    quads: dict[object, Any] = field(default_factory=dict)
    """For the typesetter to keep what it makes of this run."""


Placed = tuple[int, Run]
"""A run, with the index in the line from which its span and clusters count."""


class Cell(NamedTuple):
    """The room that one grapheme takes on a line."""

    start: int
    end: int
    left: float
    right: float
    rtl: bool


class Shaper:
    """Tries a text's own face, the default one, the built-in one, and then the system's."""

    def __init__(self, language: str, default_face: Face | None) -> None:
        self.language, self.default_face = language, default_face
        self._tag = language.replace("_", "-") if language.isascii() and language else "en"
        self._advice_given: set[str] = set()
        self._choose = lru_cache(_FACES_KEPT)(self._choose_face)
        self.forget_runs()
        self._ascii_face = lru_cache(16)(self._face_for_ascii)

    def shape(self, text: str, levels: Sequence[int], styles: Sequence[Style] | None, own: Face | None) -> list[Placed]:
        """The runs of one line, from left to right. `text` has been through `printable`.

        Plain left-to-right text is shaped a word at a time, so that a line which changes reuses most of its runs.
        """
        if styles or any(levels):
            return [(0, run) for run in self._shape(text, levels, styles, own)]
        placed, start = [], 0
        for word in (_WORD_START if own or self.default_face else _WORD_OR_DIGIT_START).split(text):
            for run in self.words[word, own]:
                placed.append((start, run))
            start += len(word)
        return placed

    def _shape_word(self, key: tuple[str, Face | None]) -> list[Run]:
        word, own = key
        if word.isascii() and (face := self._ascii_face(own)):
            return list(self._runs(word, range(len(word)), face, "Latn", 0, PLAIN))
        return self._shape(word, [0] * len(word), None, own)

    def _shape(self, text: str, levels: Sequence[int], styles: Sequence[Style] | None, own: Face | None) -> list[Run]:
        clusters = list(self._clusters(text, styles, own))
        shown = "".join(cluster for _, cluster, _ in clusters)
        script = next(filter(None, map(script_of, shown)), "Latn")

        def run_key(cluster: tuple[int, str, Face]) -> tuple[Face, str, int, Style]:
            nonlocal script
            start, characters, face = cluster
            script = script_of(characters[0]) or script
            style = styles[start] if styles else PLAIN  # a change of colour must not break joining or kerning
            return face, script, levels[start], style if style.cap else style._replace(color=None)

        runs, run_levels = [], []
        for key, group in groupby(clusters, run_key):
            members = list(group)
            for start, end in _run_spans(members, each_alone=key[3].image is not None):
                for run in self._runs(shown, range(start, end), *key):
                    runs.append(run)
                    run_levels.append(key[2])
        return [runs[index] for index in visual_order(run_levels)]

    def cells(self, text: str, own: Face | None) -> list[Cell]:
        """The graphemes of a line of plain text, from left to right. Those of a ligature share it evenly."""
        text = printable(text)
        cells, x, ends = [], 0.0, dict(pairwise(grapheme_boundaries(text)))
        for offset, run in self.shape(text, embedding_levels(text)[1], None, own):
            widths = advances(offset, run)
            starts = [offset + at for at in run.span if offset + at in ends]
            ligatures: list[list[int]] = []
            for start in starts:
                if not ligatures or any(at in widths for at in range(start, ends[start])):
                    ligatures.append([])
                ligatures[-1].append(start)
            for members in ligatures[:: -1 if run.rtl else 1]:
                width = sum(widths.get(at, 0) for at in range(members[0], ends[members[-1]])) / len(members)
                for start in members[:: -1 if run.rtl else 1]:
                    cells.append(Cell(start, ends[start], x, x := x + width, run.rtl))
        return cells

    def forget_runs(self) -> None:
        self.words = FrameCache(self._shape_word, _WORDS_KEPT)

    def find_face(self, characters: str, own: Face | None = None) -> Face | None:
        faces = (face for face in (own, self.default_face, built_in_face()) if face and face.has(characters))
        return next(faces, None) or system_face(characters, self.language)

    def _runs(self, text: str, span: range, face: Face, script: str, level: int, style: Style) -> Iterator[Run]:
        if face is not built_in_face() or style.cap or style.image:
            yield self._run(text, span, face, script, level, style, {})
            return
        for part in _DIGITS_OR_NOT.finditer(text, span.start, span.stop):
            features = _DIGIT_FEATURES if "0" <= part[0][0] <= "9" else _LETTER_FEATURES
            yield self._run(text, range(*part.span()), face, script, level, style, features)

    def _run(
        self, text: str, span: range, face: Face, script: str, level: int, style: Style, features: dict[str, bool]
    ) -> Run:
        rtl = bool(level % 2)
        if style.image:
            width, height = style.image.value.size
            return Run(span, face, style, rtl, (), (), 0, ICON_MARGIN, ICON_EMS * width / height + 2 * ICON_MARGIN)
        infos, positions = face.shape(
            text, span, rtl=rtl, script=script, language=self._tag, bold=style.bold, features=features
        )
        unit = (CAP_SCALE if style.cap else 1) / UNITS
        inner = sum([position.x_advance for position in positions]) * unit
        padding = max(_CAP_PADDING * (len(span) > 1), (ICON_EMS - inner) / 2) + ICON_MARGIN if style.cap else 0
        return Run(span, face, style, rtl, infos, positions, unit, padding, inner + 2 * padding)

    def _clusters(self, text: str, styles: Sequence[Style] | None, own: Face | None) -> Iterator[tuple[int, str, Face]]:
        """Each grapheme's start, the characters that stand for it, and its face."""
        previous = None
        for start, end in pairwise(grapheme_boundaries(text)):
            if styles and styles[start].image:
                yield start, text[start:end], built_in_face()
                continue
            shown, face, is_fallback = self._choose(text[start:end], own)
            # Punctuation that several scripts share stays in the face of its sentence, and so does what is invisible.
            is_shared = _INVISIBLE.fullmatch(shown) or (is_fallback and not face.has_color and not script_of(shown[0]))
            if previous and is_shared and previous.has(_INVISIBLE.sub("", shown)):
                face = previous
            yield start, shown, face
            previous = face

    def _face_for_ascii(self, own: Face | None) -> Face | None:
        face = own or self.default_face or built_in_face()
        return face if face.has(_PRINTABLE_ASCII) else None

    def _choose_face(self, cluster: str, own: Face | None) -> tuple[str, Face, bool]:
        """What to shape, which is as long as `cluster`; the face; and whether that is one of the system's."""
        visible, chosen = _INVISIBLE.sub("", cluster), (own, self.default_face)
        face = None
        if _is_emoji(cluster):
            colored = (face for face in chosen if face and face.has_color and face.has(visible))
            face = next(colored, None) or system_face(visible, self.language, emoji=True)
        spellings = dict.fromkeys((unicodedata.normalize("NFC", visible), visible))  # HarfBuzz composes as needed
        face = face or next(filter(None, (self.find_face(spelling, own) for spelling in spellings)), None)
        if face:
            return cluster, face, face not in (*chosen, built_in_face())
        if face := self.find_face(visible[0], own):
            return "".join(each if face.has(each) else _IGNORED for each in cluster), face, False
        if not cluster.isspace() and (advice := font_advice(visible[0])) not in self._advice_given:
            self._advice_given.add(advice)
            log.warning("no font has the character %r (U+%04X); %s", visible[0], ord(visible[0]), advice)
        return (" " if cluster.isspace() else "?").ljust(len(cluster), _IGNORED), built_in_face(), False


def printable(text: str) -> str:
    """Blank out control characters and lone surrogates, keeping every index."""
    return _CONTROLS.sub(_IGNORED, text)


def advances(offset: int, run: Run) -> dict[int, float]:
    """The width of each cluster of a run, by the index of its first character."""
    widths = {offset + run.span.start: run.width if run.style.image else 2 * run.padding}
    for info, position in zip(run.infos, run.positions, strict=True):
        at = offset + info.cluster
        widths[at] = widths.get(at, 0) + position.x_advance * run.unit
    return widths


def _run_spans(clusters: list[tuple[int, str, Face]], *, each_alone: bool) -> list[tuple[int, int]]:
    spans = [(start, start + len(characters)) for start, characters, _ in clusters]
    return spans if each_alone else [(spans[0][0], spans[-1][1])]


def _is_emoji(cluster: str) -> bool:
    """Whether it is shown as a picture: because it asks to be, or by default, as the wide symbols are."""
    if "\ufe0e" in cluster:
        return False
    first = cluster[0]
    is_wide_symbol = "\u231a" <= first <= "\u2b55" and unicodedata.east_asian_width(first) == "W"
    is_modified = any("\U0001f3fb" <= each <= "\U0001f3ff" for each in cluster)
    return "\ufe0f" in cluster or is_wide_symbol or is_modified or "\U0001f000" <= first < "\U0001fb00"
