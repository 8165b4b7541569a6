"""Shaping, bidirectional text, font fallback by cluster, colour emoji and rich text."""

import copy

import numpy as np
import pytest

from engine import Asset, EngineError, Image, RichText, SpriteList
from engine.platform.glyphs import Bitmap, built_in_face, dilated
from engine.platform.system_fonts import system_face
from engine.render.text.bidi import embedding_levels, visual_order
from engine.render.text.shaping import Shaper
from tests.outside import missing


@pytest.fixture
def noto():
    if "Noto" not in getattr(system_face("क", "hi"), "family", "") or not system_face("😀", "en", emoji=True):
        missing("fonts-noto-core and fonts-noto-color-emoji are not installed")


def width(text, **style):
    return SpriteList().measure(text, size=100, **style)[0]


def runs(text):
    levels, styles = embedding_levels(text)[1], getattr(text, "styles", None)
    return [run for _, run in Shaper("en", None).shape(text, levels, styles, None)]


def glyphs(text):
    return [info.codepoint for run in runs(text) for info in run.infos]


def quads(text, **style):
    sprites = SpriteList()
    sprites.text(text, (0, 0), **style)
    rows, batches = sprites.build()
    rows = rows.copy()
    rows[:, :2] += rows[:, 8:10]
    return rows, batches


def test_pairs_are_kerned_and_digits_are_equally_wide():
    assert [-11 < width(pair) - width(pair[0]) - width(pair[1]) < -4 for pair in ("AV", "To", "AT")] == [True] * 3
    assert width("1111") == width("8008")
    assert len(glyphs("a->b")) == 4


def test_an_accent_sits_on_its_own_letter():
    assert width("q\u0301x") == pytest.approx(width("qx"), abs=2)
    (q, accent, x) = quads("q\u0301x", size=100)[0][:, :4]
    assert q[0] < accent[0] + accent[2] / 2 < q[0] + q[2] < x[0]
    assert accent[1] + accent[3] <= q[1]


@pytest.mark.parametrize(
    ("logical", "visual"),
    [
        ("one אבג two", "one גבא two"),
        ("אב 12.5% ok!", "!ok 12.5% בא"),
        ("אב (cd) גד", "דג )cd( בא"),
        ("a (אב) c", "a (בא) c"),
        ("אב: 3-4", "3-4 :בא"),
        ("اب 3-4", "4-3 با"),
        ("x \u2067אב!\u2069 3", "x !בא 3"),
        ("\u202eabc\u202c d", "cba d"),
    ],
)
def test_mixed_directions_are_put_in_order(logical, visual):
    ordered = (logical[at] for at in visual_order(embedding_levels(logical)[1]))
    assert "".join(filter(str.isprintable, ordered)) == visual


def test_arabic_joins_even_across_a_change_of_colour(noto):
    joined = glyphs("ببب")
    assert len(set(joined)) >= 3
    assert glyphs("ب")[-1] not in joined
    assert glyphs(RichText("ب[color=red]ب[/color]ب")) == joined


def test_brackets_are_mirrored_in_right_to_left_text(noto):
    assert glyphs("א(")[0] == glyphs(")")[0]


def test_devanagari_puts_its_vowel_first_and_forms_conjuncts(noto):
    assert glyphs("कि")[1:] == glyphs("क")
    assert len(glyphs("क्ष")) == 1


def test_a_cluster_comes_whole_from_one_face(noto):
    (run,) = runs("a\u1ab0")
    assert (built_in_face().has("\u1ab0"), run.face.has("a\u1ab0")) == (False, True)


def test_wrapped_right_to_left_text_starts_at_the_top_right(noto):
    first, last = quads("אאא", size=40)[0], quads("ב", size=40)[0]
    rows = quads("אאא ב", size=40, wrap=width("אאא") * 0.4 + 2)[0]
    assert rows[:, 3].tolist() == [*first[:, 3], *last[:, 3]]
    assert rows[3, 1] > rows[0, 1] + 30
    assert rows[3, 0] == pytest.approx(rows[2, 0], abs=4)


@pytest.mark.parametrize("emoji", ["😀", "👩‍🚀", "👍🏽", "🇰🇷", "❤️", "1️⃣"])
def test_an_emoji_is_one_picture_in_its_own_colours(noto, emoji):
    rows, (letter, picture) = quads(f"a{emoji}", color=(0, 0, 1, 0.5))
    assert (letter.length, picture.length) == (1, 1)
    assert rows[1, 12:16].tolist() == [1, 1, 1, 0.5]
    assert np.ptp(picture.image.value.pixels[..., :3].astype(int), axis=2).max() > 40


def test_an_outline_is_a_disc():
    dot = dilated(Bitmap(np.full((1, 1), 255, np.uint8), 0, 0), 5)
    assert (dot.pixels.shape, dot.left, dot.top) == ((11, 11), -5, -5)
    assert (dot.pixels[5].min(), dot.pixels[0, 5], dot.pixels[0, 0], dot.pixels[2, 2]) == (255, 255, 0, 255)


def test_parts_are_coloured_and_bold():
    text = RichText("a[color=#f00]b[b]c[/b][/color]d [[b] [Quest]")
    assert text == "abcd [b] [Quest]"
    colors = quads(text, color=(1, 1, 1, 0.5))[0][:, 12:16].tolist()
    assert colors.count([1, 0, 0, 0.5]) == 2
    assert width(RichText("[b]Hello")) > width("Hello") == width(RichText("Hello"))


def test_an_argument_stays_text_unless_it_is_rich():
    name = "[b]{gold}[color=nope]"
    text = RichText("[color={team}]{name}[/color] {gold:,}", team="blue", name=name, gold=RichText("[b]9"))
    assert text == f"{name} 9"
    assert [style.bold for style in text.styles] == [False] * (len(text) - 1) + [True]
    assert copy.deepcopy(text).styles == text.styles == ("" + text + "").styles
    assert RichText("[b]a") != RichText("a")


def test_an_image_sits_in_the_line():
    coin = Asset.of(Image.from_pixels(np.ones((8, 16, 4), np.uint8)))
    rows, (_, picture) = quads(RichText("5{coin}{coin}x", coin=RichText.icon(coin)), size=20)
    assert (picture.image, picture.length, rows[2, 2:4].tolist()) == (coin, 2, [44, 22])
    assert rows[0, 0] < rows[2, 0] < rows[3, 0] < rows[1, 0]


def test_mistakes_in_markup_are_named():
    with pytest.raises(EngineError, match="no colour 'rde'; did you mean 'red'"):
        RichText("[color=rde]x")
    with pytest.raises(EngineError, match="needs the argument 'name'"):
        RichText("Hello {name}")
