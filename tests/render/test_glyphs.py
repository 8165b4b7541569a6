import numpy as np
import pytest

from engine import SpriteList
from engine.platform.glyphs import built_in_face
from engine.platform.system_fonts import font_advice, system_face
from engine.render.text.atlas import GlyphAtlas
from engine.render.text.wrapping import wrap
from tests.outside import missing


def inked(text, language="en", **style):
    """The atlas's texels for each glyph of a text."""
    sprites = SpriteList()
    sprites.typesetter.configure(language, None)
    sprites.text(text, (0, 0), **style)
    regions = sprites.build()[0][:, 4:8].astype(int)
    return [sprites.typesetter.atlas.pixels[top:bottom, left:right].tolist() for left, top, right, bottom in regions]


@pytest.fixture
def noto_cjk():
    if "Noto Sans CJK" not in getattr(system_face("한", "ko"), "family", ""):
        missing("fonts-noto-cjk is not installed")


@pytest.mark.parametrize(
    ("text", "width", "lines"),
    [
        ("the quick brown fox", 9, ["the quick", "brown fox"]),
        ("one\n\n  two", 9, ["one", "", "  two"]),
        ("a well-known inn", 8, ["a well-", "known", "inn"]),
        ("go unpronounceable", 8, ["go unpro", "nounceab", "le"]),
        ("10\xa0km to go", 4, ["10\xa0k", "m to", "go"]),
        ("마을의 장로가 기다립니다", 9, ["마을의 장로가", "기다립니다"]),
        ("村长在等你。快去吧！", 5, ["村长在等", "你。快去", "吧！"]),
        ("彼は「ちょっと」と言った", 4, ["彼は", "「ちょっ", "と」と", "言った"]),
        ("これはチャンスだ", 4, ["これは", "チャンス", "だ"]),
        ("按下Enter键", 6, ["按下", "Enter键"]),
        ("ภาษาไทยง่ายมาก", 8, ["ภาษาไทย", "ง่ายมาก"]),
        ("e\u0301e\u0301", 3, ["e\u0301", "e\u0301"]),
        ("ab", 0, ["a", "b"]),
    ],
)
def test_lines_break_where_each_script_allows(text, width, lines):
    paragraphs = text.split("\n")
    assert [each[at.start : at.stop] for each in paragraphs for at in wrap(each, width, [1] * len(each))] == lines


def test_the_atlas_grows_and_keeps_every_glyph():
    atlas, random = GlyphAtlas(), np.random.default_rng(1)
    glyphs = [random.integers(1, 256, random.integers(1, 60, 2), np.uint8) for _ in range(400)]
    places = [atlas.add(glyph) for glyph in glyphs]
    assert len(atlas.pixels) > 512
    for glyph, (x, y) in zip(glyphs, places, strict=True):
        assert np.array_equal(atlas.pixels[y : y + len(glyph), x : x + glyph.shape[1]], glyph)


def test_a_full_atlas_starts_afresh_and_loses_no_text(monkeypatch):
    monkeypatch.setattr("engine.render.text.atlas._LAST_SIDE", 256)
    sprites = SpriteList()
    for size in range(40, 70):
        sprites.clear()
        sprites.text("ABCDEF", (0, 0), size=size)
        assert len(sprites.build()[0]) == 6
    assert len(sprites.typesetter.atlas.pixels) == 256


def test_european_text_does_not_depend_on_the_systems_fonts(monkeypatch, caplog):
    text = "Kills: 12 × “Ærø” – Ζωή, Жизнь…"
    with_system_fonts = inked(text)
    monkeypatch.setenv("EMBERFRAME_FONTS", "")
    assert inked(text) == with_system_fonts
    assert not caplog.records


def test_fallback_is_per_cluster(noto_cjk):
    latin, hangul, other_hangul = inked("A한글")
    assert [latin] == inked("A")
    assert inked("?") != [hangul] != [other_hangul]
    assert not built_in_face().has("한")


def test_han_characters_take_the_form_of_the_language(noto_cjk):
    assert inked("直", "ja") != inked("直", "zh")


def test_decomposed_text_and_invisible_characters(noto_cjk):
    assert inked("e\u0301\u1112\u1161\u11ab\u200d\x07\ud800\ufe0f\u200b") == inked("é한")


def test_a_missing_glyph_is_no_box_and_warns_once(monkeypatch, caplog):
    monkeypatch.setenv("EMBERFRAME_FONTS", "")
    assert inked("한글") == inked("??")
    assert caplog.text.count(font_advice("한")) == 1


def test_a_damaged_font_file_is_passed_over(monkeypatch, tmp_path):
    (tmp_path / "a.ttf").write_text("not a font")
    (tmp_path / "b.TTF").write_bytes(built_in_face().source.read_bytes())
    monkeypatch.setenv("EMBERFRAME_FONTS", str(tmp_path))
    assert system_face("x", "en").source.name == "b.TTF"
