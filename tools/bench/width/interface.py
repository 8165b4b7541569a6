"""Sprites, text and UI."""

from itertools import count

import engine
from tools.bench.width.case import EachFrame, Owner, per_frame
from tools.bench.width.props import icon, spots

_NEW_NUMBERS = count(10_000)  # shared by the runs of a case, so that none finds the texts of another in a cache


@per_frame(1000, 10000)
def sprite_rects(owner: Owner, n: int) -> EachFrame:
    return lambda draw: [draw.sprites.rect((i % 1200, i % 700, 8, 8)) for i in range(n)]


def _icons(n: int, kinds: int) -> EachFrame:
    images = [icon() for _ in range(kinds)]
    return lambda draw: [draw.sprites.image(images[i % kinds], (i % 1200, i % 700, 8, 8)) for i in range(n)]


@per_frame(1000, 10000)
def sprites_of_one_image(owner: Owner, n: int) -> EachFrame:
    return _icons(n, 1)


@per_frame(100, 1000)
def sprites_of_two_images(owner: Owner, n: int) -> EachFrame:
    return _icons(n, 2)


@per_frame(100, 1100, speedup=4)
def texts_fixed(owner: Owner, n: int) -> EachFrame:
    return lambda draw: [draw.sprites.text(f"Score {i}", (i % 1200, i % 700)) for i in range(n)]


@per_frame(1100, 11000)
def texts_fixed_many(owner: Owner, n: int) -> EachFrame:
    """A cache of a fixed size would show here as a cliff."""
    return texts_fixed(owner, n)


@per_frame(10, 100, 1000)
def texts_changing(owner: Owner, n: int) -> EachFrame:
    score = count()
    return lambda draw: [draw.sprites.text(f"Score {next(score)}", (i % 1200, i % 700)) for i in range(n)]


@per_frame(200, 2000)
def text_wrapped_letters(owner: Owner, n: int) -> EachFrame:
    words = "The gate groans and opens. " * 200
    return lambda draw: draw.sprites.text(f"{owner.time.steps} {words[:n]}", (0, 0), wrap=1200)


@per_frame(10, 100, 1000)
def world_labels_changing(owner: Owner, n: int) -> EachFrame:
    labels, score = [owner.text.label("", (x, 1, z)) for x, z in spots(n, 0.4)], count()
    return lambda draw: [setattr(label, "text", f"{next(score)} hp") for label in labels]


def _shown(owner: Owner, widget: engine.Widget) -> EachFrame:
    ui = engine.Ui([widget])
    return lambda draw: (ui.update(owner.key.ui_input(), draw.size), ui.draw(draw.sprites, draw.size))


@per_frame(1000, 10000)
def ui_list_rows(owner: Owner, n: int) -> EachFrame:
    return _shown(owner, engine.ListBox([f"Row {i}" for i in range(n)], rows=10))


@per_frame(100, 1000)
def ui_scrolled_buttons(owner: Owner, n: int) -> EachFrame:
    return _shown(owner, engine.Panel([engine.Button(f"Row {i}") for i in range(n)], width=400, height=600))


@per_frame(100, 1000, speedup=None)
def texts_right_to_left(owner: Owner, n: int) -> EachFrame:
    return lambda draw: [draw.sprites.text(f"\u202e{i} Score", (i % 1200, i % 700)) for i in range(n)]


@per_frame(10, 100, speedup=None)
def rich_texts_changing(owner: Owner, n: int) -> EachFrame:
    markup = "[b]Score[/b] [color=gold]{score}[/color]"
    return lambda draw: [draw.sprites.text(engine.RichText(markup, score=next(_NEW_NUMBERS)), (i, i)) for i in range(n)]
