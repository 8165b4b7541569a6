import math

import numpy as np
import pytest
from pyglm import glm

from engine import EngineError, FreedError, Shape
from tests.managers.playground import block, level, near, solid
from tests.support import enter, leave


@pytest.fixture
def hero(owner):
    return owner.character.spawn("figure.glb", (5, 5))


def run(owner, hero, velocity, steps):
    """Return the position after each step."""
    trail = []
    for _ in range(steps):
        hero.move(velocity)
        owner.step()
        trail.append(tuple(hero.position))
    return np.array(trail)


def hand(hero):
    return tuple(hero.socket("hand")[3].xyz - hero.position)


# The controller


def test_it_speeds_up_turns_to_its_way_and_stops_unless_told_to_go_on(owner, hero):
    run(owner, hero, (6, 0), 1)
    assert (hero.velocity.x, hero.yaw) == near(1, 14 / 60)
    run(owner, hero, (6, 0), 20)
    assert (*hero.velocity, *hero.forward) == near(6, 0, 0, 1, 0, 0)
    owner.step(7)
    assert tuple(hero.velocity) == (0, 0, 0)


def test_it_can_walk_sideways(owner, hero):
    hero.face((0, -1), at_once=True)
    hero.move((1, 0, 0), face=False)
    owner.step()
    assert (hero.velocity.x, hero.forward.z) == near(1, -1)


def test_it_slides_along_a_wall_and_rests_in_a_corner(owner, hero):
    owner.map.use(level(block(6, 0, 7, 20), block(0, 12, 7, 13)))
    run(owner, hero, (4, 3), 30)
    assert (hero.position.x, *hero.velocity) == near(5.6, 0, 0, 3)
    assert run(owner, hero, (4, 3), 160)[-20:] == pytest.approx(np.array([(5.6, 0, 11.6)] * 20), abs=1e-3)


def test_it_is_stopped_by_a_narrow_gap_a_thin_fence_and_the_edge(owner, hero):
    owner.map.use(
        level(
            solid(Shape.circle((8, 3.65), 1)), solid(Shape.circle((8, 6.35), 1)), solid(Shape.line([(0, 9), (20, 9)]))
        )
    )
    assert run(owner, hero, (8, 0), 90)[:, 0].max() < 8
    hero.teleport((2, 8))
    hero.knock_back((-40, 200))
    owner.step(30)
    assert tuple(hero.position) == near(0.4, 0, 8.55)


def test_it_keeps_to_the_ground_up_and_down_a_slope(owner, hero):
    owner.map.use(level(ground=lambda x, z: np.maximum(4 - abs(x - 10), 0)))
    for _ in range(100):
        x, y, z = run(owner, hero, (7, 0), 1)[0]
        assert (y, hero.grounded) == (pytest.approx(owner.map.height(x, z), abs=1e-5), True)
    assert hero.position.x > 15


def test_it_cannot_climb_a_cliff_even_by_jumping_but_walks_along_it(owner, hero):
    owner.map.use(level(ground=lambda x, z: np.maximum(x - 7, 0) * 2))
    assert run(owner, hero, (5, 2), 60)[-1] == pytest.approx((7, 0, 7), abs=0.15)
    for _ in range(200):
        hero.jump()
        assert run(owner, hero, (5, 0), 1)[0, 1] < 2


def test_it_slides_down_a_cliff(owner, hero):
    owner.map.use(level(ground=lambda x, z: np.maximum(x - 7, 0) * 2))
    hero.teleport((10, 5))
    owner.step(120)
    assert (tuple(hero.position), hero.grounded) == (near(7, 0, 5, tolerance=0.1), True)


def test_it_climbs_stairs_but_must_jump_on_to_a_crate(owner, hero):
    stairs = [block(6 + step, 0, 14, 20, height=0.3 * (step + 1)) for step in range(3)]
    owner.map.use(level(*stairs, block(11, 0, 14, 20, height=1.9)))
    assert run(owner, hero, (4, 0), 120)[-1] == pytest.approx((10.6, 0.9, 5))
    assert hero.jump()
    assert run(owner, hero, (4, 0), 45)[-1, 1] == pytest.approx(1.9)
    heights = run(owner, hero, (4, 0), 80)[:, 1]
    assert (heights[-1], np.diff(heights).min() > -0.2) == (0, True)  # it falls off the far side, and is not dropped


