"""A beginner's mistake fails at the beginner's own line, and says what to write. It does not wait for a later frame."""

import re

import pytest

from engine import (
    EngineError,
    Environment,
    Game,
    Label,
    Level,
    MapObject,
    Material,
    Menu,
    MobKind,
    Panel,
    Scene,
    TerrainLayer,
    cResourceMgr,
)
from engine.cli import main


class Maze(Scene):
    def enter(self):
        self.exit = (4, 4)


class OwnEnter(Menu):
    def enter(self):
        self.ui.widgets.clear()


def box(owner):
    return owner.data.model("builtin/box.glb")


MISTAKES = {
    'pass owner.data.model("a.glb")': lambda owner: owner.draw.model("a.glb"),
    'pass owner.data.image("a.png")': lambda owner: owner.draw.sprites.image("a.png", (0, 0, 9, 9)),
    'pass owner.data.image("b.png")': lambda owner: Material(textures={"Runes": "b.png"}),
    'pass owner.data.image("c.png")': lambda owner: owner.draw.particles((0, 0, 0), image="c.png"),
    "the image must be of the type Asset": lambda owner: TerrainLayer((1, 0, 0)),
    "the model must be of the type Asset": lambda owner: owner.draw.crowd(box(owner).value, (0, 0, 0)),
    "as in Material(shader=": lambda owner: owner.draw.model(box(owner), material="glow.fx"),
    "expected an asset's name": lambda owner: owner.data.model(box(owner).value),
    "as in Level.flat(20)": lambda owner: owner.map.use("maps/cave.tmx"),
    "as in Shape.point((x, z))": lambda owner: MapObject((1, 1)),
    "objects must be a list": lambda owner: Level.flat(20, "tree"),
    "classes must be a list": lambda owner: owner.map.watch((0, 0), classes="trigger"),
    "kinds must be a list": lambda owner: owner.mob.define(MobKind("wolf")),
    "children must be a list": lambda owner: Panel(Label("Shop")),
    "assets must be a list": lambda owner: Game("Maze", assets="assets"),
    "choose from column, free, row": lambda owner: Panel(layout="vertical"),
    "an argument of its own": lambda owner: owner.key.bind("jump", ["space", "w"]),
    "expected a function, not None": lambda owner: owner.time.after(1, None),
    "expected a function, not 3": lambda owner: owner.mob.on("died", 3),
    "(x, z) or (x, y, z), not 'hero'": lambda owner: owner.camera.follow("hero"),
    "map.on_ground gives one": lambda owner: owner.text.popup("+1", (1, 2)),
    "scenes must be of the type Mapping": lambda owner: Game("Maze", scenes=[Maze]),
    "'maze' must be a class": lambda owner: Game("Maze", scenes={"maze": Maze()}),
    "divide each part of (255, 0, 0) by": lambda owner: owner.draw.sprites.rect((0, 0, 9, 9), (255, 0, 0)),
    "divide each part of (0, 90, 0) by": lambda owner: owner.draw.model(box(owner), tint=(0, 90, 0)),
    "do this in `enter`": lambda owner: Maze().owner,
    "Maze sets self.exit": lambda owner: owner.start(Maze()),
    "call super().enter()": lambda owner: owner.start(OwnEnter()),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named_at_once(message):
    with cResourceMgr.instance(headless=True, driver="null") as owner:
        with pytest.raises((TypeError, ValueError, AttributeError, EngineError), match=re.escape(message)):
            MISTAKES[message](owner)
        owner.frame()


def test_a_background_that_counts_to_255_is_named_when_it_is_drawn():
    with cResourceMgr.instance(headless=True, driver="null") as owner:
        owner.draw.environment = Environment(sky=False, background=(30, 30, 40))
        with pytest.raises(ValueError, match=re.escape("(30, 30, 40) by 255")):
            owner.frame()


@pytest.mark.parametrize("has_step", [False, True])
def test_another_engine_s_name_for_a_hook_gets_a_warning_unless_the_hook_is_there(caplog, has_step):
    methods = dict.fromkeys(["update", "step"] if has_step else ["update"], lambda self, dt: None)
    with cResourceMgr.instance(headless=True, driver="null") as owner:
        owner.start(type("Race", (Scene,), methods)())
    assert caplog.messages == ([] if has_step else ["Race has update() but no step(), which is what the engine calls"])


GAME = """import engine
class Race({base}):
    def step(self, dt):
        self.owner.key.down("jmup")
GAME = engine.Game("Racer", scenes={{"race": Race}})
"""


def play_a_game(folder, base):
    (main_file := folder / "racer.py").write_text(GAME.format(base=base))
    return main(["play", str(main_file), "--headless", "--driver", "null", "--frames", "1"])


def test_a_command_gives_the_game_s_line_in_place_of_a_traceback(tmp_path, capsys):
    assert play_a_game(tmp_path, "engine.Scene") == 1
    assert capsys.readouterr().err.startswith(f"{tmp_path / 'racer.py'}:4: no action 'jmup' is bound")


def test_a_scene_that_is_no_scene_is_named(tmp_path):
    with pytest.raises(TypeError, match="the scene 'race' must be of the type Scene"):
        play_a_game(tmp_path, "object")
