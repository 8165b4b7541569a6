"""The inspector, worked through events as a mouse would, and its edits in recordings."""

import json
import os
import sys

import numpy as np
import pytest
from PIL import ImageGrab
from pyglm import glm
from slimgui import imgui

from engine import Game, Material, MobKind, Scene
from engine.platform.events import ButtonChanged, Edited, MouseMoved
from engine.runtime import object_tree
from engine.runtime.dev.inspector import frame_capture, gizmos
from tests.outside import virtual_display, xdotool
from tests.processes import python, running, wait_for

FILL = """
float Red < string UIName = "Redness"; float UIMin = 0; float UIMax = 1; > = 0.1;
float3 Tint < string UIWidget = "Color"; > = float3(0, 0, 0);
float4 VS(uint id : SV_VertexID) : SV_Position { return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0, 1); }
float4 PS() : SV_Target { return float4(Tint + float3(Red, 0, 0), 1); }
technique Fill { pass { VertexShader = compile vs_5_0 VS(); PixelShader = compile ps_5_0 PS(); } }
"""


class Yard(Scene):
    def enter(self):
        owner, self.speed, self.clicks, self._secret = self.owner, 1.0, 0, 0
        owner.key.bind("fire", "mouse_left", "w")
        self.crate = owner.world.spawn("box", (0, 0.6, 0), name="crate", body="dynamic")
        owner.world.spawn("sphere", (0, 1, 0), parent=self.crate, scale=0.3)
        owner.world.spawn("box", (-3, 1, 0), body="trigger")
        owner.world.light((0, 3, 0))
        self.robot = owner.character.spawn("builtin/robot.glb", (-2, 2))
        self.robot.play("run")
        owner.mob.define([MobKind("wolf")])
        owner.mob.spawn("wolf", (-4, 4))
        owner.camera.fixed((2, 2, -6), (2, 1, 0))

    def step(self, dt):
        self.clicks += self.owner.key.presses("fire")
        self.robot.move((0, self.speed / 10))


YARD = Game("Yard", scenes={"yard": Yard})


def send(run, *events):
    """As from a window: each event passes the filters, and a frame follows."""
    for event in events:
        run.owner.loop.deliver([event] if all(keep(event) for keep in run.owner.loop.event_filters) else [])
        run.owner.frame()


def tap(run, control):
    send(run, ButtonChanged(control, True), ButtonChanged(control, False))


@pytest.fixture
def widgets(monkeypatch):
    """The rectangle that each widget was last drawn in, by its label."""
    rects = {}

    def watch(function):
        def watched(label, *arguments, **keywords):
            result = function(label, *arguments, **keywords)
            rects[label.partition("###")[0].split("  ")[0]] = (*imgui.get_item_rect_min(), *imgui.get_item_rect_max())
            return result

        return watched

    for name in ("begin_tab_item", "tree_node", "button", "checkbox", "drag_float", "slider_float"):
        monkeypatch.setattr(imgui, name, watch(getattr(imgui, name)))
    return rects


def click(run, widgets, *labels, drag=0):
    for label in labels:
        left, top, _, bottom = widgets[label]
        place = (left + 8, (top + bottom) / 2)
        send(run, MouseMoved(place, (0, 0)), ButtonChanged("mouse_left", True))
        send(run, *[MouseMoved((place[0] + drag * share, place[1]), (0, 0)) for share in (0.5, 1) if drag])
        send(run, ButtonChanged("mouse_left", False), MouseMoved(place, (0, 0)))


def opened(play, scene=None, **settings):
    run = play(scene, **{"game": YARD, "dev": True, "size": (800, 600)} | settings)
    tap(run, "f1")
    return run, run.owner.dev_tools.inspector


def test_a_dragged_value_changes_the_game_and_replays(play, replay, widgets, tmp_path):
    run, _ = opened(play, record=tmp_path / "r")
    click(run, widgets, "Game", "scenes", "0")
    click(run, widgets, "speed", drag=100)
    run.step(10)
    speed, state = run.current.speed, run.owner.state_hash()
    assert (speed > 1.5, run.current.clicks) == (True, 0)
    again = replay(tmp_path / "r", game=YARD)
    assert (again.current.speed, again.owner.state_hash()) == (speed, state)


def test_the_game_has_the_mouse_and_the_keys_only_when_the_inspector_does_not(play, widgets):
    run, _ = opened(play)
    send(run, MouseMoved((100, 100), (0, 0)), ButtonChanged("mouse_left", True), MouseMoved((700, 100), (0, 0)))
    send(run, ButtonChanged("mouse_left", False))
    assert (run.current.clicks, run.key.down("fire")) == (1, False)
    click(run, widgets, "View", "Free camera")
    before, camera = run.owner.draw.view.position, run.camera.position
    tap(run, "w")
    assert (run.current.clicks, run.camera.position) == (1, camera)
    assert run.owner.draw.view.position.z > before.z
    tap(run, "f1")
    tap(run, "w")
    assert (run.current.clicks, run.owner.draw.view.position) == (2, camera)


def test_picking_selects_what_is_seen(play, widgets):
    run, inspector = opened(play)
    for thing in (run.current.crate, run.current.robot):
        click(run, widgets, "Pick in the picture")
        send(run, *[MouseMoved(tuple(run.camera.to_screen(thing.position + glm.vec3(0, 0.3, 0))), (0, 0))] * 2)
        tap(run, "mouse_left")
        assert object_tree.find(run.owner, inspector.selection) == thing
    assert run.current.clicks == 0


