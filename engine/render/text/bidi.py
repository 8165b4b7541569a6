"""The Unicode bidirectional algorithm (UAX 9). Comments name its rules."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

_MAY_BE_RTL = re.compile("[\u0590-\u08ff\u200f\u202a-\u202e\u2066-\u2069\ufb1d-\ufdff\ufe70-\ufefe\U00010800-\U00010fff\U0001e800-\U0001efff]")  # fmt: skip  # noqa: E501
_MAX_DEPTH, _MAX_BRACKETS = 125, 63
_OPEN_ISOLATE = frozenset(("LRI", "RLI", "FSI"))
_ISOLATES = _OPEN_ISOLATE | {"PDI"}
_REMOVED = frozenset(("LRE", "RLE", "LRO", "RLO", "PDF", "BN"))
_NEUTRAL = _ISOLATES | {"B", "S", "WS", "ON"}
_STRONG = {"L": "L", "R": "R", "AL": "R", "EN": "R", "AN": "R"}  # as neutrals see them
_CROSSED_BRACKETS = {"\u298d": "\u2990", "\u298f": "\u298e"}


def embedding_levels(text: str, base: int | None = None) -> tuple[int, list[int]]:
    """A paragraph's level and each character's. Odd is right to left. By default the first strong letter decides."""
    if not base and not _MAY_BE_RTL.search(text):
        return 0, [0] * len(text)
    original = [unicodedata.bidirectional(character) or "L" for character in text]
    closers = _matching_isolates(original)
    if base is None:
        base = _first_strong_level(original, 0, len(text), closers)
    types, explicit = _explicit_levels(original, base, closers)
    kept, levels = [at for at, kind in enumerate(original) if kind not in _REMOVED], explicit[:]
    for sequence, before, after in _run_sequences(kept, original, explicit, base, closers):
        level, kinds = explicit[sequence[0]], [types[at] for at in sequence]
        _resolve_weak(kinds, before)
        _resolve_brackets(kinds, [text[at] for at in sequence], before, "LR"[level % 2])
        _resolve_neutral(kinds, before, after, "LR"[level % 2])
        for at, kind in zip(sequence, kinds, strict=True):  # I1, I2
            levels[at] += (kind != "R") if level % 2 else {"L": 0, "R": 1}.get(kind, 2)
    is_trailing = True
    for at in reversed(range(len(text))):  # L1
        is_space = original[at] == "WS" or original[at] in _ISOLATES or original[at] in _REMOVED
        if is_trailing := original[at] in ("S", "B") or (is_trailing and is_space):
            levels[at] = base
    for at, kind in enumerate(original):
        if kind in _REMOVED and at:  # a joiner must stay in the run of what it joins
            levels[at] = levels[at - 1]
    return base, levels


def visual_order(levels: Sequence[int]) -> list[int]:
    """The indices of a line's characters or runs, from left to right (L2)."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        groups = groupby(order, [each >= level for each in levels].__getitem__)
        order = [at for is_reversed, group in groups for at in list(group)[:: -1 if is_reversed else 1]]
    return order


def _matching_isolates(types: list[str]) -> dict[int, int]:
    closers, opened = {}, []
    for at, kind in enumerate(types):
        if kind in _OPEN_ISOLATE:
            opened.append(at)
        elif kind == "PDI" and opened:
            closers[opened.pop()] = at
    return closers


def _first_strong_level(types: list[str], at: int, end: int, closers: dict[int, int]) -> int:
    while at < end and types[at] not in ("L", "R", "AL"):
        at = closers.get(at, end) if types[at] in _OPEN_ISOLATE else at + 1
    return int(at < end and types[at] != "L")


def _explicit_levels(original: list[str], base: int, closers: dict[int, int]) -> tuple[list[str], list[int]]:
    """X1 to X8."""
    stack, types, levels = [(base, "", False)], original[:], []  # each is a level, an override, and whether isolating
    excess_isolates = excess_embeddings = 0
    for at, kind in enumerate(original):
        if kind == "PDI" and excess_isolates:
            excess_isolates -= 1
        elif kind == "PDI" and any(isolating for _, _, isolating in stack):
            excess_embeddings = 0
            while not stack.pop()[2]:
                pass
        elif kind == "PDF" and not excess_isolates:
            if excess_embeddings:
                excess_embeddings -= 1
            elif len(stack) > 1 and not stack[-1][2]:
                stack.pop()
        level, override, _ = stack[-1]
        levels.append(base if kind == "B" else level)
        types[at] = override or kind
        if kind in _OPEN_ISOLATE or kind in ("LRE", "RLE", "LRO", "RLO"):
            is_rtl = kind[0] == "R" or (
                kind == "FSI" and _first_strong_level(original, at + 1, closers.get(at, len(original)), closers)
            )
            deeper = (level + 1) | 1 if is_rtl else (level + 2) & ~1
            if deeper <= _MAX_DEPTH and not (excess_isolates or excess_embeddings):
                stack.append((deeper, kind[0] if kind[2] == "O" else "", kind in _OPEN_ISOLATE))
            elif kind in _OPEN_ISOLATE:
                excess_isolates += 1
            elif not excess_isolates:
                excess_embeddings += 1
    return types, levels