def test_a_jump_is_a_parabola_and_cannot_be_repeated_in_the_air(owner, hero):
    assert hero.jump(6)
    assert not hero.jump(6)
    times = np.arange(1, 41) / 60
    assert run(owner, hero, (0, 0), 40)[:, 1] == pytest.approx(np.maximum(6 * times - 12 * times**2, 0), abs=1e-5)
    assert hero.grounded


def test_knock_back_carries_it_a_sixth_of_a_second(owner, hero):
    hero.knock_back((12, 4, 0))
    assert not hero.grounded
    owner.step(120)
    assert (*hero.position, *hero.velocity, hero.yaw) == near(7, 0, 5, 0, 0, 0, 0, tolerance=0.01)


def test_it_spawns_on_open_ground_or_falls_from_a_height(owner):
    owner.map.use(level(block(0, 0, 6, 20), ground=lambda x, z: 0 * x + 2))
    assert tuple(owner.character.spawn(None, (5.5, 5)).position) == near(6.4, 2, 5)
    faller = owner.character.spawn(None, (3, 9, 5))
    assert not faller.grounded
    owner.step(60)
    assert tuple(faller.position) == (3, 5, 5)


def test_characters_push_each_other_apart_by_their_masses(owner, hero):
    giant, ghost = owner.character.spawn(None, (5.4, 5)), owner.character.spawn(None, (5, 5))
    giant.body.mass, ghost.solid = 3, False
    owner.step()
    assert (hero.position.x, giant.position.x, ghost.position.x) == near(4.7, 5.5, 5)


# Animation


def test_a_state_fades_in_over_the_one_before(owner, hero):
    hero.define("raise", "lift", fade=0.5)
    hero.play("reach")
    owner.step(15)
    assert hand(hero) == near(0, 1, 0.25)
    hero.play("raise")
    owner.step(15)
    assert (hero.state, hand(hero)) == ("raise", near(0, 2, 0.25))
    owner.step(15)
    assert hand(hero) == near(0, 3, 0)


def test_interrupting_a_fade_makes_no_jump(owner, hero):
    heights = []
    for step in range(40):
        hero.play("lift" if step // 6 % 2 else "reach", fade=0.2)
        owner.step()
        heights.append(hand(hero)[1])
    assert np.ptp(heights) > 1
    assert np.abs(np.diff(heights)).max() < 0.3


def test_a_state_holds_its_end_or_goes_on_to_another(owner, hero):
    hero.define("once", "reach", loop=False, speed=2)
    hero.define("swing", "lift", then="once", fade=0)
    hero.play("swing")
    owner.step(30)
    assert (hero.state, hero.finished) == ("swing", True)
    owner.step(29)
    hero.play("once")
    assert (hero.state, hero.finished) == ("once", False)
    owner.step(20)
    assert (hero.finished, hero.state_time, hand(hero)) == (True, 1, near(0, 1, 1))
    hero.play("once", restart=True)
    assert (hero.finished, hero.state_time) == (False, 0)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"loop": False}, [(1, "a"), (12, "b"), (30, "c")]),
        ({}, [(1, "a"), (12, "b"), (30, "c"), (30, "a"), (42, "b")]),
        ({"speed": 0.5}, [(1, "a"), (24, "b")]),
        ({"speed": 40, "loop": False}, [(1, "a"), (1, "b"), (1, "c")]),
    ],
)
def test_events_come_once_on_their_frames(owner, hero, fields, expected):
    hero.define("lift", events={12: "b", 0: "a", 30: "c"}, **fields)
    heard = []
    for event in "abc":
        hero.on(event, lambda event=event: heard.append((owner.time.steps, event)))
    hero.play("lift")
    owner.step(45)
    assert heard == expected


def test_a_hit_stop_repeats_no_event_and_a_listener_may_release_its_character(owner, hero):
    heard = []
    hero.define("lift", events={3: "strike", 6: "vanish"})
    hero.on("strike", lambda: (heard.append(1), owner.time.hit_stop(0.1)))
    hero.on("vanish", hero.release)
    hero.play("lift")
    owner.step(30)
    assert (heard, len(owner.character)) == ([1], 0)


def test_mistakes_are_named(owner, hero):
    with pytest.raises(EngineError, match="did you mean 'reach'"):
        hero.play("rech")
    with pytest.raises(EngineError, match="frames 0 to 30"):
        hero.define("lift", events={31: "late"})
    with pytest.raises(EngineError, match="did you mean 'hand'"):
        hero.attach("figure.glb", "Hand")
    with pytest.raises(EngineError, match="has no model"):
        owner.character.spawn(None).play("reach")


