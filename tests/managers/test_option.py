import errno
import tomllib

import pytest

from engine import ContentError, EngineError
from engine.managers.option.file import check_options
from tests.support import enter, headless, leave


@pytest.fixture
def file(user_dir):
    return user_dir / "options.toml"


def change(key, value):
    with headless() as owner:
        owner.option[key] = value


def test_reading_writes_nothing(user_dir):
    with headless(size=(320, 200)) as owner:
        owner.key.bind("jump", "space")
        owner.step(60)
        assert (owner.option["video.size"], owner.option["audio.master"]) == ((320, 200), 1)
    assert list(user_dir.iterdir()) == []


def test_a_change_is_saved_once_it_rests(file):
    with headless(quality="low") as owner:
        owner.option["audio.music"] = 0.25
        owner.step(29)
        assert not file.exists()
        owner.step()
        assert tomllib.loads(file.read_text()) == {"version": 1, "audio": {"music": 0.25}}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_comments_unknown_keys_and_line_ends_survive(file, line_end):
    text = "# mine\nversion = 1\nmod.speed = 3\n\n[audio]\nmusic = 0.5  # quiet\nshouting = true\n"
    file.write_bytes(text.replace("\n", line_end).encode())
    change("audio.music", 0.1)
    assert file.read_bytes() == text.replace("0.5", "0.1").replace("\n", line_end).encode()


@pytest.mark.parametrize(
    "text",
    [
        "audio.master = 0.5",
        "[audio]\nmaster = 0.5\nextra.last_line = 'has no line end'",
        "audio = { master = 0.5 }",
        '"audio.master" = 0.5\n"audio.music" = 0.9',
        "[audio]\nmaster = 0.5\n[video]\n[audio.extra]\n",
        'audio = 3\n"audio.master" = 0.5',
        "[audio]\nmaster = 0.5\n[audio.music]\nx = 1",
    ],
)
def test_every_spelling_of_a_table_can_be_changed(file, text):
    file.write_text(text)
    change("audio.music", 0.1)
    change("language", "ko")
    with headless() as owner:
        assert [owner.option[key] for key in ("audio.master", "audio.music", "language")] == [0.5, 0.1, "ko"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_values_are_read_as_people_write_them(file, encoding):
    text = '# réglages\nversion = "1"\n[video]\nsize = "800 x 600"\nvsync = "No"\nquality = "LOW"\nmax_fps = 60.0\n'
    file.write_text(text + "[audio]\nmusic = 1", encoding)
    with headless() as owner:
        values = [owner.option[f"video.{name}"] for name in ("size", "vsync", "quality", "max_fps")]
        assert repr([*values, owner.option["audio.music"]]) == "[(800, 600), False, 'low', 60, 1.0]"


def test_a_code_page_is_kept_in_a_comment_and_never_guessed_in_a_value(file, caplog):
    file.write_bytes(comment := "# настройки\n".encode("cp1251"))
    with headless() as owner:
        owner.option["audio.music"] = 0.5
    assert comment in file.read_bytes()
    file.write_bytes('\nname = "меч"'.encode("cp1251"))
    headless().all_free()
    assert "line 2: the byte 0xec is not valid UTF-8" in caplog.text


@pytest.mark.parametrize("value", ["7", "nan", "true", '"loud"', "[1]", "2020-01-01", "9" * 300])
def test_a_bad_value_warns_takes_the_default_and_stays_in_the_file(file, caplog, value):
    file.write_text(f"[audio]\nmusic = {value}\nmaster = 0.5\n")
    with headless() as owner:
        assert (owner.option["audio.music"], owner.option["audio.master"]) == (0.7, 0.5)
        owner.option["language"] = "ko"
    assert f"{file}: audio.music cannot be" in caplog.text
    assert f"music = {value}\n" in file.read_text()


def test_an_unreadable_file_is_set_aside_only_when_there_is_something_to_save(file, caplog):
    for number, broken in enumerate(("[audio\nmusic = 0.2", "version = 'one'"), 1):
        file.write_text(broken)
        file.with_suffix(".toml.bak").write_text("language = 'the backup is damaged too")
        with headless() as owner:
            assert owner.option["audio.music"] == 0.7
        assert file.read_text() == broken
        change("language", "ko")
        assert file.with_name(f"options.toml.damaged-{number}").read_text() == broken
        assert f"set aside as options.toml.damaged-{number}" in caplog.text
        assert check_options(file) == {"language": "ko"}


@pytest.mark.parametrize(
    "damage", [bytes(40), b"[audio]\nmusic = " + b"9" * 400], ids=["zeros", "too large for a float"]
)
def test_a_damaged_file_falls_back_to_what_the_game_last_wrote_and_a_deleted_one_does_not(file, caplog, damage):
    change("language", "ko")
    change("audio.music", 0.1)
    file.write_bytes(damage)
    with headless() as owner:
        assert (owner.option["language"], owner.option["audio.music"]) == ("ko", 0.1)
        assert "its backup is used" in caplog.text
        owner.option["audio.master"] = 0.5
    assert check_options(file) == {"language": "ko", "audio.music": 0.1, "audio.master": 0.5}
    assert file.with_name("options.toml.damaged-1").read_bytes() == damage
    file.unlink()
    with headless() as owner:
        assert owner.option["language"] == "en"


def test_a_file_from_a_newer_version_is_left_alone(file, caplog):
    file.write_text("version = 2\nlanguage = 'ko'")
    with headless() as owner:
        assert owner.option["language"] == "en"
        owner.option["language"] = "fr"
        assert not owner.option.save()
    assert file.read_text() == "version = 2\nlanguage = 'ko'"
    assert "update the game" in caplog.text


def test_a_change_that_would_not_read_back_is_not_written(file, caplog):
    file.write_text(text := '"audio.music" = 0.9\n[audio]\nmusic = 0.2\n')
    change("audio.music", 0.5)
    assert file.read_text() == text
    assert "write each key once" in caplog.text


def test_a_full_disk_warns_keeps_the_old_file_and_loses_no_change(file, monkeypatch, caplog):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    file.write_text("language = 'ko'")
    with headless() as owner:
        owner.option["language"] = "fr"
        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", full)
            assert (owner.option.save(), owner.option.save_failed) == (False, True)
        assert file.read_text() == "language = 'ko'"
    assert "No space left" in caplog.text
    assert check_options(file) == {"language": "fr"}


def test_another_copy_of_the_game_keeps_its_changes(file):
    with headless() as owner:
        owner.option["audio.music"] = 0.1
        file.write_text("language = 'ko'")
    assert check_options(file) == {"language": "ko", "audio.music": 0.1}


def test_subscribers_hear_real_changes_until_their_scene_leaves():
    heard = []
    with headless() as owner:
        enter(owner, lambda: owner.option.subscribe("language", heard.append))
        for language in ("ko", "ko", "fr"):
            owner.option["language"] = language
        owner.option.reset("language")
        leave(owner)
        owner.option["language"] = "de"
    assert heard == ["ko", "fr", "en"]


def test_the_resolution_applies_twice_in_a_row():
    with headless(size=(64, 64)) as owner:
        for size in ((320, 200), (100, 300)):
            owner.option["video.size"] = size
            owner.step()
            assert owner.draw.size == size


def test_an_edit_from_outside_applies_and_a_broken_one_does_not(file):
    with headless() as owner:
        for text in ("language = 'ko'", "language = 'f"):
            file.write_text(text)
            owner.option.reload_files([file])
            assert owner.option["language"] == "ko"


def test_only_the_options_of_a_game_are_simulation_state():
    with headless() as owner:
        owner.option.define("game.difficulty", "normal", choices=("easy", "normal"))
        before = owner.state_hash()
        owner.option["video.quality"], owner.option["audio.music"], owner.option["language"] = "high", 0, "ko"
        assert owner.state_hash() == before
        owner.option["game.difficulty"] = "easy"
        assert owner.state_hash() != before


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("audio.musik", 1, "did you mean 'audio.music'"),
        ("audio.music", 1.5, "from 0 to 1"),
        ("video.size", (1, 2, 3), "2 whole numbers"),
        ("video.max_fps", 59.5, "whole number"),
        ("video.quality", "hihg", "did you mean 'high'"),
    ],
)
def test_a_bad_value_from_code_is_an_error(key, value, message):
    with pytest.raises(EngineError, match=message):
        change(key, value)


