"""The committed characters and the things they hold, as the engine reads and animates them."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from engine.content.gltf import read_model
from engine.content.search_path import Source
from engine.world.animation import Rig
from tools.art.catalogue import ASSETS, CHARACTERS, ITEMS, VILLAGERS
from tools.art.characters import archer, boss_clips, brute, child, guard, hero_clips, imp, wolf

MOBS = {"imp": 350, "wolf": 450, "brute": 900, "archer": 550, "guard": 550}
BUDGETS = {"hero": 5000, "boss": 3500} | MOBS | dict.fromkeys(VILLAGERS, 3000) | dict.fromkeys(ITEMS, 450)
GAITS = {
    ("hero", "run"): hero_clips.STRIDE,
    ("imp", "run"): imp.SCAMPER,
    ("wolf", "run"): wolf.GALLOP,
    ("brute", "run"): brute.TRUDGE,
    ("archer", "run"): archer.LOPE,
    ("guard", "run"): guard.MARCH,
    ("child", "run"): replace(child.STRIDE, speed=5),
    ("boss", "run"): boss_clips.STALK,
    ("boss", "rush"): boss_clips.RUSH,
}
SWORDPLAY, HAMMERING = ("attack1", "attack2", "attack3"), ("heavy1", "heavy2", "heavy3")


@cache
def model(name):
    return read_model(Source(ASSETS / "models" / f"{name}.glb"))


def matrices(name, clip, phases):
    rig = Rig.of(model(name))
    return rig.matrices(rig.sample(clip, np.asarray(phases) * rig.duration(clip)))


def socket(name, clip, node, phases):
    return matrices(name, clip, phases)[:, Rig.of(model(name)).node(node)]


def track(name, clip, node, phases):
    return socket(name, clip, node, phases)[:, :3, 3]


def vertices(name, clip, phases):
    """[phases, vertices, 3]"""
    (skin,), (body,) = model(name).skins, model(name).meshes[0].primitives
    palette = matrices(name, clip, phases)[:, skin.joints] @ skin.inverse_binds
    shares = np.einsum("vk,vkj->vj", body.weights, np.eye(len(skin.joints))[body.joints])
    blended = (shares @ palette.reshape(len(palette), -1, 16)).reshape(len(palette), -1, 4, 4)
    return np.einsum("pvij,vj->pvi", blended[..., :3, :3], body.positions) + blended[..., :3, 3]


def held(weapon, clip, phases):
    """[phases, vertices, 3]"""
    grip = socket("hero", clip, "grip", phases)
    return model(weapon).meshes[0].primitives[0].positions @ grip[:, :3, :3].swapaxes(1, 2) + grip[:, None, :3, 3]


@pytest.mark.parametrize("name", CHARACTERS | VILLAGERS | ITEMS)
def test_a_model_keeps_its_budget_and_takes_one_draw_call(name):
    assert model(name).triangle_count <= BUDGETS[name]
    assert [len(mesh.primitives) for mesh in model(name).meshes] == [1]


def test_the_clips_are_those_that_the_game_plays():
    moves = {"idle", "run", "hit", "death"}
    assert set(model("hero").clip_names) == {*moves, *SWORDPLAY, *HAMMERING, "roll", "spin", "cast", "drink", "cheer"}
    assert set(model("boss").clip_names) == {*moves, "slam", "sweep", "charge", "rush", "roar"}
    assert {model(name).clip_names for name in MOBS} == {("idle", "run", "attack", "hit", "death")}
    assert {model(name).clip_names for name in VILLAGERS} == {("idle", "talk"), ("idle", "talk", "run")}


@pytest.mark.parametrize("name", CHARACTERS | VILLAGERS)
def test_a_gait_loops_and_every_other_clip_leaves_from_and_returns_to_the_stance(name):
    stance = vertices(name, "idle", [0])[0]
    for clip in model(name).clip_names:
        first, last = vertices(name, clip, [0, 1])
        if clip not in ("death", "charge"):
            assert np.abs(last - first).max() < 0.001, clip
        if (name, clip) not in GAITS:
            assert np.abs(first - stance).max() < 0.06 * stance[:, 1].max(), clip


@pytest.mark.parametrize("name", CHARACTERS | VILLAGERS)
def test_a_character_stands_on_the_ground_and_never_sinks_into_it(name):
    stance = vertices(name, "idle", [0])[..., 1]
    assert stance.min() == pytest.approx(0, abs=0.03)
    for clip in set(model(name).clip_names) - {"slam"}:  # which buries the sword on purpose
        assert vertices(name, clip, np.linspace(0, 1, 21))[..., 1].min() > -max(0.06, 0.03 * stance.max()), clip


@pytest.mark.parametrize("name", CHARACTERS)
def test_a_corpse_lies_flat_on_the_ground(name):
    standing, dead = np.median(vertices(name, "death", [0, 1])[..., 1], axis=1)
    assert dead < 0.45 * standing


@pytest.mark.parametrize(("name", "clip"), GAITS)
def test_a_planted_foot_moves_back_at_the_running_speed(name, clip):
    gait = GAITS[name, clip]
    start, end = track(name, clip, "foot.L", np.array([0.2, 0.8]) * gait.contact)
    assert (end - start) / (0.6 * gait.contact * gait.seconds) == pytest.approx(
        [0, 0, -gait.speed], abs=0.05 * gait.speed
    )


@pytest.mark.parametrize(
    ("name", "clip", "blow", "reach"),
    [
        *(("hero", clip, 0.4, 1.5) for clip in SWORDPLAY),
        *(("hero", clip, 0.5, 1.5) for clip in HAMMERING),
        *(("boss", clip, 0.6, 4) for clip in ("slam", "sweep")),
    ],
)
def test_a_weapon_sweeps_a_wide_arc_and_is_out_in_front_at_the_blow(name, clip, blow, reach):
    tip = track(name, clip, "blade_tip", blow + np.linspace(-0.2, 0.2, 21))
    assert tip[10, 2] > reach
    assert tip[10, 1] < 1.4
    assert np.linalg.norm(np.diff(tip, axis=0), axis=1).sum() > 2.6 * reach


def test_the_spin_takes_the_blade_round_twice():
    x, _, z = track("hero", "spin", "blade_tip", np.linspace(0, 1, 61)).T
    bearing = np.unwrap(np.arctan2(x, z))
    assert abs(bearing[-1] - bearing[0]) == pytest.approx(4 * np.pi, abs=0.01)


@pytest.mark.parametrize(("weapon", "unused"), [("sword", HAMMERING), ("hammer", SWORDPLAY)])
def test_a_weapon_ends_at_the_blade_tip_and_stays_out_of_the_ground(weapon, unused):
    tip = track("hero", "idle", "blade_tip", [0])
    assert np.linalg.norm(held(weapon, "idle", [0]) - tip, axis=2).min() < 0.001
    for clip in set(model("hero").clip_names) - set(unused):
        assert held(weapon, clip, np.linspace(0, 1, 41))[..., 1].min() > -0.1, clip


@pytest.mark.parametrize("name", ["imp", "wolf", "brute", "guard"])
def test_a_mob_winds_up_and_then_strikes_halfway_through_its_attack(name):
    stance, wound, struck = vertices(name, "attack", [0, 0.3, 0.5])[..., 2].mean(axis=1)
    assert wound < stance + 0.05
    assert struck > stance + 0.3


def test_the_archers_arrow_shows_only_until_it_leaves_halfway_through_the_attack():
    arrow = socket("archer", "attack", "arrow", [0, 0.25, 0.47, 0.51, 0.8])
    assert arrow[:, 2, 2] == pytest.approx([0, 1, 1, 0, 0], abs=0.05)


def test_the_guard_opens_its_shield_only_to_strike():
    def facing(clip, phases):
        return socket("guard", clip, "hand.L", phases)[:, 2, 2]

    assert min(facing(clip, np.linspace(0, 1, 9)).min() for clip in ("idle", "run", "hit")) > 0.9
    assert facing("attack", [0.5, 0.75]).max() < 0.4


def test_the_kings_wind_ups_are_held_and_look_unlike_each_other():
    tips = [track("boss", clip, "blade_tip", [0.3, 0.46]) for clip in ("slam", "sweep", "charge")]
    assert max(np.linalg.norm(late - early) for early, late in tips) < 2
    assert min(np.linalg.norm(a[0] - b[0]) for a, b in combinations(tips, 2)) > 2


def test_the_kings_charge_leads_into_his_rush():
    assert np.abs(vertices("boss", "charge", [1]) - vertices("boss", "rush", [0])).max() < 0.001


@pytest.mark.parametrize("name", VILLAGERS)
def test_a_villager_opens_the_mouth_only_to_talk(name):
    idle, talk = (socket(name, clip, "mouth", np.linspace(0, 1, 61))[:, 1, 1] for clip in ("idle", "talk"))
    assert idle.max() < 0.2
    assert talk.max() > 0.8
