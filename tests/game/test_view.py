"""What the player sees and points at."""

from pathlib import Path

import numpy as np
import pytest
from pyglm import glm

from game.scenes.village import VILLAGERS
from game.ui.map_screen import MapScreen
from tests.game.staging import ahead, stand_by, tap, texts, visit


@pytest.mark.parametrize(("area", "model"), [("field", "crag"), ("boss", "basalt")])
def test_the_camera_is_kept_out_of_every_boulder(play, area, model):
    run = visit(play, area)
    things = [thing for thing in run.map.objects("prop") if Path(thing.model).stem == model and thing.scale > 0.8]
    assert things
    for thing in things:
        inside = run.map.on_ground(thing.position) + glm.vec3(0, thing.scale, 0)
        assert glm.distance(run.map.keep_clear(inside, 0.3), inside) > 0.8, thing.position


def test_a_boulder_behind_the_hero_shortens_the_camera_s_arm(play):
    run, crag = visit(play, "field"), glm.vec2(25.5, 67.5)
    run.current.hero.figure.teleport(crag + glm.vec2(8.5, 0))
    run.camera.turn(glm.half_pi() - run.camera.yaw, -0.3)
    run.step(30)
    assert 1.5 < glm.distance(run.camera.position.xz, crag) < 3


@pytest.mark.parametrize("place", [(38.6, 29), (34.4, 36.8)], ids=["stall", "well"])
def test_nothing_low_behind_the_hero_jolts_the_camera(play, place):
    run = visit(play, "village")
    run.current.hero.figure.teleport(place)
    run.step(30)
    assert glm.distance(run.camera.position, run.current.hero.position) > 9


def test_the_hero_shows_through_the_foes_that_hide_him(play):
    run = visit(play, "village", settings={"size": (320, 180), "driver": "auto"})

    def silhouette():
        return np.count_nonzero((np.abs(run.screenshot()[..., :3] - np.array((77, 148, 242))) < 3).all(axis=2))

    assert silhouette() == 0
    ahead(run, "brute", -1.6, sight=0)
    run.step()
    assert silhouette() > 100


@pytest.mark.parametrize("action", ["attack", "bolt"])
@pytest.mark.parametrize("offset", [(3, 0), (-2, -2), (0, 9)])
def test_a_click_aims_at_the_cursor_and_not_at_the_nearest_foe(play, action, offset):
    run = visit(play, "village")
    hero = run.current.hero
    run.mob.spawn("imp", hero.place + glm.vec2(-1.5, 1.5))
    if action == "bolt":
        run.key.move_mouse((5, 5))
        tap(run, "mouse_left")
        run.step(40)
    run.key.move_mouse(run.camera.to_screen(hero.position + glm.vec3(offset[0], 0.6, offset[1])))
    run.mob.despawn(run.mob.living())
    run.mob.spawn("imp", hero.place + glm.vec2(-1.5, 1.5))
    tap(run, action)
    assert tuple(hero.figure.forward.xz) == pytest.approx(tuple(glm.normalize(glm.vec2(offset))), abs=0.05)


def test_the_attack_key_still_finds_the_nearest_foe_wherever_the_cursor_is(play):
    run = visit(play, "village")
    ahead(run, "imp", -2)
    run.key.move_mouse((320, 20))
    tap(run, "j")
    assert run.current.hero.figure.forward.z < -0.99


@pytest.mark.parametrize("name", VILLAGERS)
def test_only_the_nearest_villager_is_named_and_never_over_someone_else(play, name):
    run = visit(play, "village")
    names = {each.capitalize() for each in VILLAGERS}
    assert not names & set(texts(run))
    stand_by(run, run.current.place_of(name))
    run.current.hud.hints.advice = lambda: None
    shown = 0
    for _ in range(24):
        run.camera.turn(glm.two_pi() / 24)
        run.step(2)
        labels = names & set(texts(run))
        assert labels <= {name.capitalize()}
        shown += len(labels)
        label = run.camera.to_screen(run.current._label.position)
        for other in (each for each in run.character if labels and each.position != run.current._people[name].position):
            top, feet = (run.camera.to_screen(other.position + glm.vec3(0, y, 0)) for y in (1.3, 0))
            assert not (top and feet and abs(top.x - label.x) < 20 and top.y < label.y < feet.y)
    assert shown >= 12
    assert f"Talk to the {name}" in texts(run)


def test_the_way_out_is_marked_to_the_end_though_the_quest_is_a_fight(play):
    run = visit(play, "village", "wolves", spawn="from_field")
    texts(run)
    assert run.current.hud.marker.visible


def test_an_objective_behind_the_hero_has_an_arrow(play):
    run = visit(play, "village", "elder", settings={"size": (320, 180), "driver": "auto"})
    run.camera.turn(glm.pi())
    run.step(30)
    assert run.camera.to_screen(run.current.goal()) is None
    with_arrow = run.screenshot()
    run.current.hud.marker.size = 0
    rows, _ = (with_arrow != run.screenshot()).any(axis=2).nonzero()
    assert len(rows) > 10
    assert rows.min() > 110


@pytest.mark.parametrize(
    ("area", "quest", "words"),
    [("village", "nests", {"The village", "The field", "Smith"}), ("dungeon", "key", {"The keep", "The mountain"})],
)
def test_the_map_names_the_places_and_shows_the_way(play, area, quest, words):
    run = visit(play, area, quest)
    goal = run.current.goal()
    tap(run, "m")
    assert isinstance(run.current, MapScreen)
    assert words <= set(texts(run))
    assert glm.distance(run.current.route[-1], goal) < 0.5
    tap(run, "m")
    assert run.scene.names == (area,)
