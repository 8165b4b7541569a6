import copy
import dataclasses
import enum
import gc
import json
import tracemalloc
import weakref

import numpy as np
import pytest
from pyglm import glm

from engine import Asset, EngineError, Entity, Game, Image, Material, Model, Scene
from tests.managers.playground import near
from tests.managers.world.conftest import write_house
from tests.managers.world.test_physics import make_car
from tests.processes import ROOT
from tests.support import enter, headless, leave

TOON = Material(lighting="toon")


class Chest(Entity):
    def __init__(self, world, gold):
        super().__init__(world, "box", (9, 0.5, 0), color="gold", body="static")
        self.gold, self.owner_scene = gold, object()


def fill(world, seed=1, count=30):
    """Something of every kind."""
    random = np.random.default_rng(seed)
    places, turns = random.uniform((-2, 1, 8), (2, 12, 12), (count, 3)), random.normal(size=(count, 4))
    boxes = world.spawn_many("box", places, rotation=turns, body="dynamic", bounce=0.2, layer="boxes")
    door = world.spawn("box", (-8, 2, 0), body="dynamic", name="gate", material=TOON)
    world.joint("hinge", door, anchor=(-9, 2, 0), limits=(-2, 2)).motor(0.3)
    world.joint("spring", boxes[0], boxes[1])
    make_car(world)[0].engine_force = 900
    house = world.spawn("house.glb", (0, 0, -9), name="house")
    house.find("wall").visible = False
    world.light((0, 1, 0), parent=house.find("knob"), color="orange", radius=3)
    house.play("slide")
    Chest(world, 5).contents = {"keys": {1, 2}, "at": glm.vec3(1, 2, 3), "guard": door}
    world.spawn("sphere", (0, 1, 10), scale=4, body="trigger", angular_velocity=(0, 1, 0))
    world.set_collides("boxes", "ghosts", False)
    return boxes


def places(world):
    return np.array([entity.world_position for entity in world])


def test_a_snapshot_goes_through_a_save_slot_into_an_empty_world(owner):
    enter(owner, lambda: fill(owner.world))
    owner.step(20)
    saves = owner.data.saves(dict)
    saves.write("one", {"world": (saved := owner.world.snapshot())})
    owner.step(10)
    expected = places(owner.world)
    leave(owner)
    world = enter(owner, lambda: owner.world)
    made = world.restore(saves.read("one")["world"])
    assert made == list(world)
    assert [each.pop("unsaved") for each in saved["entities"] if "unsaved" in each] == [["owner_scene"]]
    assert json.dumps(world.snapshot()) == json.dumps(saved)
    owner.step(10)
    assert np.abs(places(world) - expected).max() < 0.05
    (chest,) = (entity for entity in world if isinstance(entity, Chest))
    assert (chest.gold, chest.contents) == (5, {"keys": {1, 2}, "at": glm.vec3(1, 2, 3), "guard": world.find("gate")})
    assert (len(world.joints), len(world.vehicles), world.find("gate").material.lighting) == (2, 1, "toon")


def test_restoring_keeps_living_handles_and_always_leads_to_the_same_future(owner, world):
    boxes, touches = fill(world), []
    gate, hinge, kept = world.find("gate"), world.joints[0], boxes[5]
    kept.on_touch(touches.append)
    owner.step(20)
    saved, futures = world.snapshot(), []
    for _ in range(3):
        boxes[2].release()
        world.find("knob").release()
        gate.color, gate.broken = "red", True
        extra = world.spawn("cone", body="dynamic")
        assert len(world.restore(saved)) == 3
        assert (extra in world, len(boxes), boxes[5], hasattr(gate, "broken")) == (False, 30, kept, False)
        assert (tuple(gate.color), world.joints[0]) == ((1, 1, 1, 1), hinge)
        owner.step(100)
        futures.append((boxes.positions.tobytes(), len(touches)))
        touches.clear()
    assert futures[1] == futures[2]
    assert futures[0][0] == futures[1][0]
    assert futures[1][1] > 0


def test_nodes_that_were_made_after_a_snapshot_go_back_to_rest(world):
    house = world.spawn("house.glb")
    saved = world.snapshot()
    door = house.find("door")
    door.yaw, door.visible = 1, False
    world.restore(saved)
    assert (door.yaw, door.visible, door.parent) == (0, True, house)


def test_a_named_entity_is_matched_though_the_game_now_spawns_in_another_order(owner):
    saved = enter(owner, lambda: owner.world.spawn("box", (1, 2, 3), name="key").world.snapshot())
    leave(owner)
    key = enter(owner, lambda: [owner.world.spawn("cone"), owner.world.spawn("box", name="key")][1])
    assert (owner.world.restore(saved), list(owner.world), tuple(key.position)) == ([], [key], near(1, 2, 3))