def test_looking_at_everything_changes_nothing(play):
    def visit(node, depth):
        for key in list(object_tree.keys(node))[:60] if depth else ():
            visit(object_tree.read(node, key), depth - 1)

    quiet = play(game=YARD, steps=40, size=(800, 600)).owner.state_hash()
    run, inspector = opened(play)
    inspector.gizmos.update(gizmos.GIZMOS)
    while run.time.steps < 40:
        run.owner.frame()
        if run.time.steps % 10 == 5:
            visit(object_tree.roots(run.owner), 5)
            inspector.pick((250, 330))
    assert run.owner.state_hash() == quiet
    world = run.owner.world
    assert [name for name, gizmo in gizmos.GIZMOS.items() if not list(gizmo.lines(run.owner, world))] == []


@pytest.mark.parametrize(
    "path", [("scenes", 0, "_secret"), ("scenes", 0, "crate"), ("scenes", 0, "owner", "time", "scale"), ("x",), ()]
)
def test_a_recorded_edit_reaches_only_what_the_inspector_shows(play, caplog, path):
    run = play(game=YARD, steps=1, dev=True)
    before = dict(vars(run.current))
    run.owner.loop.deliver([Edited(path, 5)])
    assert (vars(run.current), run.time.scale, "cannot be edited" in caplog.text) == (before, 1, True)


def test_edits_keep_the_types_of_what_they_replace(play):
    run = play(game=YARD, steps=1, dev=True)
    crate, wolf = run.current.crate, run.mob.get(run.mob.living()[0])
    edits = {
        ("entities", crate.hierarchy_row, "scale"): [2.0, 3.0, 4.0],
        ("mobs", wolf.id, "health"): 7.0,
        ("options", "audio.music"): 0.25,
        ("environment", "fog_start"): 3.0,
        ("managers", "time", "scale"): 0.5,
    }
    run.owner.loop.deliver([Edited(*edit) for edit in edits.items()])
    found = list(crate.scale), wolf["health"], run.option["audio.music"], run.owner.draw.environment.fog_start
    assert [*found, run.time.scale] == list(edits.values())


class Filled(Scene):
    material = Material(shader="fill.fx", constants={"Red": 0.0})

    def draw(self, draw, alpha):
        draw.post(self.material)


def test_a_shader_s_annotations_give_a_slider_that_wins_over_the_material(play, widgets, tmp_path, driver):
    (tmp_path / "fill.fx").write_text(FILL)
    run, _ = opened(play, Filled(), assets=tmp_path, driver=driver, size=(500, 200))
    click(run, widgets, "Shaders")
    assert run.frame()[100, 10, 0] == 0
    click(run, widgets, "Redness", drag=300)
    picture = run.frame()
    assert picture[100, 10, :3].tolist() == [255, 0, 0]
    assert (picture[:60, 200:, :3] > 200).all(axis=2).sum() > 100  # the inspector's white text


def test_the_profile_names_managers_passes_and_the_game_s_functions(play, widgets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("engine.runtime.dev.inspector.profiler.FRAMES", 4)
    run, inspector = opened(play, driver="auto", size=(500, 200))
    click(run, widgets, "Profiler", "Profile 4 frames")
    wait_for(lambda: run.owner.frame() or not inspector.profiler.frames_left, pause=0)
    click(run, widgets, "Write a trace")
    spans = [each for each in json.loads((tmp_path / "trace-1.json").read_text())["traceEvents"] if each["ph"] == "X"]
    named = [(each["cat"], each["name"]) for each in spans]
    for wanted in (("game", "Yard.step"), ("manager", "MobMgr.fixed_update"), ("pass", "sprites"), ("gpu", "sprites")):
        assert named.count(wanted) == 4
    assert (sys.getprofile(), min(each["dur"] for each in spans) >= 0) == (None, True)


@pytest.mark.slow
def test_a_capture_has_each_pass_and_explains_a_pixel(play):
    run = play(game=YARD, driver="auto", size=(160, 90), steps=5, quality="high")
    picture = run.frame()
    passes = frame_capture.capture_frame(run.owner)
    assert sum(len(each.draws) for each in passes) > 3
    last = [target.picture for each in passes for target in each.targets][-1]
    assert np.array_equal(last[..., :3], picture[..., :3])
    story = frame_capture.explain_pixel(run.owner, tuple(map(int, run.camera.to_screen(run.current.crate.position))))
    assert "primitive" in story
    assert ".hlsli:" in story


def test_the_inspector_is_not_imported_until_it_is_opened():
    script = (
        "import sys, engine\n"
        "with engine.cResourceMgr.instance(headless=True, driver='null', dev=True) as owner:\n"
        "    owner.run(engine.Scene(), frames=2)\n"
        "print('slimgui' in sys.modules)"
    )
    assert python("-c", script).strip() == "False"


@pytest.mark.slow
def test_dragging_a_slider_in_a_real_window_changes_the_picture(tmp_path, opengl):
    (tmp_path / "a.hlsl").write_text(FILL.partition("float4 VS")[0] + "float4 main() : SV_Target { return Red; }")
    command = [
        sys.executable,
        "-c",
        "import engine.cli as c; c.main()",
        "shader",
        "watch",
        "a.hlsl",
        "--size",
        "800x600",
    ]
    with virtual_display("800x600") as display, running(command, cwd=tmp_path, env=os.environ | {"DISPLAY": display}):

        def grey(place):
            return ImageGrab.grab(xdisplay=display).getpixel(place)[0]

        def drag():
            xdotool("mousemove", 450, 85, "sleep", 0.2, "mousedown", 1, "sleep", 0.2, display=display)
            xdotool("mousemove", 700, 85, "sleep", 0.2, "mouseup", 1, display=display)

        wait_for(lambda: grey((200, 550)) in (25, 26))
        xdotool("mousemove", 200, 550, "key", "F1", display=display)
        wait_for(lambda: grey((600, 550)) < 24)
        wait_for(lambda: drag() or grey((200, 550)) == 255)