def _run_sequences(
    kept: list[int], types: list[str], levels: list[int], base: int, closers: dict[int, int]
) -> Iterator[tuple[list[int], str, str]]:
    """X10: each isolating run sequence, with the directions before and after it."""
    runs = {run[0]: run for run in (list(group) for _, group in groupby(kept, levels.__getitem__))}
    padded, place = [base, *(levels[at] for at in kept), base], {at: n for n, at in enumerate(kept, 1)}
    for first in list(runs):
        if sequence := runs.pop(first, None):
            while closers.get(sequence[-1]) in runs:
                sequence += runs.pop(closers[sequence[-1]])
            following = base if types[sequence[-1]] in _OPEN_ISOLATE else padded[place[sequence[-1]] + 1]
            before, after = ("LR"[max(levels[first], other) % 2] for other in (padded[place[first] - 1], following))
            yield sequence, before, after


def _resolve_weak(kinds: list[str], before: str) -> None:
    previous = strong = before
    for at, kind in enumerate(kinds):  # W1 to W3
        previous = ("ON" if previous in _ISOLATES else previous) if kind == "NSM" else kind
        strong = previous if previous in ("L", "R", "AL") else strong
        kinds[at] = "AN" if previous == "EN" and strong == "AL" else "R" if previous == "AL" else previous
    for at in range(1, len(kinds) - 1):  # W4
        if (kinds[at], kinds[at - 1]) in (("ES", "EN"), ("CS", "EN"), ("CS", "AN")) and kinds[at + 1] == kinds[at - 1]:
            kinds[at] = kinds[at - 1]
    for start, end in _spans([kind == "ET" for kind in kinds]):  # W5
        if "EN" in kinds[max(start - 1, 0) : end + 1]:
            kinds[start:end] = ["EN"] * (end - start)
    strong = before
    for at, kind in enumerate(kinds):  # W6, W7
        strong = kind if kind in ("L", "R") else strong
        kinds[at] = "ON" if kind in ("ES", "ET", "CS") else "L" if kind == "EN" and strong == "L" else kind


def _resolve_brackets(kinds: list[str], characters: list[str], before: str, embedding: str) -> None:
    """N0."""
    for pair in sorted(_bracket_pairs(kinds, characters)):
        inside = {_STRONG[kind] for kind in kinds[pair[0] + 1 : pair[1]] if kind in _STRONG}
        if not inside:
            continue
        context = next((_STRONG[kinds[at]] for at in reversed(range(pair[0])) if kinds[at] in _STRONG), before)
        for at in pair:
            kinds[at] = direction = embedding if embedding in inside else context
            while (at := at + 1) < len(kinds) and unicodedata.bidirectional(characters[at]) == "NSM":
                kinds[at] = direction


def _bracket_pairs(kinds: list[str], characters: list[str]) -> Iterator[tuple[int, int]]:
    awaited: list[tuple[str, int]] = []
    for at, character in enumerate(characters):
        if kinds[at] != "ON" or not unicodedata.mirrored(character):
            continue
        character = unicodedata.normalize("NFC", character)[0]
        if unicodedata.category(character) == "Ps":
            if len(awaited) == _MAX_BRACKETS:
                return
            after = (chr(ord(character) + distance) for distance in (1, 2))
            closer = _CROSSED_BRACKETS.get(character) or next((c for c in after if unicodedata.category(c) == "Pe"), "")
            awaited.append((closer, at))
        elif matches := [depth for depth, (closer, _) in enumerate(awaited) if closer == character]:
            yield awaited[matches[-1]][1], at
            del awaited[matches[-1] :]


def _resolve_neutral(kinds: list[str], before: str, after: str, embedding: str) -> None:
    """N1, N2."""
    for start, end in _spans([kind in _NEUTRAL for kind in kinds]):
        left, right = _STRONG[kinds[start - 1]] if start else before, _STRONG[kinds[end]] if end < len(kinds) else after
        kinds[start:end] = [left if left == right else embedding] * (end - start)


def _spans(flags: list[bool]) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(b"\1+", bytes(flags))]
