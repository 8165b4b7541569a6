"""Mobs among walls, floors, triggers and bodies."""

import math
from dataclasses import replace

import numpy as np
import pytest

from engine import EngineError, Level, MapObject, MobKind, MobState, Model, Scene, Shape
from engine.content.model import Clip
from engine.managers.mob.clips import choose_clips
from tests.managers.storeys import box, keep, random_level

WOLF = MobKind("wolf", health=99, speed=5, wander=0, sight=99)


@pytest.fixture
def run(play):
    run = play(Scene())
    run.mob.define([WOLF])
    return run


def spawn(run, positions, **changes):
    run.mob.define([replace(WOLF, **changes)])
    return run.mob.spawn("wolf", positions)


def heard(run, event):
    batches = []
    run.mob.on(event, batches.append)
    return batches


def fence(run, **fields):
    run.map.use(Level.flat(40, [MapObject(Shape.box((0, 0), (40, 0.1)), solid=True, **fields)]))


@pytest.mark.parametrize(
    ("radius", "knock_back", "scale"), [(0, 0, 1), (0, 900, 1), (0.2, 20, 1), (0.4, 40, 1), (0.4, 0, 8), (2, 300, 30)]
)
def test_mobs_never_cross_a_wall(run, radius, knock_back, scale):
    fence(run)
    wolves = spawn(run, np.column_stack([np.linspace(-15, 15, 40), np.linspace(-1, -0.06, 40)]), radius=radius)
    run.time.scale = scale
    run.mob.damage(wolves, 1, source=(0, -99), knock_back=knock_back)
    run.mob.set_target((0, 9))
    run.step(100)
    assert (run.mob.columns["position"][:, 1] < -0.05 - 0.9 * radius).all()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))])
def test_mobs_thrown_about_a_random_level_pass_through_nothing(run, seed):
    random = np.random.default_rng(seed)
    random_level(run.owner, random)
    run.mob.define([replace(WOLF, id=str(radius), radius=radius, health=1e6) for radius in (0, 0.3, 0.7)])
    ids = np.hstack([run.mob.spawn(str(r), run.map.random_positions(random, 40, max(r, 0.2))) for r in (0, 0.3, 0.7)])
    mobs, rows = run.mob.columns, np.arange(len(ids))
    for step in range(200):
        if step % 20 == 0:
            run.mob.set_target(run.map.random_positions(random, 1)[0])
            run.mob.damage(ids, 0, source=random.uniform(-12, 12, 2), knock_back=9)
        before = mobs.points(rows)
        run.step()
        after = mobs.points(rows)
        assert np.abs(after - before).max() < 0.9
        assert run.map.navigator.in_view(*np.add([before, after], (0, 0.9, 0))).all()


@pytest.mark.parametrize("target", [(0, 0, -0.5), (0, 50, 1.5)], ids=["behind a wall", "overhead"])
def test_mobs_bite_only_what_they_can_touch(run, target):
    fence(run, blocks_rays=False)
    spawn(run, (0, 0.6))
    bites = heard(run, "attacked")
    run.mob.set_target(target)
    run.step(120)
    assert bites == []
    run.mob.set_target((1, 0, 0.6))
    run.until(lambda: bites)


@pytest.mark.parametrize("blocks_rays", [True, False])
def test_an_archer_shoots_through_a_fence_but_not_a_wall(run, blocks_rays):
    fence(run, blocks_rays=blocks_rays)
    spawn(run, (0, 3), reach=9)
    shots = heard(run, "attacked")
    run.mob.set_target((0, -3))
    run.step(60)
    assert bool(shots) != blocks_rays


def test_a_mob_goes_round_the_wall_that_keeps_it_from_a_target_in_reach(run):
    box(run.owner, (-3, 0, -0.05), (3, 3, 0.05))
    wolf, bites = run.mob.get(spawn(run, (0, 0, 0.5))[0]), heard(run, "attacked")
    run.mob.set_target((0, 0, -0.5))
    run.until(lambda: bites)
    assert wolf.position.z < 0


@pytest.mark.slow
def test_a_crowd_climbs_the_stairs_to_a_target_overhead(run):
    keep(run.owner)
    spawn(run, np.random.default_rng(0).uniform((1, 0, 13), (12, 0, 19), (100, 3)))
    bites = heard(run, "attacked")
    run.mob.set_target((3, 3, 16))
    run.step(1200)
    assert run.mob.columns["height"] == pytest.approx(3, abs=0.01)
    assert {round(y) for batch in bites for y in batch.positions[:, 1]} == {3}


