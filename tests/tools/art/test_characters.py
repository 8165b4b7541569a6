"""The committed characters, as the engine reads and animates them."""

from functools import cache

import numpy as np
import pytest

from engine.content.gltf import read_model
from engine.content.search_path import Source
from engine.world.animation import Rig
from tools.art import brute, hero_clips, imp, wolf
from tools.art.catalogue import ASSETS, CHARACTERS

BUDGETS = {"hero": 5000, "imp": 350, "wolf": 450, "brute": 900}
GAITS = {"hero": hero_clips.STRIDE, "imp": imp.SCAMPER, "wolf": wolf.GALLOP, "brute": brute.TRUDGE}
MOBS = ("imp", "wolf", "brute")


@cache
def model(name):
    return read_model(Source(ASSETS / "models" / f"{name}.glb"))


def matrices(name, clip, phases):
    rig = Rig.of(model(name))
    return rig.matrices(rig.sample(clip, np.asarray(phases) * rig.duration(clip)))


def track(name, clip, node, phases):
    return matrices(name, clip, phases)[:, Rig.of(model(name)).node(node), :3, 3]


def vertices(name, clip, phases):
    """[phases, vertices, 3]"""
    (skin,), (body,) = model(name).skins, model(name).meshes[0].primitives
    palette = matrices(name, clip, phases)[:, skin.joints] @ skin.inverse_binds
    blended = (palette[:, body.joints] * body.weights[..., None, None]).sum(axis=2)
    return np.einsum("pvij,vj->pvi", blended[..., :3, :3], body.positions) + blended[..., :3, 3]


@pytest.mark.parametrize("name", BUDGETS)
def test_a_model_keeps_its_budget_and_takes_one_draw_call(name):
    assert model(name).triangle_count <= BUDGETS[name]
    assert [len(mesh.primitives) for mesh in model(name).meshes] == ([1, 1] if name == "hero" else [1])


def test_the_clips_are_those_that_the_game_plays():
    assert model("hero").clip_names == ("idle", "run", "attack1", "attack2", "attack3", "roll", "hit", "death")
    assert {model(name).clip_names for name in MOBS} == {("idle", "run", "attack", "hit", "death")}


@pytest.mark.parametrize("name", CHARACTERS)
def test_the_run_loops_and_every_other_clip_leaves_from_and_returns_to_the_stance(name):
    stance = vertices(name, "idle", [0])[0]
    for clip in model(name).clip_names:
        first, last = vertices(name, clip, [0, 1])
        if clip != "death":
            assert np.abs(last - first).max() < 0.001, clip
        if clip != "run":
            assert np.abs(first - stance).max() < 0.06 * stance[:, 1].max(), clip


@pytest.mark.parametrize("name", CHARACTERS)
def test_a_character_stands_on_the_ground_and_never_sinks_into_it(name):
    assert vertices(name, "idle", [0])[..., 1].min() == pytest.approx(0, abs=0.03)
    for clip in model(name).clip_names:
        assert vertices(name, clip, np.linspace(0, 1, 21))[..., 1].min() > -0.06, clip


@pytest.mark.parametrize("name", CHARACTERS)
def test_a_corpse_lies_flat_on_the_ground(name):
    standing, dead = np.median(vertices(name, "death", [0, 1])[..., 1], axis=1)
    assert dead < 0.45 * standing


@pytest.mark.parametrize("name", CHARACTERS)
def test_a_planted_foot_moves_back_at_the_running_speed(name):
    gait = GAITS[name]
    start, end = track(name, "run", "foot.L", np.array([0.2, 0.8]) * gait.contact)
    assert (end - start) / (0.6 * gait.contact * gait.seconds) == pytest.approx(
        [0, 0, -gait.speed], abs=0.05 * gait.speed
    )


@pytest.mark.parametrize("clip", ["attack1", "attack2", "attack3"])
def test_the_sword_sweeps_a_wide_arc_and_is_out_in_front_at_the_blow(clip):
    tip = track("hero", clip, "blade_tip", np.linspace(0.2, 0.6, 21))
    assert tip[10, 2] > 1.5
    assert np.linalg.norm(np.diff(tip, axis=0), axis=1).sum() > 4


def test_the_sword_stays_out_of_the_ground():
    for clip in model("hero").clip_names:
        assert track("hero", clip, "blade_tip", np.linspace(0, 1, 41))[:, 1].min() > -0.05, clip


@pytest.mark.parametrize("name", MOBS)
def test_a_mob_winds_up_and_then_strikes_halfway_through_its_attack(name):
    stance, wound, struck = vertices(name, "attack", [0, 0.3, 0.5])[..., 2].mean(axis=1)
    assert wound < stance + 0.05
    assert struck > stance + 0.3
