import re
import tomllib

from game import ASSETS
from tests.game.staging import texts


def strings(language):
    def flatten(table, prefix):
        for key, value in table.items():
            if isinstance(value, dict) and "other" not in value:
                yield from flatten(value, f"{prefix}{key}.")
            else:
                yield prefix + key, value["other"] if isinstance(value, dict) else value

    return dict(flatten(tomllib.loads((ASSETS / f"text/{language}.toml").read_text(encoding="utf-8")), ""))


def test_korean_has_every_string_with_the_same_arguments():
    english, korean = (
        {key: set(re.findall(r"{.*?}", words)) for key, words in strings(language).items()} for language in ("en", "ko")
    )
    assert korean == english


def test_all_that_the_tables_and_the_controls_name_has_words(play):
    run = play("village")
    tables = run.current.tables
    needed = {f"lines.{line}" for talk in tables.talks.value for line in talk.lines}
    needed |= {f"quests.{quest}.{part}" for quest in tables.quests.value.ids for part in ("name", "task")}
    needed |= {f"items.{item}.{part}" for item in tables.items.value.ids for part in ("name", "about")}
    needed |= {f"actions.{action}" for action in run.key.actions}
    assert needed - set(strings("en")) == set()


def test_with_no_font_for_korean_the_title_is_english_and_says_what_to_install(play, user_dir, monkeypatch):
    (user_dir / "options.toml").write_text('language = "ko"')
    monkeypatch.setenv("EMBERFRAME_FONTS", "")
    shown = texts(play("title"))
    assert "New game" in shown
    assert any("install" in text for text in shown)
