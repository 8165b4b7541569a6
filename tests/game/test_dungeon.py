import numpy as np
import pytest
from pyglm import glm

from engine import Light
from game.rules.places import place_of
from tests.game.staging import stand_by, tap, texts, visit

STOREY = 5


@pytest.fixture
def run(play):
    return visit(play, "dungeon")


def is_at_the_bridge(places):
    return (np.abs(places[:, 0]) < 11) & (np.abs(places[:, -1] - 20.5) < 2.5)


def test_the_hero_can_walk_to_everything_on_all_three_floors(run):
    run.step(15)
    things = [thing for name in ("spawn", "chest", "portal") for thing in run.map.objects(name)]
    for thing in things:
        goal = place_of(run.map, thing) - glm.vec3(0, 0, thing.class_name == "chest")
        route = run.map.route(run.current.hero.position, goal + glm.vec3(0, 0.1, 0))
        assert route is not None, thing.name
        assert glm.distance(glm.vec3(*route[-1]), goal) < 1.5, thing.name
    assert {round(thing.elevation / STOREY) for thing in things} == {0, 1, 2}


def test_the_way_to_the_key_is_over_the_bridge(run):
    hero = run.current.hero.figure
    walk, path = hero.walk_to(run.current.place_of("key"), 12), []
    run.current.hero.step = lambda dt: path.append(hero.position.to_list())  # or he would stand as the stick says
    run.until(lambda: not walk.active, limit=900)
    path = np.array(path)
    assert walk.arrived
    assert path[is_at_the_bridge(path), 1] == pytest.approx(STOREY, abs=1)


@pytest.mark.slow
def test_the_horde_pours_over_and_under_the_bridge_and_reaches_the_ward(play):
    run = visit(play, "dungeon", "bridge", xp=3000)
    run.current.hero.hurt = lambda damage, source: None
    mobs, over, under = run.mob.columns, set(), set()
    for _ in range(45):
        run.step(30)
        there = is_at_the_bridge(mobs["position"])
        over |= {*mobs["id"][there & (mobs["height"] > STOREY - 0.1)]}
        under |= {*mobs["id"][there & (mobs["height"] < 0.1)]}
    assert min(len(over), len(under)) > 100
    assert np.count_nonzero(mobs["height"] > 0.1) < 10, "they are stuck upstairs"


def test_nothing_strikes_or_is_picked_up_through_the_bridge(run):
    area = run.current
    area.hero.figure.teleport((0, 0, 21))
    above = run.mob.get(run.mob.spawn("wolf", (0, STOREY, 21))[0])
    run.mob.spawn("wolf", (5, STOREY, 21))
    area.loot.drop("coin", (0, STOREY, 21))
    run.press("spin")
    run.step(60)
    assert (above["health"], area.hero.health, area.journal.owns("coin")) == (50, 100, 0)
    assert not run.mob.columns["charge"].any()


@pytest.mark.parametrize("keys", [0, 1])
def test_the_door_opens_only_to_the_key(play, keys):
    run = visit(play, "dungeon", "door", items={"sword": 1, "key": keys})
    area = run.current
    run.mob.despawn(run.mob.living())
    stand_by(run, area.goal())
    tap(run, "interact")
    assert any("locked" in text for text in texts(run)) == (not keys)
    assert area.journal.owns("key") == 0
    run.press("move_up", steps=200)
    assert run.scene.names == (("boss",) if keys else ("dungeon",))


def test_a_fall_over_the_wall_ends_in_the_lava(run):
    run.current.hero.figure.position = (23, 2, 10)
    run.until(lambda: run.scene.names[-1] == "DeathScreen", limit=240)


def test_the_map_shows_only_what_can_be_walked_to_and_painting_it_changes_nothing(play):
    drawn = visit(play, "dungeon", "key")
    pixels, chart = drawn.current._chart.picture(0).value.pixels, drawn.current._chart
    ward, in_a_wall = (chart.source(glm.vec2(place), glm.vec2())[:2] for place in ((3, 8), (6, 46)))
    assert pixels[int(ward[1]), int(ward[0]), 0] > 150 > 50 > pixels[int(in_a_wall[1]), int(in_a_wall[0]), 0]
    drawn.step(30)
    painted = drawn.owner.state_hash()
    undrawn = visit(play, "dungeon", "key")
    undrawn.step(30)
    assert undrawn.owner.state_hash() == painted


def test_the_marker_leads_to_the_stairs_while_the_key_is_on_another_floor(play):
    run = visit(play, "dungeon", "key")
    assert run.current.hud.goal.y < 1
    assert run.current.hud.goal.x > 12
    run.current.hero.figure.teleport((-17, 2 * STOREY, 37))
    run.step(7)
    assert run.current.hud.goal == run.current.place_of("key")


def test_a_chest_pays_once(play, run):
    area = run.current
    chests = len(area.interactables)
    stand_by(run, area.interactables[0].place)
    tap(run, "interact", "interact")
    run.step(60)
    assert area.journal.owns("coin") == 40
    lid = run.world.find("lid")
    opened = lid.forward
    assert opened.y > 0.9
    again = visit(play, "dungeon", chests=area.progress.chests)
    assert len(again.current.interactables) == chests - 1
    assert tuple(again.world.find("lid").forward) == pytest.approx(tuple(opened), abs=0.1)


def test_the_garrison_arrives_clear_of_all_that_is_loose(play):
    run = play("dungeon", seed=1)
    places = {(body := run.world.find(thing.name)): body.position for thing in run.map.objects("loose")}
    run.step(30)
    assert [body.name for body, place in places.items() if glm.distance(body.position, place) > 0.05] == []


def test_an_urn_breaks_into_shards_and_gold(run):
    area, urn = run.current, run.world.find("urn-rigid.002")
    area.hero.figure.teleport(urn.position + glm.vec3(0, 0, 1.5))
    before = len(run.world)
    tap(run, "attack")
    run.step(15)
    assert urn not in run.world
    assert len(run.world) > before + 3
    run.step(260)
    assert (len(run.world), area.journal.owns("coin")) == (before - 1, 5)


def test_a_blow_brings_a_pile_of_stones_down(run):
    stones = [each for each in run.world.find_all("ashlar-rigid") if each.y < STOREY]
    run.step(60)
    assert max(stone.y for stone in stones) > 1.5, "it must stand by itself"
    run.current.hero.figure.teleport(stones[1].position + glm.vec3(0, 0, -1.6))
    run.press("spin")
    run.step(150)
    heights = [stone.y for stone in stones if stone in run.world]  # some may have flown into the lava
    assert len(heights) > 5
    assert max(heights) < 1.3


@pytest.mark.parametrize("name", ["torch", "brazier"])
def test_a_fire_behind_the_hero_does_not_jolt_the_camera(run, name):
    run.current.hero.figure.teleport(run.world.find(name).position + glm.vec3(0, 0, 1))
    run.step(30)
    assert glm.distance(run.camera.position, run.current.hero.position) > 10


def test_the_braziers_nearest_to_the_hero_cast_shadows(run):
    for place in ((0, 0, 8), (0, 10, 40)):
        run.current.hero.figure.teleport(place)
        run.step(6)
        lights = [each.children[0] for each in run.world.find_all("brazier")]
        lights.sort(key=lambda light: glm.distance(light.world_position, glm.vec3(place)))
        assert isinstance(lights[0], Light)
        assert [bool(light.shadow) for light in lights] == [True] * 3 + [False] * 4
