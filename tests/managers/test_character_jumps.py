"""A player's jump: coyote time, the buffer and variable height."""

import pytest

from engine import Level

SPEED, HEIGHT = 12, 3  # under a gravity of 24


@pytest.fixture
def hero(owner):
    owner.map.use(Level.empty())
    owner.world.spawn("box", (0, -0.5, 0), scale=(4, 1, 4), body="static")
    return owner.character.spawn(None, (0, 0))


@pytest.fixture
def button(owner, hero):
    """Holds or leaves the button for some steps, and gives the number of jumps and the greatest height."""

    def use(held, steps=1, **options):
        jumps, top = 0, hero.y
        for _ in range(steps):
            jumps += hero.control_jump(held, SPEED, **options)
            owner.step()
            top = max(top, hero.y)
        return jumps, pytest.approx(top, abs=0.03)

    return use


def walk_off(owner, hero):
    while hero.grounded:
        hero.move((6, 0))
        owner.step()


def test_a_held_button_makes_one_whole_jump(button):
    assert button(True, 200) == (1, HEIGHT)


@pytest.mark.parametrize(("cut", "height"), [(0.5, 0.9), (0, 0.2), (1, HEIGHT)])
def test_a_tap_makes_a_lower_jump(button, cut, height):
    button(True, cut=cut)
    assert button(False, 90, cut=cut) == (0, height)


def test_letting_go_does_not_slow_a_fall(button, hero):
    button(True, 45)
    before = hero.velocity.y
    button(False)
    assert hero.velocity.y < before < 0


@pytest.mark.parametrize(("late", "coyote_time", "jumps"), [(0, 0.12, 1), (6, 0.12, 1), (8, 0.12, 0), (0, 0, 0)])
def test_a_press_counts_just_after_a_ledge(owner, hero, button, late, coyote_time, jumps):
    walk_off(owner, hero)
    button(False, late)
    assert button(True, coyote_time=coyote_time)[0] == jumps


def test_a_late_jump_keeps_the_air_jump(owner, hero, button):
    hero.body.air_jumps = 1
    walk_off(owner, hero)
    for expected in ((1, 0), (1, 1), (0, 1)):
        assert (button(True)[0], hero.air_jumps_used) == expected
        button(False)


@pytest.mark.parametrize(
    "leave",
    [lambda hero: hero.jump(3), lambda hero: hero.knock_back((0, 3, 0)), lambda hero: hero.teleport((0, 5, 0))],
)
def test_only_a_ledge_gives_coyote_time(owner, hero, button, leave):
    leave(hero)
    owner.step()
    assert button(True)[0] == 0


@pytest.mark.parametrize(("early", "jumps"), [(2, 1), (7, 1), (12, 0)])
def test_a_press_waits_for_a_landing(hero, button, early, jumps):
    hero.teleport((0, HEIGHT, 0))  # a fall of 30 steps
    button(False, 30 - early)
    assert button(True, 40)[0] == jumps


def test_with_no_buffer_a_press_on_the_ground_still_jumps(button):
    assert button(True, buffer=0)[0] == 1


def test_a_press_outlasts_a_hit_stop(owner, hero, button):
    hero.teleport((0, 0.05, 0))
    owner.time.hit_stop(0.5)
    assert button(True, 60)[0] == 1


def test_a_jump_pad_is_neither_cut_nor_slowed(hero, button):
    hero.body.air_jumps = 1
    button(True)
    hero.teleport((0, 0, 0))
    hero.velocity = 0, 24, 0
    button(False)
    button(True)
    assert button(False, 70) == (0, 12)


@pytest.mark.parametrize("options", [{"cut": 2}, {"buffer": -1}, {"coyote_time": float("nan")}])
def test_bad_settings_are_refused(hero, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        hero.control_jump(True, **options)


def blob_shadows(owner):
    owner.frame()
    return [tuple(item.transform[3].xyz) for item in owner.draw.models if item.asset.name == "decal"]


@pytest.mark.parametrize(
    ("place", "floor"), [((0, 0, 0), 0), ((1, 9, 0), 0), ((-1, 9, 1), 3), ((-1, 0.5, 1), 0), ((2.3, 9, 0), 0)]
)
def test_a_blob_shadow_lies_where_the_character_would_land(owner, hero, place, floor):
    owner.world.spawn("box", (-1, 2.9, 1), scale=(1, 0.2, 1), body="kinematic")
    hero.teleport(place)
    assert blob_shadows(owner) == []
    hero.blob_shadow = 1
    ((x, y, z),) = blob_shadows(owner)
    assert (x, z) == pytest.approx(place[::2])
    assert y == pytest.approx(floor, abs=0.2)
    owner.step(90)
    assert hero.y == pytest.approx(floor, abs=0.01)


def test_there_is_no_blob_shadow_over_the_void_or_of_a_hidden_character(owner, hero):
    hero.blob_shadow, hero.visible = 1, False
    assert blob_shadows(owner) == []
    hero.visible = True
    hero.teleport((9, 3, 0))
    assert blob_shadows(owner) == []
