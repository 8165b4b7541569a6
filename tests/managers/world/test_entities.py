import math
import subprocess
import sys

import numpy as np
import pytest
from pyglm import glm

from engine import Asset, Button, EngineError, Entity, FreedError, Model, Scene, Ui
from tests.managers.playground import near
from tests.managers.world.conftest import write_house
from tests.support import enter, leave, shown

PRIMITIVES = "box", "sphere", "capsule", "cylinder", "cone", "plane"
NAN = float("nan")


def test_a_child_follows_each_change_to_its_parent_at_once(world):
    parent = world.spawn("box", (1, 0, 0))
    child = world.spawn("sphere", (0, 0, 2), parent=parent)
    assert tuple(child.world_position) == near(1, 0, 2)
    parent.yaw = math.pi / 2
    assert tuple(child.world_position) == near(3, 0, 0)
    parent.scale, parent.y = 2, 5
    assert tuple(child.world_position) == near(5, 5, 0)
    child.world_position = 0, 0, 0
    assert tuple(parent.to_world(child.position)) == near(0, 0, 0)
    assert tuple(parent.to_local((0, 0, 0))) == near(*child.position)
    assert (parent.children, child.parent, parent.parent) == ([child], parent, None)


def test_random_edits_agree_with_plain_matrices(owner, world):
    random, entities = np.random.default_rng(3), []

    def matrix(entity):
        own = glm.translate(entity.position) * glm.mat4_cast(entity.rotation) * glm.scale(entity.scale)
        return matrix(entity.parent) * own if entity.parent else own

    for turn in range(600):
        entities = list(world)
        one, other = (entities[n] for n in random.integers(len(entities), size=2)) if entities else (None, None)
        match random.integers(8) if entities else 0:
            case 0 | 1 | 2:
                world.spawn(None, random.normal(size=3), parent=other, rotation=random.normal(size=3))
            case 3:
                one.position, one.scale = random.normal(size=3), random.choice([-1.2, 0.8, 1], 3)
            case 4 if turn % 3 == 0:
                one.release()
            case 5:
                try:
                    one.parent = other
                except EngineError:
                    one.parent = None
            case 6:
                assert tuple(one.to_world((1, 2, 3))) == near(*(matrix(one) * glm.vec3(1, 2, 3)))
            case _:
                owner.step()
    assert len(entities) > 20
    for entity in world:
        assert tuple(entity.world_position) == near(*matrix(entity)[3].xyz)
        assert all(child.parent is entity for child in entity.children)


def test_angles_add_up_past_the_vertical_and_past_a_turn(world):
    entity = world.spawn()
    for _ in range(40):
        entity.pitch += 0.1
        entity.yaw += 0.2
    assert (entity.pitch, entity.yaw, entity.roll) == near(4, 8, 0)
    entity.rotation = 0.3, -1, 0.5
    assert (entity.pitch, entity.yaw, entity.roll) == near(0.3, -1, 0.5)
    entity.look_at((0, -1, 1))
    assert (entity.pitch, *entity.forward) == near(math.pi / 4, 0, -(0.5**0.5), 0.5**0.5)


@pytest.mark.parametrize("scale", [2, (-2, 2, 2)])
def test_reparenting_keeps_the_place_in_the_world(world, scale):
    hand = world.spawn(None, (1, 2, 3), rotation=(0.2, 1, 0.4), scale=scale)
    cup = world.spawn("box", (4, 0, 0), yaw=0.5, scale=0.5)
    corner = tuple(cup.to_world((1, 2, 3)))
    cup.reparent(hand)
    assert cup.parent is hand
    assert tuple(cup.to_world((1, 2, 3))) == near(*corner)


