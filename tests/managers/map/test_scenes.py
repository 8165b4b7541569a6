"""glTF scenes as levels. The files here are in glTF's space, whose x is the engine's -x."""

import math

import numpy as np
import pytest
from click.testing import CliRunner

from engine import ContentError, EngineError, Environment, Light, Material, MobKind, Scene
from engine.base.color import decode_srgb
from engine.cli import check
from engine.world.solids import Box, Hull, TriangleMesh
from tests.content.gltf_files import GltfFile
from tests.manual import python_blocks
from tests.processes import ROOT


class LevelFile(GltfFile):
    """Every box is a linked copy of one cube of 1 m."""

    def __init__(self, folder):
        super().__init__(folder)
        points, triangles = Box((0.5, 0.5, 0.5)).surface()
        self.mesh({"indices": self.accessor(triangles.ravel(), "u2")}, POSITION=points)
        self.json["nodes"][0] |= {"name": "floor", "translation": [0, -0.5, 0], "scale": [30, 1, 30]}

    def empty(self, name, place=(0, 0, 0), size=(1, 1, 1), **fields):
        return self.add("nodes", name=name, translation=[-place[0], *place[1:]], scale=list(size), **fields)

    def box(self, name, place=(0, 0.5, 0), size=(1, 1, 1), **fields):
        return self.empty(name, place, size, mesh=0, **fields)

    def light(self, name, place, **light):
        lights = self.json.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {"lights": []})["lights"]
        lights.append(light)
        down = [-math.sqrt(0.5), 0, 0, math.sqrt(0.5)]
        self.empty(name, place, rotation=down, extensions={"KHR_lights_punctual": {"light": len(lights) - 1}})

    def keep(self):
        """A door, and beyond it stairs to a balcony."""
        self.box("wall", (-7.75, 1.5, -4), (14.5, 3, 0.3))
        self.box("wall.001", (7.75, 1.5, -4), (-14.5, 3, 0.3))
        for step in range(15):
            self.box(f"step.{step:03}", (8, 0.1 * step + 0.1, 0.3 * step - 0.35), (2, 0.2 * step + 0.2, 0.3))
        self.box("balcony", (0, 2.9, 8), (20, 0.2, 8))
        self.empty("alarm", (0, 4, 8), (2, 1, 2), extras={"class": "trigger", "message": "upstairs"})
        for name, place in {"start": (0, 0, -9), "upstairs": (0, 3, 8), "under": (0, 0, 8)}.items():
            self.empty(name, place)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "maps").mkdir()
    return LevelFile(tmp_path / "maps")


@pytest.fixture
def load(play, file):
    def load(**settings):
        file.write("keep.glb")
        run = play(Scene(), assets=file.folder.parent, **settings)
        run.map.load("maps/keep.glb")
        return run, run.owner.world

    return load


def export_again(run, file):
    run.data.reload_files([file.write("keep.glb")])
    run.step()


def test_a_hero_and_a_crowd_go_through_the_door_and_upstairs(file, load):
    file.keep()
    run, world = load()
    start, upstairs, under = (world.find(name).world_position for name in ("start", "upstairs", "under"))
    hero, idler, alarms = run.character.spawn(None, start), run.character.spawn(None, under), []
    for character in hero, idler:
        run.map.watch(character, lambda thing, who=character: alarms.append((who, thing.properties["message"])))
    run.mob.define([MobKind("rat", sight=99, speed=6)])
    run.mob.spawn("rat", np.random.default_rng(0).uniform((-3, 0, -12), (3, 0, -7), (40, 3)))
    run.mob.set_target(upstairs)
    walk = hero.walk_to(upstairs, 6)
    run.step(600)
    assert (walk.arrived, alarms) == (True, [(hero, "upstairs")])
    assert run.mob.columns["height"].min() > 2.9


@pytest.mark.parametrize(
    ("name", "extras", "body", "solid", "visible"),
    [
        ("rock", {}, "static", TriangleMesh, True),
        ("rock-COL.001", {}, "static", TriangleMesh, True),
        ("rock-convcol", {}, "static", Hull, True),
        ("rock-ColOnly", {}, "static", TriangleMesh, False),
        ("rock-convcolonly.012", {}, "static", Hull, False),
        ("rock-rigid", {"mass": 20}, "dynamic", Hull, True),
        ("rigid-rock", {}, "static", TriangleMesh, True),
        ("rock", {"body": "None"}, None, type(None), True),
        ("rock-rigid", {"body": "kinematic ", "collider": "box"}, "kinematic", Box, True),
        ("rock", {"class": "trigger"}, "trigger", Hull, False),
        ("coin", {"body": "trigger"}, "trigger", Hull, True),
    ],
)
def test_suffixes_and_properties_choose_the_body(file, load, name, extras, body, solid, visible):
    file.box(name, extras=extras | {"loot": 3})
    _, world = load()
    rock = world.find(name)
    assert (rock.body, type(world.bodies[rock.hierarchy_row].solid), rock.visible) == (body, solid, visible)
    assert (rock.mass, rock.extras["loot"]) == (extras.get("mass", 1), 3)


