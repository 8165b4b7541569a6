import numpy as np
import pytest

from engine import ContentError, FreedError, Scene
from engine.platform.glyphs import built_in_face
from engine.platform.system_fonts import font_advice, system_face
from tests.outside import missing
from tests.support import enter, headless, leave, shown, write_files

TABLES = {
    "text/en.toml": """
        title = "Ashes"
        only_here = "English"
        greet = "Hello, {name}!"
        kills = { zero = "No kills", one = "{count} kill", other = "{count} kills" }
    """,
    "text/pt.toml": 'title = "Cinzas"\ngreet = "Olá, {nome}!"',
    "text/pt-BR.toml": 'kills = { one = "{count} abate", other = "{count} abates" }',
    "text/ko.toml": 'title = "잿더미"',
    "text/de.toml": 'title = "Asche',
}


@pytest.fixture
def owner(tmp_path):
    files = TABLES | {"fonts/own.ttf": built_in_face().source.read_bytes(), "fonts/bad.ttf": "text"}
    with headless(assets=write_files(tmp_path, files), size=(320, 180)) as owner:
        yield owner


def ahead(owner, metres):
    view = owner.draw.view
    return view.position + metres * type(view.position)(*(view.view[column][2] for column in range(3)))


def test_plurals(owner):
    assert [owner.text.get("kills", count=n) for n in (0, 1, 2)] == ["No kills", "1 kill", "2 kills"]


def test_a_string_follows_arguments_that_are_equal_but_spelt_otherwise(owner):
    names = [1, 1.0, True, 1, party := ["Ann"]]
    assert [owner.text.get("greet", name=name) for name in names] == [f"Hello, {name}!" for name in names]
    party.append("Bo")
    assert owner.text.get("greet", name=party) == "Hello, ['Ann', 'Bo']!"


def test_the_language_switches_live_and_falls_back_by_steps(owner):
    assert (owner.text.get("title"), owner.text.languages) == ("Ashes", ["de", "en", "ko", "pt", "pt-BR"])
    owner.option["language"] = "pt-BR"
    assert [owner.text.get(key, count=0) for key in ("kills", "title", "only_here")] == ["0 abate", "Cinzas", "English"]


def test_a_language_may_be_spelt_as_a_locale(owner):
    owner.option["language"] = "PT_br"
    assert owner.text.get("kills", count=2) == "2 abates"


def test_a_table_outlives_the_scene_that_first_used_it(owner, tmp_path):
    enter(owner, lambda: owner.text.get("title"))
    leave(owner)
    (tmp_path / "text/en.toml").unlink()
    assert owner.text.get("title") == "Ashes"


def test_a_players_name_stays_text(owner):
    name = "{name} {0.__class__} <b>%s</b> {{"
    assert owner.text.get("greet", name=name) == f"Hello, {name}!"


def test_a_translation_with_a_wrong_argument_warns_and_falls_back(owner, caplog):
    owner.option["language"] = "pt"
    assert owner.text.get("greet", name="Ana") == "Hello, Ana!"
    assert "text/pt.toml: greet: needs the argument 'nome'" in caplog.text


def test_a_missing_string_shows_its_key_and_warns_once(owner, caplog):
    assert owner.text.get("titel") == owner.text.get("titel") == "titel"
    assert caplog.text.count("did you mean 'title'?") == 1


@pytest.mark.parametrize("language", ["de", "xx", "../../etc", ""])
def test_a_broken_or_unknown_language_warns_and_falls_back(owner, language, caplog):
    owner.option["language"] = language
    assert owner.text.get("title") == "Ashes"
    assert len(caplog.records) == 1


def test_an_edited_table_shows_at_once(owner, tmp_path):
    assert owner.text.get("title") == "Ashes"
    write_files(tmp_path, {"text/en.toml": 'title = "Embers"'})
    owner.data.reload_files([tmp_path / "text/en.toml"])
    assert owner.text.get("title") == "Embers"


def test_korean_is_used_where_a_font_has_it(owner):
    if not system_face("한", "ko"):
        missing("no font has Hangul")
    owner.option["language"] = "ko"
    assert (owner.text.get("title"), owner.text.font_advice("ko")) == ("잿더미", None)


def test_without_a_font_korean_says_what_to_install_and_shows_english(owner, monkeypatch, caplog):
    monkeypatch.setenv("EMBERFRAME_FONTS", "")
    owner.option["language"] = "ko"
    assert owner.text.get("title") == "Ashes"
    assert font_advice("한") in caplog.text
    assert owner.text.font_advice("ko") == font_advice("한")