@pytest.mark.parametrize("name", PRIMITIVES)
def test_a_primitive_fills_a_centred_cube_faces_out_and_has_uvs(world, name):
    model = world.spawn(name).model.value
    (low, high), (primitive,) = model.bounds, model.meshes[0].primitives
    y = 0 if name == "plane" else 0.5
    assert (*low, *high) == near(-0.5, -y, -0.5, 0.5, y, 0.5)
    corners = primitive.indices.reshape(-1, 3).T
    a, b, c = primitive.positions[corners]
    assert ((np.cross(b - a, c - a) * primitive.normals[corners[0]]).sum(axis=1) > 0).all()
    assert ((primitive.positions * primitive.normals).sum(axis=1) >= 0).all()
    assert (*primitive.uvs[0].min(axis=0), *primitive.uvs[0].max(axis=0)) == near(0, 0, 1, 1)


def test_colours_go_by_name_hex_or_numbers(world):
    colors = [tuple(world.spawn("box", color=each).color) for each in ("Red", "#39f", "#00ff0080", (0, 0, 1))]
    assert colors == [near(1, 0, 0, 1), near(0.2, 0.6, 1, 1), near(0, 1, 0, 0.502), near(0, 0, 1, 1)]


def test_a_model_is_a_name_a_path_an_asset_or_a_model(owner, world, tmp_path):
    asset = owner.data.model("house.glb")
    for given in ("house.glb", tmp_path / "house.glb", asset, asset.value):
        low, high = world.spawn(given, (0, 1, 0)).bounds
        assert (*low, *high) == near(-1, 1, 0, 3, 3, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "cube"}, "did you mean 'box'"),
        ({"model": 3}, "a name, a path or an Asset"),
        ({"position": (0, NAN, 0)}, "position must be finite"),
        ({"position": (1e30, 0, 0)}, "position must be finite"),
        ({"position": (1, 2)}, "three numbers"),
        ({"colour": "red"}, "did you mean 'color'"),
        ({"color": "gren"}, "did you mean 'green'"),
        ({"color": (255, 0, 0)}, "divide each part"),
        ({"scale": math.inf}, "scale must be a finite"),
        ({"rotation": (0, 0, 0, 0)}, "length 0"),
        ({"rotation": (0, 1, 0), "yaw": 1}, "not both"),
        ({"body": "rigid"}, "there is no body 'rigid'"),
        ({"body": "dynamic", "mass": 0}, 'use body="static"'),
        ({"body": "dynamic", "mass": NAN}, "mass must be a finite"),
        ({"body": "dynamic", "bounce": 2}, "from 0 to 1"),
        ({"body": "static", "velocity": (1, 0, 0)}, "no velocity"),
        ({"collider": "convex"}, "there is no collider"),
        ({"locked": ("w",)}, "there is no axis"),
        ({"parent": "crate"}, "must be an Entity"),
        ({"model": "house.glb", "texture": "missing.png"}, "missing.png"),
    ],
)
def test_a_bad_spawn_says_why_and_adds_nothing(world, arguments, message):
    with pytest.raises((EngineError, TypeError, ValueError), match=message):
        world.spawn(**{"model": "box"} | arguments)
    assert list(world) == []


@pytest.mark.parametrize("name", ["x", "y", "z", "yaw", "pitch", "roll", "scale", "mass", "friction", "damping"])
@pytest.mark.parametrize("value", [NAN, math.inf, 1e39])
def test_no_attribute_takes_a_number_that_is_not_finite(world, name, value):
    with pytest.raises(ValueError, match=name):
        setattr(world.spawn("box", body="dynamic"), name, value)


def test_a_released_entity_takes_its_descendants_and_names_itself(world):
    crate = world.spawn("box", name="crate")
    child = world.spawn("sphere", parent=crate)
    crate.release()
    crate.release()
    successor = world.spawn("cone")
    with pytest.raises(FreedError, match="'crate'"):
        crate.x = 1
    with pytest.raises(FreedError, match="'sphere'"):
        successor.parent = child
    assert (crate in world, child in world, list(world)) == (False, False, [successor])
    assert (*successor.scale, *successor.color, successor.name) == (1, 1, 1, 1, 1, 1, 1, "")


