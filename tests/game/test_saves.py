import json
import math
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from game.ui.death import DeathScreen
from tests.game.staging import KIT, stand_by, tap, texts, visit

STYLES = {"village": "smith", "field": "wolves", "dungeon": "key", "boss": "king"}


def is_told(run):
    return any(text.startswith("The game could not be saved.") for text in texts(run))


def resume(play, *keys):
    run = play("title")
    tap(run, "enter", *keys)
    run.until(lambda: run.scene.names[0] != "title")
    return run


@pytest.mark.parametrize(("area", "quest"), STYLES.items())
def test_entering_an_area_saves_and_the_title_continues_there(play, area, quest):
    had = {"journey": 1, "xp": 222, "wounds": 9, "weapon": "hammer", "chests": {2}, "items": KIT | {"coin": 7}}
    saved = visit(play, area, quest, **had).current.progress
    run = resume(play)
    assert run.scene.names == (area,)
    assert replace(run.current.progress, seconds=0) == replace(saved, seconds=0)


@pytest.mark.parametrize(
    ("name", "changes", "goal"),
    [
        ("maze-key", {}, "key"),
        ("maze-door", {}, "lock"),
        ("maze-king", {}, "to_boss"),
        ("imps", {"quest": "nests", "count": 2}, None),
    ],
)
def test_a_save_that_0_1_0_wrote_goes_on_with_all_that_it_held(play, user_dir, name, changes, goal):
    (user_dir / "saves").mkdir(parents=True)
    path = shutil.copy(Path(__file__).with_name("released_saves") / f"{name}.json", user_dir / "saves/journey-1.json")
    held = json.loads(path.read_text())["data"]
    del held["maze_seed"]
    run = resume(play)
    area = run.current
    assert asdict(area.progress) == held | changes | {
        "chests": set(held["chests"]),
        "learned": set(),
        "seconds": area.progress.seconds,
    }
    assert area.progress.seconds == pytest.approx(held["seconds"], abs=0.1)
    assert area.goal() == (area.place_of(goal) if goal else area.breakables.positions_of("nest")[0])
    run.step(15)
    assert run.map.route(area.hero.position, area.goal()) is not None


def test_a_portal_saves_the_place_of_arrival(play):
    run = visit(play, "village", journey=1)
    run.step()
    run.current.hero.figure.teleport(run.map.object("to_field").position)
    run.until(lambda: run.scene.names == ("field",))
    run = resume(play)
    assert run.current.hero.place == run.map.object("from_village").position


def test_the_shrine_heals_and_saves(play):
    run = visit(play, "village", journey=1, wounds=50)
    run.current.journal.give("coin", 33)
    stand_by(run, run.current.place_of("shrine"))
    tap(run, "interact")
    area = resume(play).current
    assert (area.hero.health, area.journal.owns("coin"), area.progress.spawn) == (100, 33, "shrine")


@pytest.mark.parametrize("scene", [*STYLES, "ending"])
def test_a_scene_started_on_its_own_saves_nothing(play, user_dir, scene):
    play(scene, steps=2).owner.all_free()
    assert not list(user_dir.glob("saves/*"))


def test_a_new_game_leaves_the_old_one_to_choose(play):
    visit(play, "boss", "king", journey=1)
    run = play("title")
    tap(run, "up", "enter")
    run.until(lambda: run.scene.names == ("village",))
    assert resume(play, "down", "enter").scene.names == ("boss",)


@pytest.mark.parametrize(
    "damage",
    [
        None,
        {"quest": "lost"},
        {"area": "moon"},
        {"items": {"axe": 1}},
        {"weapon": "key"},
        {"xp": -1},
        {"seconds": math.inf},
    ],
)
def test_a_save_that_cannot_be_used_is_named_and_kept(play, user_dir, damage):
    visit(play, "village", journey=1)
    path = user_dir / "saves/journey-1.json"
    save = json.loads(path.read_text())
    del save["checksum"]
    path.write_text(text := json.dumps(save | {"data": save["data"] | damage}) if damage else "{")
    run = play("title")
    tap(run, "enter")
    assert "journey-1: this save cannot be read" in texts(run)
    assert text in [file.read_text() for file in path.parent.iterdir()]


def test_a_save_whose_place_the_map_has_lost_continues_at_the_start(play):
    run = visit(play, "village", journey=1, spawn="old_well")
    assert run.current.hero.place == run.map.object("hero").position


def test_a_save_that_cannot_be_written_is_told(play, user_dir):
    user_dir.mkdir(exist_ok=True)
    (user_dir / "saves").write_text("a file, where the folder should be")
    assert is_told(visit(play, "village", journey=1))


def test_a_failed_save_holds_the_player_back_from_the_title_once(play, user_dir):
    (user_dir / "saves").write_text("a file, where the folder should be")
    run = visit(play, "village", journey=1)
    run.step(400)
    assert not is_told(run)
    tap(run, "pause", "down", "down", "down", "enter")
    assert (is_told(run), run.scene.changing) == (True, False)
    tap(run, "enter")
    run.until(lambda: run.scene.names == ("title",))


def test_a_journey_is_deleted_from_the_title_after_a_question(play, user_dir):
    for number in (1, 2, 3):
        visit(play, "village", journey=number)
    run = play("title")
    tap(run, "down", "enter", "down", "right", "enter", "enter")  # the first answer is no
    assert len(list(user_dir.glob("saves/*.json"))) == 3
    tap(run, "down", "right", "enter", "right", "enter")
    assert sorted(path.name for path in user_dir.glob("saves/j*")) == ["journey-1.json", "journey-3.json"]
    tap(run, *["right", "enter", "right", "enter"] * 2, "escape")
    assert not list(user_dir.glob("saves/j*"))
    assert {"New game", "Saved games"} & set(texts(run)) == {"New game"}


def test_the_title_goes_on_after_a_look_at_the_saves(play):
    visit(play, "boss", "king", journey=1)
    run = play("title")
    tap(run, "down", "enter", "escape", "enter")
    run.until(lambda: run.scene.names == ("boss",))


def test_a_new_journey_takes_its_number_before_the_fade(play, user_dir):
    tap(run := play("title"), "enter")
    assert (run.scene.names, (user_dir / "saves/journey-1.json").exists()) == (("title",), True)


@pytest.mark.parametrize(("area", "keys"), [("field", ()), ("dungeon", ("enter",)), ("boss", ("pad_a",))])
def test_death_costs_gold_and_leads_back_into_the_scene(play, area, keys):
    run = visit(play, area, STYLES[area], items={"sword": 1, "coin": 100}, xp=40)
    first = run.current
    first.hero.hurt(1000, (0, 0))
    run.until(lambda: isinstance(run.current, DeathScreen))
    tap(run, *keys)
    run.until(lambda: run.scene.names == (area,), limit=60 if keys else 600)
    again = run.current
    assert again is not first
    assert (again.hero.health, again.progress.xp, again.progress.deaths) == (110, 40, 1)
    assert again.progress.items == {"sword": 1, "coin": 75, "potion": 2}


def test_the_pause_menu_saves_on_the_way_to_the_title(play):
    run = visit(play, "village", journey=1)
    run.current.journal.give("coin", 5)
    tap(run, "pause", "down", "down", "down", "enter")
    run.until(lambda: run.scene.names == ("title",))
    assert resume(play).current.journal.owns("coin") == 5
