"""Blends, layers, root motion, joint controls, fades, and clips from other files."""

import math
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyglm import glm

from engine import ContentError, EngineError, MobKind, Scene, cResourceMgr
from tests.content.gltf_files import GltfFile

# In glTF's space, where x is the engine's -x. Each joint: its parent and its place there.
JOINTS = {
    "hips": (None, (0, 1, 0)),
    "spine": ("hips", (0, 0.3, 0)),
    "head": ("spine", (0, 0.4, 0)),
    "arm": ("spine", (-0.2, 0.2, 0)),
    "elbow": ("arm", (-0.3, 0, 0)),
    "hand": ("elbow", (-0.3, 0, 0)),
    "left": ("hips", (0.1, -1, 0)),
    "right": ("hips", (-0.1, -1, 0)),
}


def turns(axis, *degrees):
    return [
        [*(np.array(axis) * math.sin(math.radians(each) / 2)), math.cos(math.radians(each) / 2)] for each in degrees
    ]


def steps(lift, late=False):
    """The feet rise in turn."""
    up, down = [0, lift, 0, 0, 0], [0, 0, 0, lift, 0]
    heights = {"left": down if late else up, "right": up if late else down}
    return {(foot, "translation"): [np.add(JOINTS[foot][1], (0, y, 0)) for y in ys] for foot, ys in heights.items()}


def travel(*places):
    return {("hips", "translation"): [(x, 1, z) for x, z in places]}


CLIPS = {
    "idle": (1, {("head", "rotation"): turns((0, 1, 0), 0, 0)}),
    "walk": (1, steps(0.1)),
    "run": (0.5, steps(0.3, late=True)),
    "march": (1, travel((0, 0), (0.1, 1), (0, 2))),
    "lunge": (0.5, travel((0, 0), (0, 1.5), (0, 1.6))),
    "spin": (0.5, {("hips", "rotation"): turns((0, 1, 0), 0, 90, 180, 270, 360)}),
    "bow": (1, {("spine", "rotation"): turns((1, 0, 0), 90, 90), **travel((0, 0.5), (0, 0.5))}),
    "nod": (1, {("spine", "rotation"): turns((1, 0, 0), 10, 40, 40)}),
    "twirl": (0.2, {("spine", "rotation"): turns((0, 0, 1), 0, 60, 0)}),
}


def write_rig(folder, name, clips, *, size=1.0, unit=1.0, prefix="", z_up=False):
    """With `z_up`, the armature is turned as Blender's import of an FBX leaves it, and the hips undo that."""
    file, numbers = GltfFile(folder), {joint: number for number, joint in enumerate(JOINTS)}
    turn = glm.angleAxis(math.pi / 2 * z_up, (1, 0, 0))
    for joint, (parent, place) in JOINTS.items():
        children = [numbers[child] for child, (holder, _) in JOINTS.items() if holder == joint]
        own = glm.quat() if parent else glm.inverse(turn)
        translation = (own * glm.vec3(place) * size / unit).to_list()
        file.add(
            "nodes",
            name=prefix + joint,
            children=children,
            translation=translation,
            rotation=[own.x, own.y, own.z, own.w],
        )
    file.add("nodes", name="Armature", children=[0], scale=[unit] * 3, rotation=[turn.x, turn.y, turn.z, turn.w])
    for clip, (seconds, tracks) in clips.items():
        samplers = [
            {"input": file.accessor(np.linspace(0, seconds, len(keys))), "output": file.accessor(keys)}
            for keys in tracks.values()
        ]
        channels = [
            {"sampler": n, "target": {"node": numbers[joint], "path": path}} for n, (joint, path) in enumerate(tracks)
        ]
        file.add("animations", name=clip, samplers=samplers, channels=channels)
    file.write(name)


@pytest.fixture
def owner(tmp_path):
    write_rig(tmp_path, "rig.glb", CLIPS)
    with cResourceMgr.instance(headless=True, driver="null", assets=tmp_path) as owner:
        owner.start(Scene())
        yield owner


@pytest.fixture
def hero(owner):
    return owner.character.spawn("rig.glb", (0, 0))


def place(character, joint):
    return np.array(character.socket(joint)[3])[:3]


def facing(character, joint):
    return np.array(character.socket(joint)[2])[:3]


def largest_turn(directions):
    return max(math.degrees(math.acos(min(float(a @ b), 1))) for a, b in pairwise(directions))


def watch(owner, count, look):
    return np.array([owner.step() or look() for _ in range(count)])