def test_what_is_not_imported_goes_with_its_children(file, load):
    file.box("guide-noimp.001", children=[file.box("mark")])
    _, world = load()
    assert world.find_all("mark") == world.find_all("guide-noimp.001") == []
    assert world.raycast((0, 5, 0), (0, -1, 0)).entity.name == "floor"


def test_linked_copies_share_a_mesh_and_a_solid(file, load):
    for x in range(50):
        file.box("pillar", (x, 0.5, 0))
    _, world = load()
    rows = [pillar.hierarchy_row for pillar in world.find_all("pillar")]
    assert (
        len({world.bodies[row].solid for row in rows}) == len(set(world.core.appearance.entities.style_of[rows])) == 1
    )


def test_centimetres_and_mirrors_collide_as_they_are_drawn(file, load):
    file.empty("room", size=(-0.01, 0.01, 0.01), children=[file.box("table", (300, 50, 0), (200, 100, 200))])
    file.box("ball-rigid", (-3, 3, 0), (0.5, -0.5, 0.5))
    run, world = load()
    hero = run.character.spawn(None, (-3.5, 3, 0.8))
    run.step(120)
    assert (hero.y, world.find("ball-rigid").y) == pytest.approx((1, 1.25), abs=0.02)
    assert run.map.nearest_positions((-2.4, -0.6))[0, 1] == pytest.approx(1, abs=1e-3)


def test_a_body_carries_its_children(file, load):
    file.box("cart-rigid", (0, 3, 0), children=[file.box("pole", (0, -1, 0))])
    run, world = load()
    run.step(120)
    assert world.find("cart-rigid").y == pytest.approx(1.5, abs=0.02)


def test_empties_with_a_class_are_the_map_s_objects(file, load):
    file.keep()
    turn = [0, math.sin(0.25), 0, math.cos(0.25)]
    file.empty("den", (5, 0.5, 8), (3, 1, 1), rotation=turn, extras={"class": "spawn", "count": 9})
    file.empty("nest", (5, 0, 8), extras={"class": "spawn"})
    run, _ = load()
    den, nest = run.map.objects("spawn")
    assert (*den.position, *den.shape.size, den.yaw, den.elevation) == pytest.approx((5, 8, 6, 2, -0.5, -0.5), abs=1e-5)
    assert (dict(den.properties), nest.shape.is_point) == ({"count": 9}, True)
    for thing in den, nest:
        assert run.map.random_positions(np.random.default_rng(0), 20, within=thing)[:, 1] == pytest.approx(0, abs=1e-3)


def test_clips_move_a_door_and_a_lift_at_once_with_their_colliders(file, load):
    file.keep()
    hinge = file.empty("hinge", (0, 0, -4), children=[file.box("door", (0, 1, 0), (1, 2, 0.2))])
    file.clip(hinge, "translation", [0, 1], [[0, 0, -4], [0, 3, -4]], name="open")
    lift = file.box("lift", (-5, 0, 0), (2, 0.2, 2))
    file.clip(lift, "translation", [0, 2], [[5, 0, 0], [5, 4, 0]], name="rise")
    run, _ = load()
    rider = run.character.spawn(None, (-5, 0.2, 0))
    assert run.map.route((0, 0, -9), (0, 0, 0)) is None
    run.step(10)
    assert run.map.clips == ("open", "rise")
    run.map.play("open")
    run.map.play("rise")
    run.step(150)
    assert (rider.y, run.map.route((0, 0, -9), (0, 0, 0)) is None) == (pytest.approx(4.1, abs=0.02), False)
    run.map.play("open", speed=-2)
    run.step(45)
    assert run.map.route((0, 0, -9), (0, 0, 0)) is None
    with pytest.raises(EngineError, match="did you mean 'open'"):
        run.map.play("opne")