def test_models_and_images_that_were_made_in_code_are_saved_too(owner):
    images = [Image.from_pixels(np.full((2, 3, 3), level, np.uint8)) for level in (10, 20, 30)]
    corners = [(0, 0, 0), (0, 1, 0), (1, 0, 0)]
    model = Model.from_triangles(corners, colors=(0.5, 0, 0), uvs=(0, 0), image=images[0])

    def spawn():
        owner.world.spawn(model, body="static", material=Material(textures={"Mask": Asset.of(images[1])}))
        owner.world.spawn("box", texture=images[2])

    enter(owner, spawn)
    saves = owner.data.saves(dict)
    saves.write("one", owner.world.snapshot())
    owner.world.clear()
    assert owner.world.restore(saves.read("one"))[0].model.value is model
    leave(owner)
    shard, box = owner.world.restore(saves.read("one"))
    shown = shard.model.value.images[0], shard.material.textures["Mask"].value, box.texture.value
    assert [image.pixels.tolist() for image in shown] == [image.pixels.tolist() for image in images]
    old, new = (each.meshes[0].primitives[0] for each in (model, shard.model.value))
    assert (new.positions.tolist(), new.colors.tolist()) == (old.positions.tolist(), old.colors.tolist())


def test_the_first_version_of_the_format_still_opens(owner, world):
    world.restore(json.loads((ROOT / "tests" / "formats" / "fixtures" / "snapshot-1.json").read_text(encoding="utf-8")))
    assert (len(world), len(world.joints), len(world.vehicles), world.find("house").playing) == (15, 2, 1, "slide")
    assert (world.find("wall").visible, world.find("gate").material.lighting) == (False, "toon")
    assert [entity.gold for entity in world if isinstance(entity, Chest)] == [5]
    angle = world.joints[0].position
    owner.step(60)
    assert world.joints[0].position == pytest.approx(angle + 0.3, abs=0.02)


def leaves(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))


@pytest.mark.parametrize("count", [60, pytest.param(500, marks=pytest.mark.slow)])
def test_a_damaged_snapshot_is_refused_whole_or_else_runs(owner, world, count):
    fill(world, count=2)
    owner.step(5)
    good, random, refused = json.loads(json.dumps(world.snapshot())), np.random.default_rng(count), 0
    paths, junk = list(leaves(good))[1:], [float("nan"), 1e30, -1, 0, 3, 99, None, "x", [], {}, True]
    for _ in range(count):
        place = bad = copy.deepcopy(good)
        *path, last = paths[random.integers(len(paths))]
        for key in path:
            place = place[key]
        place[last] = junk[random.integers(len(junk))]
        before = owner.state_hash()
        try:
            world.restore(bad)
        except EngineError:
            refused += 1
            assert owner.state_hash() == before, (path, last)
        owner.step()
        assert np.isfinite(places(world)).all()
    assert count / 3 < refused < count
    with pytest.raises(EngineError, match="later Emberframe"):
        world.restore(good | {"version": 2})


def test_a_run_repeats_at_any_thread_count_and_whatever_is_asked_between_steps(owner):
    runs = []
    for threads in (1, 2, 4):
        world, events = enter(owner, lambda: owner.world), []
        world.threads = threads
        boxes = fill(world, count=150)
        for step in range(90):
            owner.step()
            events += [(one.hierarchy_row, other.hierarchy_row, began) for one, other, began in world.touches]
            if threads == 2:
                world.raycast((0, 30, 10), (0, -1, 0))
                owner.state_hash()
            if step % 10 == 5:
                boxes[0].release()
                world.spawn("sphere", (0, 9, 10), body="dynamic")
        runs.append((places(world).tobytes(), events))
        leave(owner)
    assert len(runs[0][1]) > 200
    assert runs[0] == runs[1] == runs[2]


class Skittles(Scene):
    threads = 1

    def enter(self):
        self.owner.world.threads = Skittles.threads
        self._boxes = fill(self.owner.world, count=60)
        self._boxes.on_click(lambda box: box.apply_impulse((0, 9, 0)))
        self.owner.camera.fixed((0, 4, 0), (0, 2, 10))

    def draw(self, draw, alpha):
        self.owner.world.raycast((0, 30, 10), (0, -1, 0))