def test_mobs_keep_apart_and_are_found_only_on_their_own_floor(run):
    keep(run.owner)
    below, above, beside = spawn(run, [(5, 0, 16), (5, 3, 16), (5.1, 9, 16)])
    run.step(60)
    assert tuple(run.mob.get(below).position) == (5, 0, 16)
    assert run.mob.get(beside).position.x - run.mob.get(above).position.x == pytest.approx(0.8, abs=0.01)
    assert run.mob.within((5, 1, 16), 9).tolist() == [below]
    assert run.mob.within((5, 16), 9).tolist() == run.mob.within((5, 3, 16), 9).tolist() == [above, beside]


def test_a_low_mob_takes_the_low_passage(run):
    run.map.use(Level.flat(12))
    box(run.owner, (-6, 1, -1), (6, 4, 1))
    run.mob.define([replace(WOLF, id="rat", body_height=0.6)])
    run.mob.spawn("rat", (-2, 0, -4))
    run.mob.spawn("wolf", (2, 0, -4))
    run.mob.set_target((0, 0, 4))
    run.step(150)
    assert (run.mob.columns["position"][:, 1] > 0).tolist() == [True, False]


def test_a_mob_drops_when_its_floor_goes_and_steps_out_of_what_is_put_on_it(run):
    run.map.use(Level.flat(20))
    table = box(run.owner, (-2, 0, -2), (2, 2, 2))
    wolf = run.mob.get(spawn(run, (0, 0))[0])
    assert wolf.position.y == pytest.approx(2)
    table.release()
    run.step()
    box(run.owner, (-0.3, 0, -2), (3, 2, 2))
    run.step()
    assert tuple(wolf.position) == pytest.approx((-0.7, 0, 0), abs=1e-3)


def test_each_mob_goes_for_the_nearest_target(run):
    keep(run.owner)
    ids, bites = spawn(run, [(8, 0, 16), (8, 3, 16), (8, 0, 2)]), heard(run, "attacked")
    run.mob.set_targets([(3, 3, 16), (3, 0, 16), (15, 0, 2)], radius=[0.4, 0.4, 2])
    run.step(150)
    victims = {id: target for batch in bites for id, target in zip(batch.ids, batch.targets, strict=True)}
    assert [victims[id] for id in ids] == [1, 0, 2]
    with pytest.raises(ValueError, match="one for each of 2 targets"):
        run.mob.set_targets([(0, 0), (1, 1)], radius=[1, 1, 1])


@pytest.mark.parametrize("is_chasing", [True, False])
def test_mobs_climb_a_ladder(run, is_chasing):
    run.map.use(Level.flat(20))
    box(run.owner, (-3, 0, 2), (3, 4, 8))
    run.map.add_link((0, 0, 1.5), (0, 4, 2.5))
    ids = spawn(run, [(x, 0, -4) for x in range(-2, 3)])
    if is_chasing:
        run.mob.set_target((0, 4, 6))
    else:
        run.mob.follow(ids, run.map.route((0, 0, -4), (0, 4, 6)))
    run.step(360)
    assert run.mob.columns["height"] == pytest.approx(4)


def test_mobs_follow_a_route_round_a_thin_wall_and_upstairs(run):
    keep(run.owner)
    box(run.owner, (0, 0, 9.95), (8, 2.5, 10))
    ids, arrivals = spawn(run, [(2, 0, 9), (3, 0, 9), (4, 0, 9)]), heard(run, "arrived")
    run.mob.follow(ids, np.vstack([run.map.route((3, 0, 9), (3, 0, 11)), run.map.route((3, 0, 11), (3, 3, 16))]))
    run.step(900)
    assert [round(y) for batch in arrivals for y in batch.positions[:, 1]] == [3, 3, 3]