@pytest.mark.parametrize("start", range(1, 30, 4))
def test_fading_out_of_a_spin_never_flips(owner, hero, start):
    hero.play("spin")
    owner.step(start)
    before = facing(hero, "hips")
    hero.play("idle", fade=0.5)
    seen = watch(owner, 40, lambda: facing(hero, "hips"))
    assert largest_turn([before, *seen]) < 25  # the spin itself turns by 12 degrees a step
    assert_allclose(seen[-1], (0, 0, 1), atol=1e-5)


def test_a_state_that_changes_on_every_step_never_pops_or_drifts(owner, hero):
    hero.play("bow")
    owner.step(30)
    seen = []
    for step in range(300):
        hero.play(("idle", "twirl", "nod")[step % 3])
        owner.step()
        seen.append(place(hero, "head") - place(hero, "spine"))
    seen = np.array(seen) / 0.4
    assert largest_turn(seen) < 5
    assert seen[-1][1] > math.cos(math.radians(12))


def test_a_fade_is_halfway_at_half_its_time_and_is_drawn_between_steps(owner, hero):
    hero.play("idle")
    owner.step()
    hero.play("bow", fade=0.5)
    owner.step(15)
    assert_allclose(place(hero, "hips"), (0, 1, 0.25), atol=1e-5)
    drawn = [hero._animator.pose(alpha).translations[1, 2] for alpha in (0, 0.5, 1)]
    assert drawn[0] < drawn[1] == pytest.approx((drawn[0] + drawn[2]) / 2)


def test_a_blend_keeps_the_feet_in_phase_at_the_mean_duration(owner, hero):
    hero.define("move", blend={"idle": 0, "walk": 2, "run": 6}, events={15: "step"})
    hero.set_blend("move", 4)
    hero.play("move")
    heard = []
    hero.on("step", lambda: heard.append(owner.time.steps))
    feet = watch(owner, 90, lambda: [place(hero, foot)[1] for foot in ("left", "right")])
    assert_allclose(feet.max(axis=0), 0.2, atol=0.01)  # half of each lift, on the same foot
    assert feet.min(axis=1).max() < 1e-5  # one is always down
    assert np.diff(heard).tolist() == [45]


def test_a_blend_follows_a_jump_of_its_place_smoothly(owner, hero):
    hero.define("move", blend={"idle": (0, 0), "bow": (0, 1), "walk": (1, 0), "run": (-1, 0)}, fade=0.3)
    hero.play("move")
    owner.step(5)
    hero.set_blend("move", (0, 3))
    ahead = watch(owner, 90, lambda: place(hero, "hips")[2])
    assert (np.diff(ahead, prepend=0).max() < 0.1, ahead[-1]) == (True, pytest.approx(0.5, abs=1e-3))


def test_a_layer_plays_over_its_joints_and_fades_out_at_the_end(owner, hero):
    upper = hero.add_layer("spine")
    hero.define("greet", clip="bow", loop=False, events={30: "low"})
    heard = []
    hero.on("low", lambda: heard.append(upper.playing))
    hero.play("walk")
    upper.play("greet")
    heads = watch(owner, 15, lambda: place(hero, "head"))
    assert_allclose(
        [heads[-1], place(hero, "hips"), place(hero, "left")], [(0, 1.3, 0.4), (0, 1, 0), (-0.1, 0.1, 0)], atol=1e-5
    )
    assert heads[0][1] > 1.69
    upper.weight = 0.5
    assert_allclose(place(hero, "head"), (0, 1.3 + 0.4 * math.sqrt(0.5), 0.4 * math.sqrt(0.5)), atol=1e-3)
    owner.step(60)
    assert (heard, upper.playing, hero.state) == (["greet"], None, "walk")
    assert_allclose(place(hero, "head"), (0, 1.7, 0), atol=1e-5)


def test_a_mask_holds_down_to_the_next_joint_that_it_names(owner, hero):
    hero.add_layer({"hips": 0.5, "spine": 0}).play("bow", fade=0)
    owner.step()
    assert_allclose(place(hero, "head"), (0, 1.7, 0.25), atol=1e-5)


def test_an_additive_layer_adds_the_change_since_its_first_frame(owner, hero):
    hero.play("bow")
    hero.add_layer(additive=True).play("nod")
    owner.step(40)
    angle = math.radians(90 + 30)
    assert_allclose(place(hero, "head"), (0, 1.3 + 0.4 * math.cos(angle), 0.5 + 0.4 * math.sin(angle)), atol=1e-4)