def test_the_check_reports_every_problem_at_once(file):
    file.write_text("[video]\nquality = 'ultra'\n[keys]\njump = ['spcae']\n[game]\nanything = 1")
    with pytest.raises(ContentError) as caught:
        check_options(file)
    assert [problem.split()[0] for problem in caught.value.problems] == ["video.quality", "keys.jump"]


def test_what_a_listener_acquires_belongs_to_the_scene_that_subscribed():
    with headless() as owner:
        enter(owner, lambda: owner.option.subscribe("language", lambda _: owner.key.bind("greet", "g")))
        enter(owner, lambda: owner.option.__setitem__("language", "ko"))
        leave(owner)
        assert owner.key.actions == ("greet",)
        leave(owner)
        assert owner.key.actions == ()


@pytest.mark.parametrize("key", ["video.fulscreen", "Video.Fullscreen", "video.full_screen", "fullscreen"])
def test_a_misspelt_option_warns_and_a_games_own_does_not(file, caplog, key):
    file.write_text(f"{key} = true\nvideo.fov = 70\naudio.voices = 0.5\ngame.size = 3\n")
    check_options(file)
    assert caplog.messages == [f"{file}: the engine has no option {key}; did you mean video.fullscreen?"]


def test_a_key_given_by_its_local_name_is_told_how_keys_are_named(file):
    file.write_text('keys.jump = ["ö"]', "utf-8")
    with pytest.raises(ContentError, match="US keyboard"):
        check_options(file)
    with headless() as owner, pytest.raises(EngineError, match="US keyboard"):
        owner.key.bind("duck", "ö")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("section", ["", "game.", "game.deep."])
def test_an_option_may_be_named_like_the_section_of_another(file, section, order):
    values = {f"{section}hud.scale": 2, f"{section}hud.map.zoom": 3, f"{section}hud": 4}
    with headless() as owner:
        for key, value in list(values.items())[::order]:
            owner.option.define(key, 1)
            owner.option[key] = value
            assert owner.option.save()
    assert check_options(file) == values


def test_a_games_options_may_be_lists_and_may_give_the_engines_a_new_default():
    with headless() as owner:
        option = owner.option
        option.define("game.mods", ["base"])
        option.define("game.tint", (1.0, 0.5), between=(0, 1))
        option.define("audio.music", 1)
        assert option["audio.music"] == 1
        option["game.tint"], option["audio.music"] = [0, 0.25], 0.5
        assert (option["game.mods"], option["game.tint"]) == (("base",), (0, 0.25))
        with pytest.raises(EngineError, match="from 0 to 1"):
            option["audio.music"] = 2