def test_lights_are_entities_and_the_sun_is_the_environment_s(file, load):
    file.light("lamp", (0, 2, 0), type="spot", intensity=5435, color=[1, 0.5, 0], spot={"outerConeAngle": 0.4})
    file.light("sun", (0, 9, 0), type="directional", intensity=2049)
    run, world = load()
    lamp, draw = world.find("lamp"), run.owner.draw
    run.owner.frame()
    assert (isinstance(lamp, Light), lamp.cone, *lamp.color) == pytest.approx((True, 0.8, 1, 0.735, 0, 1), abs=1e-3)
    share = (2 / lamp.radius) ** 2  # Cycles shows a white floor 2 m under 100 W as 0.62, and under a sun of 3 as 0.955
    assert lamp.intensity * (1 - share) ** 2 / (1 + 4 * share) == pytest.approx(0.62, rel=0.15)
    assert (*draw.environment.sun_direction, *draw.environment.sun_color) == pytest.approx(
        (0, 1, 0, *[0.98] * 3), abs=1e-3
    )
    run.map.clear()
    assert draw.environment.sun_color is None


@pytest.mark.slow
def test_a_spot_light_shines_where_it_points(file, load):
    file.light("lamp", (0, 3, 0), type="spot", intensity=20000, spot={"outerConeAngle": 0.3})
    file.light("sun", (0, 9, 0), type="directional", intensity=0)
    run, _ = load(driver="auto", size=(48, 48))
    run.owner.camera.fixed((0, 8, -0.01), (0, 0, 0))
    run.step()
    picture = run.frame()[..., 0].astype(int)
    assert picture[24, 24] > picture[24, 4] + 40


@pytest.mark.parametrize(("kind", "intensity", "white"), [("directional", 683, 0.318), ("point", 5435 / 2, 0.31)])
def test_a_coloured_light_gives_as_much_of_each_colour_as_in_blender(file, load, kind, intensity, white):
    file.light("lamp", (0, 2, 0), type=kind, intensity=intensity, color=[1, 0.5, 0.1])
    file.light("sun", (0, 9, 0), type="directional", intensity=0)
    run, world = load(driver="auto", size=(16, 16))
    world.find("floor").material = Material(lighting="lambert")
    run.owner.draw.environment = Environment(ambient_intensity=0, fog=False, tone_mapping=False)
    run.owner.camera.fixed((0, 1, -0.01), (0, 0, 0))
    run.step()
    light = decode_srgb(run.frame()[8, 8, :3] / 255)
    assert light[0] == pytest.approx(white, rel=0.5)  # the falloff of a lamp is only that close
    assert light / light[0] == pytest.approx([1, 0.5, 0.1], abs=0.03)


@pytest.mark.parametrize(
    ("given", "shadow"), [(False, False), (0, False), (0.0, False), (" False", False), (1, True), ("Only", "only")]
)
def test_a_property_switches_the_shadow_of_a_mesh_or_a_lamp(file, load, given, shadow):
    file.box("torch", extras={"shadow": given, "body": "none"})
    file.light("lamp", (0, 2, 0), type="point", intensity=5435)
    file.json["nodes"][-1]["extras"] = {"shadow": given}
    run, world = load()
    run.owner.frame()
    assert (world.find("torch").shadow, world.find("floor").shadow) == (shadow, True)
    assert [light.shadow for light in run.owner.draw.lights] == [bool(shadow)]


def test_a_property_shortens_a_lamp_as_its_range_does(file, load):
    file.light("ranged", (0, 2, 0), type="point", intensity=5435, range=4)
    file.light("lamp", (0, 2, 0), type="point", intensity=5435)
    file.json["nodes"][-1]["extras"] = extras = {"radius": 4}
    file.box("ball", extras={"radius": "wide"})  # the game's own, on anything else
    run, world = load()
    assert (world.find("lamp").radius, world.find("lamp").intensity) == (4, world.find("ranged").intensity)
    extras["radius"] = 0
    file.write("bad.glb")
    with pytest.raises(ContentError, match="'lamp': radius is 0; give the metres"):
        run.map.load("maps/bad.glb")


def test_a_camera_can_be_looked_through(file, load):
    camera = file.add("cameras", type="perspective", perspective={"yfov": 0.5, "znear": 0.1})
    file.empty("eye", (0, 2, 10), camera=camera)
    run, world = load(size=(200, 100))
    view = run.owner.camera.view_through(world.find("eye"))
    run.owner.camera.look_through(world.find("eye"))
    run.step()
    assert view == run.owner.camera.view
    assert tuple(run.owner.camera.to_screen((0, 2 + 10 * math.tan(0.25), 0))) == pytest.approx((100, 0), abs=0.1)
    with pytest.raises(EngineError, match="is no camera"):
        run.owner.camera.look_through(world.find("floor"))