def test_root_motion_walks_the_character_the_way_it_faces(owner, hero):
    hero.define("go", clip="march", root_motion="apply")
    hero.yaw, hero.scale = math.pi / 2, 2
    hero.play("go")
    offsets = watch(owner, 121, lambda: place(hero, "hips") - hero.position)
    assert_allclose(hero.position, (8, 0, 0), atol=0.02)
    assert_allclose(offsets, [(0, 2, 0)] * 121, atol=1e-4)


def test_root_motion_stops_at_a_wall_and_with_its_clip(owner, hero):
    hero.define("thrust", clip="lunge", root_motion="apply", then="idle")
    hero.play("thrust")
    owner.step(60)
    assert (hero.z, hero.state) == (pytest.approx(1.6, abs=0.02), "idle")
    owner.world.spawn("box", (0, 1, 3), scale=(4, 2, 1), body="static")
    hero.play("thrust", fade=0)
    owner.step(60)
    assert hero.z == pytest.approx(2.1, abs=0.03)


def test_root_motion_can_be_removed_and_the_sway_stays(owner, hero):
    hero.define("go", clip="march", root_motion="remove")
    hero.play("go")
    hips = watch(owner, 90, lambda: place(hero, "hips"))
    assert_allclose([np.abs(hips[:, 2]).max(), hips[:, 0].min(), hero.z], [0, -0.1, 0], atol=1e-4)


def test_a_joint_is_turned_after_the_animation_until_released(owner, hero):
    hero.play("bow")
    owner.step()
    twist = hero.turn_joint("spine", (0, math.pi / 2, 0))
    assert_allclose(place(hero, "head"), (0.4, 1.3, 0.5), atol=1e-5)
    twist.release()
    assert_allclose(place(hero, "head"), (0, 1.3, 0.9), atol=1e-5)


def test_a_joint_looks_at_its_target_within_its_limit(owner, hero):
    hero.teleport((5, 5), yaw=math.pi / 2)
    ball = owner.world.spawn("sphere", (7, 2.7, 7))
    look = hero.aim_joint("head", ball)
    assert_allclose(facing(hero, "head"), np.array([2, 1, 2]) / 3, atol=1e-5)
    ball.position, look.limit = (5, 1.7, 9), 0.5
    assert_allclose(facing(hero, "head"), (math.cos(0.5), 0, math.sin(0.5)), atol=1e-5)
    seen = []
    for angle in np.linspace(0, math.tau, 180):
        look.target = (5 + math.cos(angle), 1.7, 5 + math.sin(angle))
        seen.append(facing(hero, "head"))
    assert largest_turn(seen) < 4  # not even where the target passes behind
    look.target = ball
    ball.release()
    assert_allclose(facing(hero, "head"), (1, 0, 0), atol=1e-5)


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_hand_reaches_any_point_within_its_arms_length(owner, tmp_path, unit):
    write_rig(tmp_path, "other.glb", {}, unit=unit, z_up=True)
    hero = owner.character.spawn("other.glb", (3, 4))
    hero.yaw, random = 1, np.random.default_rng(0)
    shoulder, level, grip = place(hero, "arm"), facing(hero, "hand"), hero.reach_with("hand")
    for offset in [*random.uniform(-0.5, 0.5, (40, 3)), shoulder - place(hero, "hand"), np.zeros(3)]:
        grip.target = shoulder + offset
        within = offset * min(1, 0.6 / max(np.linalg.norm(offset), 1e-9))
        assert_allclose(place(hero, "hand"), shoulder + within, atol=2e-3)
        assert np.linalg.norm(place(hero, "elbow") - shoulder) == pytest.approx(0.3, abs=1e-4)
        assert_allclose(facing(hero, "hand"), level, atol=1e-3)


def test_an_elbow_points_at_its_pole_and_a_held_thing_follows(owner, hero):
    torch = owner.world.spawn("box", parent=hero.find("hand"))
    hero.reach_with("hand", (0.2, 1.5, 0.36), pole=(0.2, 0, 0.18))
    owner.step()
    assert_allclose([place(hero, "elbow"), torch.world_position], [(0.2, 1.26, 0.18), (0.2, 1.5, 0.36)], atol=1e-4)


def test_a_target_may_be_the_characters_own_socket(hero):
    hero.reach_with("hand", lambda: place(hero, "head"))
    assert_allclose(place(hero, "hand"), (0, 1.7, 0), atol=1e-4)