def test_a_recording_replays_with_other_threads_and_no_frames(tmp_path, monkeypatch):
    write_house(tmp_path)
    settings = {"game": Game("Skittles", scenes={"play": Skittles}, assets=[tmp_path]), "user_dir": tmp_path}
    with headless(record=tmp_path / "run.jsonl", size=(64, 64), **settings) as owner:
        owner.start()
        for step in range(80):
            if step % 20 == 10:
                owner.key.move_mouse((32, 32))
                owner.key.tap("mouse_left")
            owner.frame() if step % 8 == 0 else owner.step()
        recorded = owner.state_hash()
    monkeypatch.setattr(Skittles, "threads", 3)
    with headless(replay=tmp_path / "run.jsonl", size=(64, 64), **settings) as owner:
        owner.start()
        owner.step(80)
        assert owner.state_hash() == recorded


def test_a_world_frees_its_memory_with_no_help_from_the_collector(owner):
    world = enter(owner, lambda: owner.world)
    fill(world, count=3).on_touch(print)
    owner.step()
    parts = [weakref.ref(part) for part in (world.hierarchy, world.physics, world.physics.touches)]
    gc.disable()
    try:
        leave(owner)
        assert [part() for part in parts] == [None] * 3
    finally:
        gc.enable()


def test_the_state_hash_covers_entities(owner, world):
    empty, crate = owner.state_hash(), world.spawn("box", body="dynamic")
    owner.step()
    hashes = [empty, owner.state_hash()]
    for name, value in (("x", 1), ("yaw", 1), ("velocity", (1, 0, 0)), ("visible", False), ("health", 3), ("mass", 2)):
        setattr(crate, name, value)
        hashes.append(owner.state_hash())
    assert len(set(hashes)) == len(hashes)


@pytest.mark.parametrize("kind", ["entities", "scenes"])
def test_creating_and_freeing_stays_flat(owner, kind):
    def cycles(count):
        for _ in range(count):
            if kind == "scenes":
                enter(owner, lambda: fill(owner.world, count=3))
                leave(owner)
            else:
                fill(owner.world, count=3)
                owner.step(2)
                owner.world.clear()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    cycles(3)
    tracemalloc.start()
    try:
        before, after = cycles(5), cycles(10)
    finally:
        tracemalloc.stop()
    assert after - before < 25_000  # bounded caches add up to 1 kB a cycle at first, and a leaked world far more


class Mood(enum.Flag):
    CALM, HUNGRY, ANGRY = 1, 2, 4


@dataclasses.dataclass(frozen=True, slots=True)
class Stats:
    mood: Mood
    friend: object = None


def test_an_entity_that_is_made_again_has_its_enums_and_dataclasses(owner):
    world, saves = owner.world, owner.data.saves(dict)
    wolf, friend = world.spawn(name="wolf"), world.spawn(name="friend")
    wolf.mood, wolf.stats = Mood.CALM, [Stats(Mood.HUNGRY | Mood.ANGRY, friend)]
    saves.write("quick", world.snapshot())
    wolf.release()
    (wolf,) = world.restore(saves.read("quick"))
    assert (wolf.mood, wolf.stats) == (Mood.CALM, [Stats(Mood.HUNGRY | Mood.ANGRY, friend)])
    for old, new, message in (('"Stats"', '"Popen"', "not defined"), ('"friend", {', '"foe", {', "no field 'foe'")):
        with pytest.raises(EngineError, match=message):
            world.restore(json.loads(json.dumps(world.snapshot()).replace(old, new)))


def test_what_a_menu_restores_stays_when_the_menu_leaves(owner):
    saved = enter(owner, lambda: owner.world.light(name="lamp", cone=1, radius=3).world.snapshot())
    owner.world.clear()
    enter(owner, lambda: owner.world.restore(saved), overlay=True)
    leave(owner)
    assert (owner.world.find("lamp").cone, owner.world.find("lamp").radius) == (1, 3)


def test_a_node_that_was_given_another_model_is_restored_either_way(world):
    door = world.spawn("house.glb").find("door")
    plain = world.snapshot()
    door.model = "house.glb"
    door.find("wall").y = 3
    swapped = world.snapshot()
    world.restore(plain)
    assert (len(world), door.nodes, door.bounds[1].x) == (4, (), 3)
    world.restore(swapped)
    assert (len(world), door.find("wall").y) == (7, 3)


def test_an_attribute_that_could_not_be_saved_outlives_a_restore_whatever_it_now_holds(world):
    guard = world.spawn("box", name="guard")
    guard.target = object()
    snapshot = world.snapshot()
    guard.target, guard.added_later = None, 1
    world.restore(snapshot)
    assert guard.target is None
    assert not hasattr(guard, "added_later")
