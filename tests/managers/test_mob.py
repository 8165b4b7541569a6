import math
import platform
from dataclasses import dataclass, replace

import numpy as np
import pytest

from engine import EngineError, FreedError, Level, MapObject, MobKind, MobState, Scene, Shape, Terrain
from tests.processes import python

WOLF = MobKind("wolf", health=10, speed=4, damage=3, attack_time=0.5, cooldown=0.5, sight=10, wander=0, corpse_time=1)


@pytest.fixture
def run(play):
    run = play(Scene())
    run.mob.define([WOLF])
    return run


def one(run, position=(0, 0), **changes):
    run.mob.define([replace(WOLF, **changes)])
    return run.mob.get(run.mob.spawn("wolf", position)[0])


def heard(run, event):
    batches = []
    run.mob.on(event, batches.append)
    return batches


def test_a_mob_idles_until_the_target_is_in_sight(run):
    wolf = one(run)
    run.mob.set_target((11, 0))
    run.step(60)
    assert (wolf.state, tuple(wolf.position)) == (MobState.IDLE, (0, 0, 0))
    run.mob.set_target((9, 0))
    run.step(60)
    assert wolf.state == MobState.CHASE
    assert tuple(wolf.position) == pytest.approx((4, 0, 0), abs=0.01)
    assert tuple(wolf["facing"]) == pytest.approx((1, 0), abs=0.01)


def test_a_wall_hides_the_target_from_a_mob_with_eyes(run):
    wall = MapObject(Shape.box((10, 10), (1, 6)), solid=True)
    run.map.use(Level(Terrain(np.zeros((2, 2)), size=(20, 20)), [wall]))
    archer = one(run, (7, 10), eye_height=1, reach=9)
    run.mob.set_target((13, 10))
    run.step(30)
    assert archer.state == MobState.IDLE
    run.mob.damage(archer.id, 1)
    run.until(lambda: archer.state == MobState.ATTACK)
    assert run.map.can_see(archer["position"], (13, 10)).all()


def test_blows_come_at_the_rate_of_the_kind(run):
    wolf, blows = one(run), heard(run, "attacked")
    run.mob.set_target((1, 0))
    run.step(5 * 60)
    assert [(batch.ids.tolist(), batch.kinds.tolist(), batch.amounts.tolist()) for batch in blows] == [
        ([wolf.id], ["wolf"], [3])
    ] * 5


def test_a_blow_misses_a_target_that_got_away(run):
    wolf, blows = one(run), heard(run, "attacked")
    run.mob.set_target((1, 0))
    run.until(lambda: wolf.state == MobState.ATTACK)
    run.mob.set_target((5, 0))
    run.until(lambda: wolf.state == MobState.CHASE)
    assert blows == []


def test_a_wanderer_moves_and_stays_near_home(run):
    wolf, distances = one(run, wander=3), []
    for _ in range(90):
        run.step(10)
        distances.append(math.hypot(*wolf["position"]))
    assert 1 < max(distances) <= 3


def test_a_mob_on_a_leash_returns_home(run):
    wolf = one(run, leash=5)
    run.mob.set_target((9, 0))
    run.until(lambda: wolf.state == MobState.RETURN)
    assert wolf.position.x == pytest.approx(5, abs=0.2)
    run.mob.set_target(None)
    run.until(lambda: wolf.state == MobState.IDLE)
    assert wolf.position.x < 1


def test_a_badly_hurt_mob_flees(run):
    wolf = one(run, flee_below=0.5)
    run.mob.set_target((2, 0))
    run.mob.damage(wolf.id, 6)
    assert wolf.state == MobState.HURT
    run.step(60)
    assert wolf.state == MobState.FLEE
    assert wolf.position.x < -2


def test_death_is_announced_once_and_the_handle_goes_stale_for_good(run):
    wolf, deaths = one(run), heard(run, "died")
    run.mob.damage([wolf.id, wolf.id], 5)
    run.mob.damage(wolf.id, 5)
    assert (wolf.alive, wolf.stale, len(run.mob.living())) == (False, False, 0)
    run.step(61)
    run.mob.spawn("wolf", (0, 0))
    assert wolf.stale
    assert [batch.ids.tolist() for batch in deaths] == [[wolf.id]]
    with pytest.raises(FreedError, match=f"mob {wolf.id} was removed"):
        _ = wolf.position