def test_an_export_shows_in_the_running_game_and_keeps_the_hero_and_the_handles(file, load, caplog):
    rock = file.box("rock", (5, 0.5, 0))
    run, world = load()
    hero, handle, reloads = run.character.spawn(None, (2, 0, 2)), world.find("rock"), []
    run.map.on_reload(lambda: reloads.append(1))
    assert run.map.route((0, 0, -9), (0, 0, 9)) is not None
    file.json["nodes"][rock] |= {"translation": [-7, 0.5, 0], "extras": {"body": "none", "class": "prop"}}
    file.box("wall", (0, 1.5, -4), (30, 3, 0.3))
    export_again(run, file)
    assert (tuple(hero.position), handle.x, handle.body, reloads) == (pytest.approx((2, 0, 2)), 7, None, [1])
    assert (run.map.route((0, 0, -9), (0, 0, 9)), run.map.object("rock").position.x) == (None, 7)

    file.json["nodes"][rock]["extras"] = {"body": "sttic"}
    export_again(run, file)
    assert ("did you mean 'static'" in caplog.text, hero.grounded, reloads) == (True, True, [1])
    file.json["nodes"][rock]["extras"] = {}
    export_again(run, file)
    assert (handle.body, reloads) == ("static", [1, 1])


def test_a_snapshot_restores_the_level_in_place_and_clear_leaves_it(file, load):
    file.box("crate-rigid", (0, 3, 0))
    file.box("guide-noimp")
    file.light("lamp", (0, 2, 0), type="point", intensity=5435)
    run, world = load()
    crate, saved = world.find("crate-rigid"), world.snapshot()
    run.step(60)
    world.restore(saved)
    assert (crate.y, isinstance(world.find("lamp"), Light)) == (3, True)
    world.spawn("box", name="mine")
    world.clear()
    run.step(90)
    assert (crate.y, world.find_all("mine")) == (pytest.approx(0.5, abs=0.02), [])


def test_a_level_leaves_nothing_behind(file, load):
    run, world = load()
    run.map.clear()
    assert (len(world), run.data.loaded, run.map.floor(99, 99)) == (0, [], 0)


@pytest.mark.parametrize(
    ("extras", "message"),
    [
        ({"body": "dinamic"}, "body is 'dinamic'; did you mean 'dynamic'"),
        ({"collider": 1.0}, "collider is 1.0"),
        ({"mass": "heavy"}, "mass is 'heavy'; give kilograms"),
        ({"mass": 0}, "mass is 0"),
        ({"shadow": "off"}, "shadow is 'off'; give false, true or only"),
        ({"class": 1.0}, "make the property a string"),
    ],
)
def test_a_wrong_property_is_named_and_the_old_level_stays(file, load, extras, message):
    run, _ = load()
    file.box("rock", extras=extras)
    path = file.write("bad.glb")
    with pytest.raises(ContentError, match=rf"bad\.glb: the object 'rock': .*{message}"):
        run.map.load("maps/bad.glb")
    assert run.map.name == "maps/keep.glb"
    assert message in CliRunner().invoke(check.command, [str(path)]).output


def test_check_counts_a_level_and_warns_of_likely_mistakes(file, caplog):
    file.keep()
    file.box("rail-colonyl.001", extras={"mass": 5})
    result = CliRunner().invoke(check.command, [str(file.write("keep.glb"))])
    assert "a level of 240 triangles, with 21 colliders and 1 object" in result.output
    assert all(text in result.output + caplog.text for text in ("did you mean -colonly", "nothing can move it"))


def test_the_manual_s_example_runs(file, load):
    file.keep()
    file.clip(file.box("gate", (9, 1, 9)), "translation", [0, 1], [[9, 1, 9], [9, 3, 9]], name="open")
    file.empty("overview", camera=file.add("cameras", type="perspective", perspective={"yfov": 0.5, "znear": 0.1}))
    file.light("torch", (0, 2, 0), type="point", intensity=100)
    run, _ = load()
    names = {"owner": run.owner}
    for block in python_blocks(ROOT / "docs" / "blender.md"):
        exec(block, names)
    run.step()
    assert names["hero"].z == pytest.approx(-9)
