"""Pixel tests, whose expected values are computed."""

import math

import numpy as np
import pytest

from engine import EngineError, Font, SpriteBatch, SpriteList
from engine.content.assets import Asset
from engine.content.image import Image
from engine.d3d import SwapChain
from engine.platform.glyphs import Face, built_in_face
from engine.render.text.shaping import Shaper

SIZE = (128, 64)
RED, BLUE = (1, 0, 0), (0, 0, 1)


@pytest.fixture
def sprites():
    return SpriteList()


@pytest.fixture
def picture(device, sprites):
    """Draws the sprites over black, and gives the RGB values."""
    batch = SpriteBatch(device)
    with SwapChain(device, SIZE) as chain:

        def draw():
            device.context.om_set_render_targets([chain.back_buffer])
            device.context.clear_render_target_view(chain.back_buffer, (0, 0, 0))
            batch.draw(sprites, SIZE)
            return chain.read()[..., :3].astype(int)

        yield draw
    batch.release()
    assert device.live_objects() == []


def bounds(pixels):
    """Left, top, right and bottom of what is not black."""
    rows, columns = np.nonzero(pixels.any(axis=2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_rectangles_cover_exactly_their_pixels_and_blend_in_order(sprites, picture):
    sprites.rect((10, 5, 20, 10), RED)
    sprites.rect((20, 10, 30, 1), (*BLUE, 0.25))
    sprites.rect((0, 0, -5, 5))
    expected = np.zeros((64, 128, 3))
    expected[5:15, 10:30] = 255, 0, 0
    expected[10, 20:50] = expected[10, 20:50] * 0.75 + (0, 0, 63.75)
    assert np.abs(picture() - expected).max() <= 1


@pytest.mark.parametrize(
    ("draw", "area"),
    [
        (lambda sprites: sprites.circle((40, 32), 20), math.pi * 400),
        (lambda sprites: sprites.circle((40, 32), 20, border=4), math.pi * (400 - 256)),
        (lambda sprites: sprites.rect((4, 4, 60, 40), radius=10), 2400 - (4 - math.pi) * 100),
        (lambda sprites: sprites.line((10, 10), (50, 40), width=4), 50 * 4 + math.pi * 4),
    ],
)
def test_shapes_have_their_area(sprites, picture, draw, area):
    draw(sprites)
    assert picture()[..., 0].sum() / 255 == pytest.approx(area, rel=0.01)


def test_a_line_joins_its_ends(sprites, picture):
    sprites.line((10.5, 10.5), (50.5, 40.5), width=3)
    assert picture()[[10, 40, 40], [10, 50, 10], 0].tolist() == [255, 255, 0]


def test_a_gradient_runs_from_top_to_bottom(sprites, picture):
    sprites.rect((0, 0, 8, 64), RED, bottom_color=BLUE)
    assert np.abs(picture()[:, 4, 2] - (np.arange(64) + 0.5) / 64 * 255).max() <= 1


def test_clips_nest(sprites, picture):
    with sprites.clipped((10, 10, 50, 50)), sprites.clipped((30, 0, 90, 20)):
        sprites.rect((0, 0, *SIZE))
    assert bounds(picture()) == (30, 10, 60, 20)


def test_a_clip_cuts_text_and_turned_shapes_without_moving_them(sprites, picture):
    def add():
        sprites.text("Clip", (4, 4), size=40)
        sprites.line((0, 60), (120, 0), RED, width=9)
        sprites.rect((100, 40, 20, 20), BLUE)

    add()
    expected = np.zeros((64, 128, 3))
    expected[20:45, 15:70] = picture()[20:45, 15:70]
    sprites.clear()
    with sprites.clipped((15, 20, 55, 25)):
        add()
    assert np.abs(picture() - expected).max() <= 1


def test_a_bar_fills_from_the_left(sprites, picture):
    sprites.bar((0, 0, 104, 16), 0.3, RED, background=(0, 0, 0), radius=0)
    assert bounds(picture()) == (2, 2, 32, 14)


def test_an_image_is_upright_tinted_and_freed_with_its_asset(device, sprites, picture):
    texels = np.random.default_rng(0).integers(0, 256, (8, 8, 4), np.uint8)
    image = Asset.of(Image.from_pixels(texels), "icon")
    sprites.image(image, (3, 2, 8, 8), tint=(1, 1, 0))
    sprites.image(image, (20, 2, 4, 4), source=(8, 4, -4, 4))
    over_black, pixels = texels[..., :3] * (texels[..., 3:] / 255), picture()
    assert np.abs(pixels[2:10, 3:11] - over_black * (1, 1, 0)).max() <= 1
    assert np.abs(pixels[2:6, 20:24] - over_black[4:, :3:-1]).max() <= 1
    assert "sprite icon" in device.live_objects()
    image.release()
    sprites.clear()
    picture()
    assert "sprite icon" not in device.live_objects()


def test_a_glyph_is_drawn_texel_for_pixel_even_after_the_atlas_grows(sprites, picture):
    glyph = built_in_face().rasterise(Shaper("en", None).shape("R", [0], None, None)[0][1].infos[0].codepoint, 30)
    for crowd in ("", "abcdefgh"):
        sprites.clear()
        sprites.text(crowd, (0, 500), size=200)
        sprites.text("R", (10.3, 4.6), size=30)
        (height, width), top, left = glyph.pixels.shape, 5 + 30 + glyph.top, 10 + glyph.left
        assert np.abs(picture()[top : top + height, left : left + width, 0] - glyph.pixels).max() <= 1
    assert len(sprites.typesetter.atlas.pixels) > 256


def test_text_keeps_to_its_anchor_and_its_width(sprites, picture):
    sprites.text("HHHHHHHHHHHH", (120, 32), size=30, anchor="right", fit=100)
    left, top, right, bottom = bounds(picture())
    assert 20 <= left <= 30
    assert (right, (top + bottom) / 2) == pytest.approx((120, 32), abs=1.5)


def test_an_outline_surrounds_the_text_and_a_shadow_falls_below(sprites, picture):
    sprites.text("H", (20, 10), size=30, color=RED, outline=2, outline_color=BLUE, shadow=3)
    pixels = picture()
    assert np.subtract(bounds(pixels), bounds(pixels[..., :1])).tolist() == [-2, -2, 5, 5]


def test_shapes_and_text_share_one_draw_call(device, sprites, picture):
    for n in range(300):
        sprites.rect((n, 0, 5, 5))
        sprites.text(str(n), (n, 10), size=10 + n % 3, outline=1)
    device.context.draw_calls = 0
    picture()
    assert device.context.draw_calls == 1


def test_a_batch_of_circles_looks_like_single_ones(sprites, picture):
    centers = np.array([(10.5, 12), (14, 15), (100, 40.25)])
    for center in centers:
        sprites.circle(center, 6, (*RED, 0.5), border=2)
    expected = picture()
    sprites.clear()
    sprites.circles(centers, 6, (*RED, 0.5), border=2)
    sprites.circles([], 6)
    assert expected.any()
    assert (picture() == expected).all()


def test_what_is_kept_is_painted_again_only_when_it_would_differ(sprites, picture):
    painted = []

    def paint(words):
        painted.append(words)
        sprites.rect((0, 0, *sprites.measure(words)), BLUE)
        sprites.text(words, (0, 0))

    def frame(*words):
        sprites.clear()
        sprites.rect((0, 0, 200, 9), RED)
        for each in words:
            sprites.keep(paint, each)
        assert sprites.texts() == list(words)
        return picture()

    first = frame("one")
    assert (frame("one") == first).all()
    assert (frame("two") != first).any()
    assert painted == ["one", "two"]
    sprites.typesetter.configure("ko", None)
    frame("two")
    with sprites.clipped((0, 0, 5, 5)):
        assert bounds(frame("two")) == (0, 0, 5, 5)
    frame()
    assert (frame("one") == first).all()
    assert painted == ["one", "two", "two", "two", "one"]


@pytest.mark.parametrize("use", ["text", "measure", "source"])
def test_what_is_kept_follows_a_reload_even_within_another(sprites, use):
    class Wider(Face):
        def shape(self, text, span, **options):
            return super().shape(text, span, **options | {"bold": True})

    face, image = Asset.of(built_in_face()), Asset.of(Image.from_pixels(np.zeros((2, 2, 4), np.uint8)))
    paint = {
        "text": lambda: sprites.text("Hi", (0, 0), font=Font(face)),
        "measure": lambda: sprites.rect((0, 0, *sprites.measure("Hi", font=Font(face)))),
        "source": lambda: sprites.image(image, (0, 0, 8, 8), source=(0, 0, 1, 1)),
    }[use]

    def quads(add, *arguments):
        sprites.clear()
        add(*arguments)
        return sprites.build()[0].tolist()

    before = quads(sprites.keep, sprites.keep, paint)
    face.key.set(Wider(face.value.source))
    image.key.set(Image.from_pixels(np.zeros((4, 4, 4), np.uint8)))
    assert before != quads(sprites.keep, sprites.keep, paint) == quads(paint)


def test_mistakes_say_what_to_do(sprites):
    with pytest.raises(EngineError, match="did you mean 'center'"):
        sprites.text("a", (0, 0), anchor="centre")
    for color in ((1, 0), (1, 0, 0, 1, 1)):
        with pytest.raises(EngineError, match="is not a colour"):
            sprites.rect((0, 0, 1, 1), color)
    with pytest.raises(EngineError, match="give an x and a y for each"):
        sprites.circles([1, 2, 3], 4)


@pytest.mark.parametrize(
    "change",
    [
        {"text": "Lives"},
        {"position": (9, 5)},
        {"size": 30},
        {"color": RED},
        {"anchor": "top"},
        {"wrap": 50},
        {"fit": 40},
        {"outline": 3},
        {"outline_color": BLUE},
        {"shadow": 2},
        {"scale": 1.5},
        {"clip": (0, 0, 30, 30)},
    ],
    ids=str,
)
def test_a_text_is_reused_from_the_previous_frame_only_if_all_of_it_is_the_same(sprites, change):
    def rows(sprites, clip=(0, 0, 99, 99), **given):
        sprites.clear()
        with sprites.clipped(clip):
            sprites.text(**{"text": "Top score", "position": (5, 5), "outline": 1} | given)
        return sprites.build()[0].tobytes()

    first, changed = rows(sprites), rows(sprites, **change)
    fresh = SpriteList()
    fresh.typesetter = sprites.typesetter
    assert first != changed == rows(fresh, **change)


def test_no_count_of_moving_texts_is_laid_out_again(sprites, monkeypatch):
    def frame(x):
        sprites.clear()
        for n in range(1500):
            sprites.text(str(n), (x, 0))
        sprites.build()

    frame(0)
    monkeypatch.setattr("engine.render.text.layout.Layout", None)
    frame(1)
    frame(2)
    assert len(sprites) == 1500
    for _ in range(3):
        sprites.clear()
    assert not sprites._texts_before