def test_labels_show_in_front_of_the_camera_and_within_reach(owner):
    owner.frame()
    for name, metres in (("near", 5), ("behind", -5), ("far", 50)):
        owner.text.label(name, ahead(owner, metres))
    assert shown(owner) == ["near"]


def test_labels_lie_under_the_hud_hide_with_their_scene_and_leave_with_it(owner):
    owner.frame()
    hud = {"draw": lambda self, draw, alpha: draw.sprites.text("HUD", (0, 0))}
    label = enter(owner, lambda: owner.text.label("Elder", ahead(owner, 5)), **hud)
    assert shown(owner) == ["Elder", "HUD"]
    owner.scene.push(Scene())
    assert shown(owner) == []
    leave(owner)
    leave(owner)
    with pytest.raises(FreedError, match="label 'Elder'"):
        label.text = "Ghost"


def test_popups_run_on_game_time_and_leave_with_their_scene(owner):
    owner.frame()
    enter(owner, lambda: [owner.text.popup(n, ahead(owner, 5), seconds=n / 60) for n in (10, 99)])
    owner.time.scale = 0
    owner.step(30)
    assert shown(owner) == ["10", "99"]
    owner.time.scale = 1
    owner.step(11)
    assert owner.text.popups == ["99"]
    leave(owner)
    assert owner.text.popups == []


def test_a_file_that_is_no_font_is_refused(owner):
    with pytest.raises(ContentError, match=r"bad\.ttf: is not a font"):
        owner.text.font("fonts/bad.ttf")


def test_a_font_from_an_earlier_instance_is_named(owner):
    font = owner.text.font("fonts/own.ttf", default=True)
    assert owner.draw.sprites.measure("Hi", font=font)[0] > 0
    owner.all_free()
    with headless() as later, pytest.raises(FreedError, match=r"fonts/own\.ttf"):
        later.draw.sprites.text("Hi", (0, 0), font=font)


@pytest.mark.parametrize("language", ["pt", "pt-PT"])
def test_another_regions_table_comes_before_another_language(tmp_path, caplog, language):
    with headless(assets=write_files(tmp_path, {"text/en.toml": 'a = "Yes"', "text/pt-BR.toml": 'a = "Sim"'})) as owner:
        owner.option["language"] = language
        assert (owner.text.get("a"), caplog.text) == ("Sim", "")


@pytest.mark.parametrize("method", ["label", "popup"])
def test_text_in_the_world_says_how_to_get_a_height(owner, method):
    with pytest.raises(ValueError, match=r"not \(2, 5\); map.on_ground gives one"):
        getattr(owner.text, method)("Here", (2, 5))


def test_a_hidden_file_is_no_language(owner):
    before = owner.text.languages
    (owner.data.roots[0] / "text" / "._en.toml").write_bytes(b"\0\5\x16\7")
    assert owner.text.languages == before


def test_only_rich_text_reads_tags_and_an_argument_is_never_markup(tmp_path, caplog):
    table = 'hint = "[b]{name}[/b]: press {jump}"\nbroken = "[color=rde]{name}"'
    with headless(assets=write_files(tmp_path, {"text/en.toml": table})) as owner:
        owner.key.bind("jump", "space")
        arguments = {"name": "[/b]x", "jump": owner.key.icon("jump")}
        hint = owner.text.rich("hint", **arguments)
        assert (hint, owner.text.get("hint", **arguments)) == ("[/b]x: press Space", "[b][/b]x[/b]: press Space")
        assert (hint.styles[4].bold, hint.styles[5].bold, hint.styles[-1].cap) == (True, False, "key")
        assert owner.text.rich("broken", name="x") == "[color=rde]x"
        assert "text/en.toml: broken: there is no colour 'rde'" in caplog.text


@pytest.mark.parametrize(
    ("place", "tip"),
    [((0, 1, 10), (0, 0)), ((30, 1, 2), (1, 0)), ((-30, 1, 2), (-1, 0)), ((0, 1, -9), (0, 1)), ((-9, 40, -9), (-1, 1))],
    ids=["ahead", "right", "left", "behind", "behind, left and above"],
)
def test_a_marker_points_to_its_place_on_the_screen_or_off_it(play, place, tip):
    run = play(Scene(), size=(320, 180), driver="auto")
    run.camera.fixed((0, 1, 0), (0, 1, 10))
    marker = run.text.marker(place, size=60, color=(1, 0, 1))
    rows, columns = (run.screenshot()[..., :3] == (255, 0, 255)).all(axis=2).nonzero()
    assert np.trunc((np.array([columns.mean(), rows.mean()]) - (160, 90)) / 22).clip(-1, 1).tolist() == list(tip)
    marker.release()
    run.step()
    assert not (run.screenshot()[..., :3] == (255, 0, 255)).all(axis=2).any()