def test_handles_keep_their_mobs_as_others_come_and_go(run):
    ids = run.mob.spawn("wolf", [(x, 0) for x in range(200)])
    run.mob.despawn(ids[::2])
    run.mob.spawn("wolf", np.zeros((500, 2)))
    assert [run.mob.get(ids[n]).position.x for n in (1, 99, 199)] == [1, 99, 199]
    run.mob.clear()
    run.mob.define([WOLF])
    run.mob.spawn("wolf", np.zeros((5, 2)))
    assert run.mob.get(ids[1]).stale


def test_knock_back_is_divided_by_mass(run):
    run.mob.define([replace(WOLF, speed=0), replace(WOLF, id="bear", speed=0, mass=4)])
    ids = [*run.mob.spawn("wolf", (1, 0)), *run.mob.spawn("bear", (-1, 0))]
    run.mob.damage(ids, [1, 2], source=(0, 0), knock_back=7)
    run.step(120)
    assert run.mob.columns["position"][:, 0] == pytest.approx([2, -1.25], abs=0.01)
    assert run.mob.columns["health"].tolist() == [9, 8]


def test_area_queries_count_bodies_and_sort_by_distance(run):
    far, near, behind, outside = run.mob.spawn("wolf", [(0, 3.3), (0, 1), (0, -2), (0, 3.5)])
    assert run.mob.within((0, 0), 3).tolist() == [near, behind, far]
    assert run.mob.within((0, 9, 0), 3, direction=(0, 1), arc=1).tolist() == [near, far]
    assert outside in run.mob.within((0, 0), 3.2)


def test_a_pile_of_mobs_spreads_out(run):
    run.mob.spawn("wolf", np.zeros((40, 2)))
    run.step(180)
    points = run.mob.columns["position"]
    gaps = np.linalg.norm(points[:, None] - points, axis=2) + np.eye(40)
    assert gaps.min() > 0.75


def test_a_chaser_goes_round_a_wall_and_keeps_to_the_ground(run):
    walls = np.zeros((20, 20), bool)
    walls[10, 3:] = True
    run.map.use(Level(Terrain(np.array([[0, 2], [0, 2]], float), (20, 20)), walls=walls))
    wolf, blows = one(run, (10, 5), sight=50), heard(run, "attacked")
    run.mob.set_target((10, 15))
    run.until(lambda: blows)
    assert wolf.position.z > 12
    assert wolf.position.y == pytest.approx(wolf.position.x / 10, abs=0.01)


def test_mobs_follow_their_own_paths(run):
    run.mob.define([replace(WOLF, radius=0)])
    (first, second), arrivals = run.mob.spawn("wolf", [(0, 0), (0, 0)]), heard(run, "arrived")
    run.mob.follow(first, [(9, 9)])
    run.mob.follow(second, [(-4, 0), (-4, -8)])
    run.mob.follow(first, [(4, 0), (4, 4)])
    run.step(55)
    assert run.mob.columns["position"] == pytest.approx(np.array([(3.67, 0), (-3.67, 0)]), abs=0.1)
    run.step(150)
    assert [batch.ids.tolist() for batch in arrivals] == [[first], [second]]
    assert run.mob.columns["position"] == pytest.approx(np.array([(4, 4), (-4, -8)]), abs=0.4)


def test_a_game_adds_its_own_fields_columns_and_behaviour(run):
    @dataclass(frozen=True)
    class Flammable(MobKind):
        fuel: float = 0

    def burn(mobs, dt):
        mobs["health"] -= mobs["burning"] * mobs.stat("fuel") * dt
        mobs["velocity"][mobs["burning"]] = (0, 2)

    run.mob.define([Flammable("straw", fuel=20, wander=0)])
    run.mob.add_column("burning", False)
    run.mob.add_behavior(burn)
    deaths = heard(run, "died")
    lit, unlit = map(run.mob.get, run.mob.spawn("straw", [(0, 0), (5, 0)]))
    lit["burning"] = True
    assert run.until(lambda: deaths) in (30, 31)
    assert (lit.position.z, unlit["health"]) == (pytest.approx(1, abs=0.05), 10)


def test_a_covered_scene_s_mobs_stand_still_while_the_top_one_s_move(play):
    class Den(Scene):
        def enter(self):
            self.owner.mob.define([WOLF])
            self._wolf = self.owner.mob.get(self.owner.mob.spawn("wolf", (0, 0))[0])
            self.owner.mob.set_target((9, 0))

    run = play(Den())
    lower = run.current._wolf
    run.scene.push(Den())
    run.step(30)
    upper = run.current._wolf
    assert (lower.position.x, upper.position.x) == (0, pytest.approx(2, abs=0.01))
    run.scene.pop()
    run.step(30)
    assert (lower.position.x, upper.stale) == (pytest.approx(2, abs=0.01), True)