def test_casts_and_overlaps_find_living_mobs(run):
    near, far = spawn(run, [(0, 5), (0, 9)])
    world = run.owner.world
    hit = world.raycast((0, 1, 0), (0, 0, 1))
    assert (hit.mob.id, hit.distance, *hit.normal) == pytest.approx((near, 4.6, 0, 0, -1))
    assert world.raycast((0, 9, 5), (0, -1, 0)).point.y == pytest.approx(1.8)
    assert world.raycast((0, 1, 5), (0, 0, 1)).mob.id == far
    assert world.raycast((0, 2, 0), (0, 0, 1)) is None
    assert world.raycast((0.6, 1, 0), (0, 0, 1), radius=0.3).mob.id == near
    assert [mob.id for mob in world.overlap("sphere", (0, 2.5, 5), size=2)] == [near]
    run.mob.damage(near, 99)
    box(run.owner, (-1, 0, 7), (1, 2, 8))
    assert world.raycast((0, 1, 0), (0, 0, 1)).mob is None


@pytest.mark.parametrize("speed", [5, 120])
def test_a_trigger_hears_of_mobs_on_its_own_floor(run, speed):
    keep(run.owner)
    gate, events = box(run.owner, (7, 3, 12), (7.1, 5, 20), body="trigger"), []
    gate.on_touch(lambda mob: events.append(("in", mob.id)))
    gate.on_leave(lambda mob: events.append(("out", mob.id)))
    _, above = spawn(run, [(2, 0, 16), (2, 3, 16)], speed=speed)
    run.mob.set_targets([(14, 0, 16), (14, 3, 16)])
    run.step(120)
    assert events == [("in", above), ("out", above)]


def test_inside_lists_the_mobs_in_a_round_trigger(run):
    ring = run.owner.world.spawn("cylinder", (0, 1, 0), scale=(6, 2, 6), body="trigger")
    middle, rim, _ = spawn(run, [(0, 0), (3.3, 0), (2.8, 2.8)])
    assert run.mob.inside(ring).tolist() == [middle, rim]
    for elevation, expected in (None, [middle, rim]), (1.5, [middle, rim]), (2, []), (-4, []):
        assert run.mob.inside(MapObject(Shape.circle((0, 0), 3), elevation=elevation)).tolist() == expected
    assert {run.mob.get(rim), run.mob.get(rim)} == {run.mob.get(rim)} != {run.mob.get(middle)}


@pytest.mark.parametrize(("mass", "is_pushed"), [(2, True), (500, False)])
def test_mobs_push_light_bodies_and_go_round_heavy_ones(run, mass, is_pushed):
    run.map.use(Level.flat(30))
    crate = run.owner.world.spawn("box", (0, 0.5, 0), body="dynamic", mass=mass)
    wolf, nearest = run.mob.get(spawn(run, (0, -3))[0]), math.inf
    run.mob.set_target((0, 8))
    for _ in range(180):
        run.step()
        nearest = min(nearest, math.dist(wolf.position.xz, crate.position.xz))
    assert (crate.z > 1) == is_pushed
    assert (wolf.position.z > 6, nearest > 0.5) == (True, True)


def test_queries_between_steps_do_not_change_where_mobs_go(play):
    def places(is_curious):
        run = play(Scene(), seed=1)
        run.map.use(Level.flat(120))
        lift = box(run.owner, (50, 0, 50), (52, 1, 52), body="kinematic", velocity=(0, 0.5, 0))
        run.mob.define([WOLF])
        run.mob.spawn("wolf", np.random.default_rng(0).uniform(-30, -20, (20, 2)))
        for step in range(60):
            run.mob.set_target((step / 10, 0))
            run.step()
            if is_curious:
                run.map.route((40, 40), lift.position.xz)
        return run.mob.columns["position"].tolist()

    assert places(False) == places(True)


def with_clips(*names):
    return replace(Model.from_triangles(np.eye(3)), clips=tuple(Clip(name, 1.0, ()) for name in names))


def test_clips_are_found_by_the_words_in_their_names(caplog):
    names = ["1H_Melee_Attack_Chop", "2H_Melee_Idle", "Death_A", "Death_A_Pose", "Hit_A", "Idle", "Running_A", "Walk"]
    assert choose_clips(WOLF, with_clips(*names)) == [5, 6, 0, 4, 2]
    assert choose_clips(replace(WOLF, run_clip="Walk"), with_clips(*names))[1] == 7
    assert not caplog.text
    assert choose_clips(WOLF, with_clips("Chop", "Armature|idle", "FastRun")) == [1, 2, 1, 1, 1]
    assert "attack_clip, death_clip" in caplog.text


def test_a_clip_that_the_model_lacks_is_refused(run):
    with pytest.raises(EngineError, match="did you mean 'run'"):
        run.mob.define([replace(WOLF, model="models/wolf.glb", run_clip="rnu")])