def test_finding_by_name(world):
    first, second = world.spawn(name="coin"), world.spawn(name="coin")
    assert (world.find("coin"), world.find_all("coin"), world.find_all("gem")) == (first, [first, second], [])
    first.name = "old"
    assert world.find("coin") is second
    with pytest.raises(EngineError, match="did you mean 'coin'"):
        world.find("coins")


def test_a_subclass_steps_with_game_time(owner, world):
    class Coin(Entity):
        def __init__(self, world):
            super().__init__(world, "cylinder", (0, 1, 0), name="coin")
            self.age = 0

        def step(self, dt):
            self.age += dt

    coin = Coin(world)
    owner.step(30)
    owner.time.scale = 0
    owner.step(30)
    assert world.find("coin") is coin
    assert coin.age == pytest.approx(0.5)


def test_a_velocity_moves_what_has_no_body_within_its_parent(owner, world):
    cart = world.spawn("box", velocity=(1, 0, 0), scale=2)
    top = world.spawn("cone", (0, 1, 0), parent=cart, velocity=(0, 0, 2), angular_velocity=(0, 30, 0))
    owner.step(60)
    assert (*top.world_position, top.yaw) == near(1, 2, 2, math.remainder(30, math.tau))
    assert world.core.dynamics.started is None


def test_a_group_is_read_and_written_as_arrays(world):
    group = world.spawn_many("box", [(n, 0, 0) for n in range(4)], color="red", yaw=[0, 1, 2, -3], scale=[1, 2, 3, 4])
    children = world.spawn_many(None, np.tile((0, 1, 0), (4, 1)), parent=group)
    group.positions += (0, 0, 5)
    group.colors = ["red", "lime", "blue", "white"]
    assert children.world_positions == pytest.approx(np.array([[n, n + 1, 5] for n in range(4)]))
    assert [member.yaw for member in group] == near(0, 1, 2, -3) == tuple(group.yaws)
    assert group[1] is group[1] is children[1].parent
    assert group[1:3] == group[np.array([False, True, True, False])] == [group[1], group[2]]
    group[1].release()
    world.spawn("box")
    assert (len(group), len(children), group.colors[:, 2].tolist()) == (3, 3, [0, 1, 1])
    with pytest.raises(ValueError, match=r"shape \[3, 3\]"):
        group.positions = np.zeros((4, 3))
    with pytest.raises(ValueError, match=r"at \[1, 2\] is nan"):
        group.positions = [(0, 0, 0), (0, 0, NAN), (0, 0, 0)]
    with pytest.raises(AttributeError, match="did you mean 'positions'"):
        group.position = 0, 0, 0
    group.release()
    assert (len(children), len(world), len(world.spawn_many("box", []))) == (0, 1, 0)


def test_each_scene_has_its_own_world_and_an_overlay_shares_the_one_beneath(owner):
    crate = enter(owner, lambda: owner.world.spawn("box", (0, 50, 0), body="dynamic"))
    marker = enter(owner, lambda: owner.world.spawn("cone"), overlay=True)
    height = crate.y
    assert marker.world is crate.world is owner.world
    other = enter(owner, lambda: owner.world)
    owner.step(10)
    assert (other is crate.world, list(other), crate.y) == (False, [], height)
    leave(owner)
    leave(owner)
    assert list(owner.world) == [crate]
    leave(owner)
    with pytest.raises(FreedError, match="'box', whose scene has left"):
        crate.y  # noqa: B018