class Farm(Scene):
    def enter(self):
        mob, self.heard = self.owner.mob, []
        mob.define([replace(WOLF, model="models/wolf.glb")])
        mob.add_column("milk", 0.0)
        self.ids = mob.spawn("wolf", [(1, 1), (2, 2)])
        mob.columns["milk"] = 3, 4
        mob.follow(self.ids[0], [(1, 5)])
        mob.on("hurt", self.heard.append)


def test_queries_damage_and_events_never_reach_a_hidden_scene(play):
    class Cave(Scene):
        def enter(self):
            mob = self.owner.mob
            mob.define([replace(WOLF, model="models/wolf.glb")])
            mob.set_target((0, 0))
            self.ids = mob.spawn("wolf", (0, 0))
            mob.follow(self.ids, [(-9, -9)])

    run = play(farm := Farm())
    run.scene.push(cave := Cave())
    run.step()
    assert run.mob.within((0, 0), 5).tolist() == run.mob.living().tolist() == cave.ids.tolist()
    run.mob.damage([*farm.ids, *cave.ids], 1)
    run.mob.columns["health"] = 0
    run.step()
    assert run.mob.get(farm.ids[0]).alive
    run.scene.pop()
    run.step(90)
    mobs = run.mob.columns
    assert (mobs["health"].tolist(), mobs["milk"].tolist(), farm.heard) == ([10, 10], [3, 4], [])
    assert mobs["position"] == pytest.approx(np.array([(1, 4.3), (2, 2)]), abs=0.1)
    run.owner.frame()
    assert run.owner.draw.crowds[0].asset.alive


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_nan_and_infinity_are_refused_at_the_call(run, bad):
    wolf, mob = one(run), run.mob
    for call in (
        lambda: MobKind("imp", speed=bad),
        lambda: mob.set_target((0, 0), bad),
        lambda: mob.within((0, 0), bad),
        lambda: mob.within((0, 0), 1, direction=(0, 1), arc=bad),
        lambda: mob.damage(wolf.id, 1, source=(bad, 0)),
        lambda: mob.damage(wolf.id, 1, source=(1, 0), knock_back=bad),
        lambda: mob.follow(wolf.id, [(0, bad)]),
        lambda: wolf.__setitem__("position", (0, bad)),
        lambda: mob.columns.__setitem__("health", bad),
    ):
        with pytest.raises(ValueError, match="finite"):
            call()
    assert wolf["health"] == 10


def test_an_assignment_that_would_be_ignored_raises(run):
    wolf, wounds = one(run), heard(run, "hurt")
    run.mob.damage(wolf.id, 1)
    for holder in run.mob, run.mob.columns, wolf:
        with pytest.raises(AttributeError, match="no attribute 'health'"):
            holder.health = 1
    for array in wolf["position"], run.mob.columns.stat("speed"), run.mob.columns["id"], wounds[0].amounts:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 5
    wolf["position"] += 2
    assert wolf["position"].tolist() == [2, 2]


def test_each_kind_is_one_crowd_drawn_between_its_last_two_steps(run):
    run.mob.define([replace(WOLF, model="models/wolf.glb")])
    run.mob.spawn("wolf", [(0, 0), (0, 30)])
    run.mob.set_target((9, 0))
    run.step(15)
    run.owner._loop.draw(alpha=0.5)
    (crowd,) = run.owner.draw.crowds
    assert crowd.positions[:, 0] == pytest.approx([4 * 14.5 / 60, 0], abs=1e-4)
    assert [crowd.asset.value.clip_names[clip] for clip in crowd.clips] == ["run", "idle"]


@pytest.mark.parametrize("column", ["position", "scale", "tint", "flash"])
def test_nan_in_a_column_is_refused_before_it_is_drawn(run, column):
    run.mob.define([replace(WOLF, model="models/wolf.glb")])
    run.mob.spawn("wolf", [(0, 0), (0, 30)])
    run.mob.columns[column][1] = math.nan
    with pytest.raises(ValueError, match=f"a mob's .*{column}.* must be finite"):
        run.owner._loop.draw()