def test_a_mob_that_is_killed_on_a_link_still_lands(run):
    run.map.use(Level.flat(20))
    box(run.owner, (-3, 0, 2), (3, 4, 8))
    run.map.add_link((0, 4, 2.5), (0, 0, 1))
    wolf = run.mob.get(spawn(run, (0, 4, 5))[0])
    run.mob.set_target((0, 0, -5))
    run.until(lambda: 1 < wolf.position.y < 3)
    run.mob.damage(wolf.id, 99, source=(9, 0), knock_back=50)
    run.step(40)
    assert (wolf.state, wolf.position.y) == (MobState.DIE, pytest.approx(0, abs=1e-3))


def test_a_wanderer_never_walks_against_a_wall_or_a_ledge(run):
    run.map.use(Level.empty())
    box(run.owner, (-3, -1, -3), (3, 0, 3))
    box(run.owner, (1, 0, -3), (1.2, 2, 3))
    spawn(run, [(-1, 0, 0)], wander=8)
    mobs, walked = run.mob.columns, 0
    for _ in range(1200):
        before = mobs["position"].copy()
        run.step()
        walked += (stride := np.linalg.norm(mobs["position"] - before))
        assert stride >= 0.8 * np.linalg.norm(mobs["velocity"]) / 60
    assert walked > 4


def test_a_mob_that_flees_turns_along_a_wall_and_out_of_a_corner(run):
    run.map.use(Level.flat(60, [MapObject(Shape.line([(-9, 2), (2, 2), (2, -9)]), solid=True)]))
    run.mob.damage(wolf := spawn(run, [(1.2, 1.2)], flee_below=1), 1)
    run.mob.set_target((0, 0))
    run.step(150)
    assert math.hypot(*run.mob.get(wolf[0])["position"]) > 7


def test_mobs_go_home_round_walls_and_up_stairs(run):
    keep(run.owner)
    homes = run.map.random_positions(np.random.default_rng(3), 12, 0.5)
    spawn(run, homes, radius=0.3)
    run.mob.set_target((9, 0, 15))
    run.step(300)
    run.mob.set_target(None)
    run.step(900)
    assert np.linalg.norm(run.mob.columns.points(np.arange(12)) - homes, axis=1).max() < 1
    assert (run.mob.columns["state"] == MobState.IDLE).all()


def test_a_trigger_that_moves_or_changes_shape_hears_of_mobs_that_stand_still(run):
    spawn(run, [(0.9, 0.9)], radius=0.2)
    heard, trigger = [], run.world.spawn(None, (9, 1, 0), scale=2, body="trigger")
    trigger.on_touch(lambda _: heard.append("in"))
    trigger.on_leave(lambda _: heard.append("out"))
    for name, value in ("x", 8), ("x", 0), ("collider", "sphere"), ("scale", 4):
        setattr(trigger, name, value)
        run.step()
    assert heard == ["in", "out", "in"]


def test_a_far_home_or_a_wide_range_bakes_only_the_ground_nearby(run):
    box(run.owner, (5, 0, 5), (6, 1, 6))
    spawn(run, [(0, 0), (0, 2)], wander=1e5)
    run.mob.columns["home"][1] = 1e6, 0
    run.mob.columns.enter([1], MobState.RETURN)
    run.step(300)
    assert len(run.map.navigator.surface().slots) < 20
    assert run.mob.columns["position"][1, 0] > 20


def test_a_horde_that_goes_home_round_a_wall_finds_few_routes_in_a_step(run, monkeypatch):
    run.map.use(Level.flat(40, [MapObject(Shape.box((0, 0), (12, 0.2)), solid=True)]))
    homes = np.column_stack([np.linspace(-4, 4, 30), np.linspace(2, 9, 30)])
    spawn(run, homes * (1, -1), radius=0.2)
    mobs, navigator, steps = run.mob.columns, run.map.navigator, []
    mobs["home"] = homes
    mobs.enter(np.arange(30), MobState.RETURN)
    route = navigator.route
    monkeypatch.setattr(navigator, "route", lambda *given: steps.append(run.time.steps) or route(*given))
    run.step(500)
    assert np.bincount(steps).max() == 2
    assert np.linalg.norm(mobs["position"] - homes, axis=1).max() < 1.5