def test_characters_that_play_one_clip_keep_their_own_layers_and_controls(owner):
    crowd = [owner.character.spawn("rig.glb", (2 * n, 0)) for n in range(6)]
    heads = [each.find("head") for each in crowd]
    for each in crowd:
        each.play("idle")
    crowd[1].add_layer("spine").play("bow", fade=0)
    crowd[2].turn_joint("spine", (math.pi, 0, 0))
    owner.step(2)
    assert_allclose([head.world_position.y for head in heads], [1.7, 1.3, 0.9, 1.7, 1.7, 1.7], atol=1e-5)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda hero: hero.define("a", blend={"walk": 0, "rnu": 1}), "no clip 'rnu'; did you mean 'run'"),
        (lambda hero: hero.define("a", blend={"walk": 1, "run": 1}), "a place of its own"),
        (lambda hero: hero.define("walk", root_motion=True), "root_motion must be"),
        (lambda hero: hero.set_blend("walk", 1), "no blend 'walk'"),
        (lambda hero: hero.add_layer("spin"), "did you mean 'spine'"),
        (lambda hero: hero.reach_with("hips"), "no two joints above it"),
        (lambda hero: hero.aim_joint("head", (0, math.nan, 0)), "NaN"),
        (lambda hero: setattr(hero.add_layer(), "wieght", 1), "did you mean 'weight'"),
    ],
)
def test_mistakes_are_named(hero, mistake, message):
    with pytest.raises((EngineError, ValueError, AttributeError), match=message):
        mistake(hero)


def test_clips_from_other_files_fit_a_rig_of_another_size_unit_and_up_axis(owner, tmp_path):
    write_rig(tmp_path, "giant.glb", {}, size=2, unit=0.01, prefix="mixamorig1:", z_up=True)
    write_rig(tmp_path, "one.glb", {"mixamo.com": CLIPS["bow"]}, prefix="mixamorig:")
    assert owner.data.model("giant.glb", clips=["rig.glb"]).value.clip_names == tuple(CLIPS)
    giant = owner.character.spawn(owner.data.model("giant.glb", clips=["rig.glb"]), (0, 0))
    small = owner.character.spawn("rig.glb", (0, 0))
    small.solid = False
    for clip in "bow", "spin", "run", "march":
        for each in giant, small:
            each.play(clip, fade=0)
        owner.step(7)
        for joint in JOINTS:
            assert_allclose(place(giant, f"mixamorig1:{joint}"), 2 * place(small, joint), atol=1e-3)

    named = owner.data.model("giant.glb", clips={"greet": "one.glb"})
    write_rig(tmp_path, "one.glb", {"mixamo.com": CLIPS["run"]})
    owner.data.reload_files([tmp_path / "one.glb"])
    assert [(clip.name, clip.duration) for clip in named.value.clips] == [("greet", 0.5)]


def test_clips_that_do_not_fit_are_refused(owner, tmp_path):
    write_rig(tmp_path, "alien.glb", CLIPS, prefix="tentacle_")
    with pytest.raises(ContentError, match=r"alien\.glb: does not fit rig\.glb: most of its joints \(tentacle_hips"):
        owner.data.model("rig.glb", clips=["alien.glb"])
    with pytest.raises(ContentError, match="has 9 clips; list the file without a name"):
        owner.data.model("rig.glb", clips={"a": "rig.glb"})


def test_a_mob_fades_from_the_pose_that_it_had_even_as_rows_move(owner):
    clips = {"idle_clip": "idle", "run_clip": "run", "attack_clip": "nod", "hit_clip": "spin", "death_clip": "bow"}
    owner.mob.define([MobKind("ogre", model="rig.glb", wander=0, corpse_time=9, **clips)])
    first, victim, _ = owner.mob.spawn("ogre", [(0, 0), (5, 0), (9, 0)])
    for _ in range(20):
        owner.frame()
    assert not owner.draw.crowds[0].fades[:, 2].any()
    idle_time = owner.draw.crowds[0].times[1]
    owner.mob.damage(victim, 1e6)
    owner.mob.despawn(first)
    fades = np.array([owner.frame() or owner.draw.crowds[0].fades.copy() for _ in range(12)])
    assert (fades[0, 0, 0], fades[0, 0, 1], fades[:, 1, 2].max()) == (0, idle_time, 0)
    shares = fades[:, 0, 2]
    assert (shares[0] > 0.9, shares[-1], -0.2 < np.diff(shares).min() < np.diff(shares).max() <= 0) == (True, 0, True)