def test_a_game_with_no_bodies_or_rays_never_loads_rapier():
    program = """
import sys
from engine import cResourceMgr
owner = cResourceMgr.instance(headless=True, driver="null")
clicks = []
owner.world.spawn("box", (0, 1, 0)).on_click(lambda: clicks.append(1))
owner.key.move_mouse((640, 360))
owner.key.tap("mouse_left")
owner.step(2)
assert clicks and "rapier3d" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_nodes_are_entities_that_clips_move_with_their_colliders_and_children(owner, world):
    house = world.spawn("house.glb", (0, 0, 5), body="static")
    door, knob = house.find("door"), world.find("knob")
    bell = world.spawn("sphere", (0, 0, -1), parent=knob)
    assert world.pick((2, 1, 0), (0, 0, 1)).entity is bell
    assert world.pick((2, 0.1, 0), (0, 0, 1)).entity is house
    door.body = "kinematic"
    assert (house.nodes, house.children, knob.parent) == ((house.find("wall"), door, knob), [], door)
    assert world.raycast((2, 1, 0), (0, 0, 1)).entity is door
    house.play("slide", loop=False)
    owner.step(30)
    assert (house.playing, *bell.world_position) == ("slide", *(pytest.approx(n, abs=1e-3) for n in (2, 2.5, 4)))
    owner.step(40)
    assert (house.playing, world.raycast((2, 1, 0), (0, 0, 1))) == (None, None)
    assert world.raycast((0, 1, 0), (0, 0, 1)).entity is house
    door.y = 0
    owner.step()
    assert door.y == 0
    with pytest.raises(EngineError, match="did you mean 'slide'"):
        house.play("slid")
    with pytest.raises(EngineError, match="did you mean 'door'"):
        house.find("Door")


def test_a_reloaded_model_keeps_its_nodes_and_renews_its_collider(owner, world, tmp_path):
    house = world.spawn("house.glb", (0, 0, 5), body="static")
    door = house.find("door")
    write_house(tmp_path, door_at=(6, 0, 0), extra="chimney")
    owner.data.reload_files([tmp_path / "house.glb"])
    owner.step()
    assert (house.find("door"), door.x, house.find("chimney").parent) == (door, 6, house)
    assert [world.raycast((x, 1, 0), (0, 0, 1)) is not None for x in (2, 6)] == [False, True]


def test_models_made_in_code_do_not_pile_up(owner, world):
    entity = world.spawn()
    for n in range(200):
        entity.model = Model.from_triangles([(0, 0, 0), (0, 1, 0), (n + 1, 0, 0)])
        if n == 0:
            first = entity.model
        owner.step()
    assert not first.alive
    assert isinstance(entity.model, Asset)
    assert entity.bounds[1].x == 200


def click(owner, point):
    owner.key.move_mouse(owner.camera.to_screen(point))
    owner.key.tap("mouse_left")
    owner.step(2)


def test_a_click_needs_no_body_and_goes_to_the_nearest_visible_triangle(owner, world):
    clicks = []
    owner.camera.fixed((0, 1, -8), (0, 1, 0))
    ball, wall = world.spawn("sphere", (0, 1, 0), scale=2), world.spawn("box", (0, 1, 3), scale=(9, 9, 0))
    moon = world.spawn("box", (1.5, 0, 0), parent=ball, scale=0.3)
    ball.on_click(lambda: clicks.append("ball"))
    wall.on_click(lambda: clicks.append("wall"))
    for point in ((0, 1, 0), (0.9, 1.9, 0), moon.world_position, (0, -1, 3)):
        click(owner, point)
    ball.visible = False
    click(owner, moon.world_position)
    assert clicks == ["ball", "wall", "ball", "wall", "wall"]


def test_hovering_comes_and_goes(owner, world):
    events = []
    world.spawn("box", (0, 1, 0)).on_hover(lambda: events.append("in"), lambda: events.append("out"))
    for pixel in ((160, 90), (161, 90), (5, 5)):
        owner.key.move_mouse(pixel)
        owner.step()
    assert events == ["in", "out"]


def test_a_click_on_a_button_does_not_reach_the_entity_behind(owner):
    clicks = []

    class Hud(Scene):
        def enter(self):
            self.button = Button("OK", lambda: clicks.append("button"), anchor="center")
            self.ui = Ui([self.button])
            owner.world.spawn("box", scale=(99, 99, 1)).on_click(lambda: clicks.append("box"))

        def step(self, dt):
            self.ui.update(owner.key.ui_input(), (320, 180))

    owner.start(Hud())
    for pixel in ((160, 90), (5, 5)):
        owner.key.move_mouse(pixel)
        owner.key.tap("mouse_left")
        owner.step(2)
    assert clicks == ["button", "box"]


def test_a_camera_follows_a_child_in_the_world(owner, world):
    child = world.spawn("box", (0, 0, 4), parent=world.spawn(None, (30, 2, 0)))
    owner.camera.orbit(child)
    assert tuple(owner.camera.to_screen((30, 2, 4))) == near(160, 90, tolerance=0.1)


def test_a_label_follows_an_entity_and_goes_with_it(owner, world):
    cart = world.spawn(None, (0, 0, -50))
    owner.text.label("flag", world.spawn("box", (0, 50, 0), parent=cart), offset=(0, -49, 0))
    assert shown(owner) == []
    cart.z = 0
    assert shown(owner) == ["flag"]
    cart.release()
    assert shown(owner) == []


def test_find_gives_the_oldest_even_if_it_was_named_last(world):
    older, newer = world.spawn("box"), world.spawn("box", name="crate")
    older.name = "crate"
    assert (world.find("crate"), world.find_all("crate")) == (older, [older, newer])


def test_find_all_gives_the_copies_that_blender_has_numbered(world):
    names = "coin.002", "coin", "coin.1000", "coin.L", "coin.5", "coins", "coin.002.001"
    second, first, last, *_ = (world.spawn(None, name=name) for name in names)
    assert world.find_all("coin") == [second, first, last]
    second.name = "gem.001"
    last.release()
    assert (world.find_all("coin"), world.find_all("gem"), world.find_all("gem.001")) == ([first], [second], [second])


@pytest.mark.parametrize(
    ("slip", "meant"), [("colour", "color"), ("postion", "position"), ("veloctiy", "velocity"), ("rotation_y", "yaw")]
)
def test_a_near_miss_of_an_attribute_is_not_taken_for_the_game_s_data(owner, world, slip, meant):
    for thing in world.spawn("box"), owner.character.spawn(None):
        with pytest.raises(AttributeError, match=f"did you mean '{meant}'"):
            setattr(thing, slip, 1)
        thing.mode = thing.positions = "its own"
        assert (hasattr(thing, slip), slip in dir(thing), thing.mode) == (False, False, "its own")


def test_a_group_takes_three_angles_for_each_member(world):
    angles = np.random.default_rng(1).uniform(-7, 7, (3, 3))
    for member, own in zip(world.spawn_many(None, np.zeros((3, 3)), rotation=angles), angles, strict=True):
        assert abs(glm.dot(member.rotation, world.spawn(rotation=tuple(own)).rotation)) == pytest.approx(1, abs=1e-6)


def test_a_large_tree_follows_its_roots_even_where_children_are_older_than_their_parents(world):
    oldest, roots = world.spawn(None, (1, 0, 0)), world.spawn_many(None, np.zeros((3000, 3)))
    children = world.spawn_many(None, [(1, 0, 0)] * 3000, parent=roots)
    oldest.parent = children[7]
    youngest = world.spawn(None, (1, 0, 0), parent=oldest)
    for x in 10, 20:
        roots.positions = (x, 0, 0)
        assert (children.world_positions[:, 0] == x + 1).all()
        assert (oldest.world_position.x, youngest.world_position.x) == (x + 2, x + 3)
    late = world.spawn(None, (1, 0, 0), parent=youngest)
    assert late.world_position.x == 24
    roots.positions = (30, 0, 0)
    assert late.world_position.x == 34