def test_mixed_kinds_keep_their_own_stats_and_are_drawn_apart(run):
    run.mob.define(
        [
            replace(WOLF, id=name, model=f"models/{name}.glb", speed=speed, radius=0, sight=99)
            for name, speed in [("wolf", 6), ("imp", 3)]
        ]
    )
    for z in range(21):
        run.mob.spawn("imp" if z % 3 else "wolf", (z - 60, 0))
    run.mob.columns["tint"][:, 0] = np.arange(21)
    run.mob.set_target((9, 0))
    run.step(60)
    run.owner._loop.draw()
    wolves, imps = run.owner.draw.crowds
    assert wolves.tints[:, 0].tolist() == list(range(0, 21, 3))
    assert wolves.positions[:, 0] == pytest.approx(wolves.tints[:, 0] - 54, abs=1e-3)
    assert (imps.asset.name, len(imps.positions)) == ("models/imp.glb", 14)
    assert imps.positions[:, 0] == pytest.approx(imps.tints[:, 0] - 57, abs=1e-3)


def test_a_removed_mob_is_heard_of_no_more(run):
    run.mob.define([replace(WOLF, radius=0)])
    _, biter, walker = run.mob.spawn("wolf", [(50, 50), (0, 0), (40, 0)])
    blows, arrivals = heard(run, "attacked"), heard(run, "arrived")
    run.mob.follow(walker, [(41, 0), (42, 0)])
    run.mob.set_target((0.5, 0))
    run.step(2)
    run.mob.despawn([biter, walker])
    run.mob.follow([], [])  # which forgets the waypoints
    run.step(90)
    assert (blows, arrivals) == ([], [])


@pytest.mark.parametrize("lost", [math.nan, math.inf, -1e30])
def test_a_mob_that_a_game_has_put_nowhere_troubles_no_other(run, lost):
    run.map.use(
        Level(Terrain(np.array([[0, 2], [0, 2]], float), (20, 20)), [MapObject(Shape.circle((9, 9), 1), solid=True)])
    )
    wolf, _ = one(run, (15, 15), eye_height=1), one(run, (5, 5), eye_height=1)
    run.mob.set_target((10, 15))
    for _ in range(30):
        for name in "position", "velocity", "home":
            run.mob.columns[name][1] = lost
        run.step()
    assert (wolf.state, wolf.position.x) == (MobState.CHASE, pytest.approx(13.5, abs=0.5))


def test_wanderers_go_their_own_ways_and_the_seed_decides_which(play):
    def places(seed):
        run = play(Scene(), seed=seed)
        run.mob.define([replace(WOLF, wander=5, radius=0)])
        run.mob.spawn("wolf", np.zeros((400, 2)))
        run.step(240)
        return run.mob.columns["position"].copy()

    first = places(1)
    quadrants = np.bincount((first > 0) @ (1, 2))
    assert quadrants.min() > 70
    assert np.array_equal(first, places(1))
    assert not np.array_equal(first, places(2))


_A_FIGHT = """
import sys
from engine.native import machine
if processor := sys.argv[1]:
    older = machine.host()._replace(processor=processor, features="")
    machine.host = sys.modules["engine.native.cache"].host = lambda: older
from engine import cResourceMgr
from tools.bench.step import measure
with cResourceMgr.instance(headless=True, driver="null", user_dir=sys.argv[2]) as owner:
    measure(owner, 1000, 100)
    print(owner.state_hash())
"""


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it names an x86 processor")
def test_a_fight_ends_alike_on_a_processor_with_no_avx(tmp_path):
    assert python("-c", _A_FIGHT, "nehalem", tmp_path) == python("-c", _A_FIGHT, "", tmp_path)


def test_mistakes_are_named(run):
    with pytest.raises(EngineError, match="no kind of mob 'wofl'; did you mean 'wolf'"):
        run.mob.spawn("wofl", (0, 0))
    with pytest.raises(EngineError, match="no column 'helth'; did you mean 'health'"):
        run.mob.columns["helth"]
    with pytest.raises(EngineError, match="no event 'dead'"):
        run.mob.on("dead", print)
    with pytest.raises(ValueError, match="finite"):
        run.mob.spawn("wolf", (0, math.nan))
    with pytest.raises(ValueError, match="from 0 up"):
        run.mob.damage(run.mob.spawn("wolf", (0, 0)), -1)


def test_a_table_of_kinds_must_name_models(play, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "fur.png").touch()
    (tmp_path / "data" / "beasts.csv").write_text("id,model\nwolf,fur.png\n")
    with pytest.raises(EngineError, match=r"\.glb.*fur\.png"):
        play(Scene(), assets=tmp_path).data.table("beasts", MobKind)