def test_an_attachment_follows_its_socket_until_released(owner):
    hero = owner.character.spawn("figure.glb", (5, 5), math.pi / 2, scale=2)
    sword = hero.attach("figure.glb", "hand", glm.translate(glm.vec3(0, 0.5, 0)))
    hero.play("reach")
    owner.step(29)
    owner.frame()
    assert hand(hero) == near(1, 2, 0)
    assert tuple(owner.draw.models[1].transform[3].xyz.to_list()) == near(6, 3, 5)
    sword.release()
    owner.frame()
    assert len(owner.draw.models) == 1


def test_drawing_is_between_the_last_two_steps(owner, hero):
    hero.play("reach")
    hero.flash(0.5)
    before, after = run(owner, hero, (0, 6), 15)[-2:]
    owner._loop.draw(0.5)
    [drawn] = owner.draw.models
    assert drawn.transform[3].xyz.to_list() == pytest.approx((before + after) / 2)
    assert (drawn.pose.translations[1, 2], np.frombuffer(drawn.row, np.float32)[-1]) == near(14.5 / 60, 0.5)


# Blows


@pytest.mark.parametrize("arc", [0.3, math.pi / 2, math.pi, 5.0, math.tau])
def test_a_hit_volume_is_a_slice_that_circles_can_touch(owner, arc):
    hero = owner.character.spawn(None, (5, 5), yaw=1.0)
    angles, radii = np.meshgrid(1 + np.linspace(-arc / 2, arc / 2, 160), np.linspace(0, 2, 50))
    inside = np.column_stack([(np.sin(angles) * radii).ravel(), (np.cos(angles) * radii).ravel()]) + 5
    points = np.random.default_rng(0).uniform(2, 8, (150, 2))
    gaps = np.linalg.norm(points[:, None] - inside, axis=2).min(axis=1)
    sure = abs(gaps - 0.4) > 0.02
    assert np.array_equal(hero.strike(2, arc).overlaps(points, 0.4)[sure], gaps[sure] < 0.4)


def test_a_hit_volume_moves_with_its_character_counts_each_once_and_ends(owner, hero):
    swing = hero.strike(1, seconds=0.5)
    assert [swing.fresh(ids).tolist() for ids in ([4, 7], [7, 8])] == [[True, True], [False, True]]
    run(owner, hero, (6, 0), 30)
    assert (*swing.center, *swing.direction) == near(hero.position.x, 0.9, 5, 1, 0)
    assert swing.overlaps([(hero.position.x + 0.9, 5)])[0]
    owner.step()
    assert not swing.active
    assert not swing.overlaps([(hero.position.x + 0.9, 5)])[0]


def test_a_blow_lands_once_on_each_foe_in_front(owner, hero):
    hero.team, hits = "good", []
    places = {"foe": (5, 7), "friend": (4, 6), "dodger": (6, 6), "behind": (5, 3.5), "flier": (5, 9, 6)}
    others = {name: owner.character.spawn(None, place) for name, place in places.items()}
    others["friend"].team, others["dodger"].invulnerable = "good", True
    owner.character.on_hit(hits.append)
    swing = hero.strike(2, name="slash")
    owner.step(20)
    [hit] = hits
    assert (hit.attacker, hit.victim, hit.volume, hit.part) == (hero, others["foe"], swing, "body")
    assert tuple(hit.direction) == (0, 1)


def test_volumes_can_ride_on_joints(owner, hero):
    boss, hits = owner.character.spawn(None, (5, 8)), []
    boss.add_hurt_volume("tail", 0.3, (0, 1, -1.5))
    owner.character.on_hit(lambda hit: hits.append((owner.time.steps, hit.part)))
    hero.play("reach")
    hero.strike(0.71, math.tau, seconds=0.9, joint="hand", height=0.2)
    owner.step(50)
    assert hits == [(30, "tail")]  # when the hand is half a metre out


# Lifetime


def test_a_character_rests_and_leaves_with_its_scene(owner):
    enter(owner, lambda: None)
    faller = enter(owner, lambda: owner.character.spawn("figure.glb", (0, 50, 0)))
    owner.frame()
    model, height = owner.draw.models[0].asset.key, faller.position.y
    enter(owner, lambda: None)
    owner.frame()
    assert (faller.position.y, owner.draw.models) == (height, [])
    leave(owner)
    leave(owner)
    assert (list(owner.character), model.alive) == ([], False)
    faller.release()
    with pytest.raises(FreedError, match=r"the character 'figure\.glb'"):
        faller.jump()


@pytest.mark.parametrize(
    "change",
    [
        lambda hero: hero.move((1, 0), face=False),
        lambda hero: hero.face((1, 0)),
        lambda hero: hero.jump(),
        lambda hero: hero.knock_back((1, 0)),
        lambda hero: hero.teleport((5, 5.001)),
        lambda hero: hero.play("lift"),
        lambda hero: hero.strike(),
        lambda hero: setattr(hero, "invulnerable", True),
        lambda hero: setattr(hero.body, "gravity", 9.8),
    ],
)
def test_the_hash_covers_all_that_matters(owner, hero, change):
    before = owner.state_hash()
    owner.screenshot()
    assert owner.state_hash() == before
    change(hero)
    assert owner.state_hash() != before


@pytest.mark.parametrize("method", ["move", "face", "knock_back", "teleport"])
def test_a_nan_is_refused_where_it_comes_in(owner, method):
    hero = owner.character.spawn(None, (5, 5))
    with pytest.raises(ValueError, match="finite"):
        getattr(hero, method)((float("nan"), 1))
    owner.step()
    assert (tuple(hero.position), hero.yaw) == ((5, 0, 5), 0)


@pytest.mark.parametrize("wild", [math.nan, math.inf])
@pytest.mark.parametrize(
    "call",
    [
        lambda hero, wild: hero.jump(wild),
        lambda hero, wild: hero.teleport((1, 1), wild),
        lambda hero, wild: hero.knock_back((0, wild, 0)),
        lambda hero, wild: hero.define("swing", "lift", speed=wild),
        lambda hero, wild: hero.play("lift", fade=wild),
        lambda hero, wild: hero.flash(wild),
        lambda hero, wild: hero.strike(wild),
        lambda hero, wild: hero.strike(seconds=wild),
        lambda hero, wild: hero.strike(offset=(0, wild, 0)),
        lambda hero, wild: hero.add_hurt_volume("head", wild),
        lambda hero, wild: hero.attach("figure.glb", "hand", glm.mat4(wild)),
        lambda hero, wild: setattr(hero, "scale", wild),
        lambda hero, wild: setattr(hero, "turn_speed", wild),
        lambda hero, wild: setattr(hero, "animation_speed", wild),
        lambda hero, wild: setattr(hero.body, "gravity", wild),
    ],
)
def test_a_number_that_is_not_finite_changes_nothing(owner, hero, call, wild):
    before = owner.state_hash()
    with pytest.raises(ValueError, match="finite"):
        call(hero, wild)
    assert owner.state_hash() == before


def test_a_refused_spawn_leaves_nothing_behind(owner):
    for arguments in ({"position": (math.nan, 0)}, {"yaw": math.inf}, {"radius": math.inf}, {"scale": math.nan}):
        with pytest.raises(ValueError, match="finite"):
            owner.character.spawn("figure.glb", **arguments)
    assert len(owner.character) == 0


def test_a_game_keeps_its_own_attributes_but_none_that_would_be_ignored(hero):
    hero.gold = 3
    with pytest.raises(AttributeError, match=r"body\.radius"):
        hero.radius = 2
    with pytest.raises(AttributeError, match="did you mean 'gravity'"):
        hero.body.gravty = 1
    with pytest.raises(AttributeError, match="did you mean 'reach'"):
        hero.strike().raech = 1
    assert (hero.gold, hero.body.radius) == (3, 0.4)


def test_a_hidden_scene_s_characters_and_listeners_are_out_of_reach(owner):
    heard = []

    def farm():
        owner.character.on_hit(lambda hit: heard.append("farm"))
        return owner.character.spawn(None, (0, 1))

    def cave():
        owner.character.on_hit(lambda hit: heard.append(hit.victim))
        return [owner.character.spawn(None, place) for place in ((0, 0), (0, 1))]

    cow = enter(owner, farm)
    hero, bat = enter(owner, cave)
    hero.strike()
    owner.step(3)
    assert (heard, list(owner.character), len(owner.character)) == ([bat], [hero, bat], 2)
    leave(owner)
    assert (list(owner.character), tuple(cow.position)) == ([cow], (0, 0, 1))
