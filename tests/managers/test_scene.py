import pytest

from engine import ContentError, EngineError, Environment, FreedError, Game, MobKind, Scene
from engine.d3d import Texture2DDesc


class Logged(Scene):
    def __init__(self, name, log, overlay=False, pauses=True):
        self._name, self._log, self.overlay, self.pauses = name, log, overlay, pauses

    def enter(self):
        self._log.append(f"enter {self._name}")

    def step(self, dt):
        self._log.append(f"step {self._name}")

    def draw(self, draw, alpha):
        self._log.append(f"draw {self._name}")

    def exit(self):
        self._log.append(f"exit {self._name}")


@pytest.mark.parametrize(
    ("overlay", "pauses", "expected"),
    [
        (False, True, ["step top", "draw top"]),
        (True, True, ["step top", "draw base", "draw top"]),
        (True, False, ["step base", "step top", "draw base", "draw top"]),
    ],
)
def test_what_runs_and_shows_beneath_a_scene(play, overlay, pauses, expected):
    log = []
    run = play(Logged("base", log))
    run.scene.push(Logged("top", log, overlay, pauses))
    run.owner.frame()
    assert log == ["enter base", "enter top", *expected]


def test_changes_wait_for_the_end_of_the_step_and_keep_their_order(play):
    log = []

    class Restless(Logged):
        def step(self, dt):
            self.owner.scene.replace(Logged("b", log))
            self.owner.scene.push(Logged("c", log))
            super().step(dt)

    run = play(Restless("a", log), steps=1)
    assert log == ["enter a", "step a", "exit a", "enter b", "enter c"]
    run.owner.all_free()
    assert log[5:] == ["exit c", "exit b"]


def test_a_fade_goes_to_black_swaps_there_and_comes_back(play):
    class White(Scene):
        def draw(self, draw, alpha):
            draw.sprites.rect((0, 0, *draw.size), (1, 1, 1))

    run = play(White(), driver="auto", size=(16, 16))
    first = run.current
    run.scene.replace(White(), fade=1.0)
    levels = []
    for _ in range(5):
        levels.append(int(run.frame()[8, 8, 0]))
        assert (run.current is first) == (run.steps < 30)
        run.step(15 if run.steps != 15 else 16)
    assert levels == pytest.approx([255, 128, 0, 128, 255], abs=10)


def test_a_scene_is_not_stepped_while_it_fades_out(play):
    log = []
    run = play(Logged("a", log))
    run.scene.replace(Logged("b", log), fade=0.5)
    run.until(lambda: "enter b" in log)
    assert log == ["enter a", "exit a", "enter b"]


def test_a_scene_enters_once_its_background_loads_are_done(play):
    progress = []

    class Heavy(Scene):
        def load(self):
            self.hero = self.owner.data.model("models/hero.glb", background=True)

        def enter(self):
            self.was_ready = self.hero.ready

    class Waiting(Scene):
        def step(self, dt):
            self.owner.scene.replace(Heavy())

    run = play(Waiting())
    run.time.every(0, lambda: progress.append(run.scene.progress))
    run.scene.replace(Heavy())
    run.step(2)
    assert progress == [0.0, None]
    assert run.current.was_ready


@pytest.mark.parametrize("background", [False, True])
def test_a_scene_whose_load_fails_never_enters_and_the_old_one_goes_on(play, background):
    log = []

    class Broken(Logged):
        def load(self):
            self.owner.data.model("models/none.glb", background=background)

    run = play(Logged("old", log))
    run.scene.replace(Broken("broken", log), fade=0.1)
    with pytest.raises(ContentError, match="no such asset"):
        run.step(20)
    log.clear()
    run.step(20)
    assert (set(log), run.scene.changing, run.scene._fade_level) == ({"step old"}, False, 0)
    assert "models/none.glb" not in run.data.loaded


def test_what_a_scene_acquired_leaves_with_it(play):
    class Greedy(Scene):
        def enter(self):
            owner = self.owner
            self.model = owner.data.model("models/imp.glb")
            self.own(owner.device.create_texture2d(Texture2DDesc(1, 1, label="scratch")))
            owner.character.spawn(None)
            owner.mob.define([MobKind("blob")])
            owner.mob.spawn("blob", (0, 0))
            owner.key.bind("shout", "x")

        def draw(self, draw, alpha):
            draw.environment = Environment(time_of_day=1)

    run = play(Greedy())
    model = run.current.model
    run.owner.frame()
    run.scene.replace(Scene())
    run.step()
    assert (run.data.loaded, len(run.character), len(run.mob.columns)) == ([], 0, 0)
    assert "shout" not in run.key.actions
    assert "scratch" not in run.device.live_objects()
    assert run.owner.draw.environment == Environment()
    with pytest.raises(FreedError, match=r"imp\.glb"):
        _ = model.value


def test_a_scene_that_fails_to_enter_leaves_nothing_behind(play):
    class Broken(Scene):
        def enter(self):
            self.owner.data.model("models/imp.glb")
            raise KeyError("oops")

    run = play(Scene())
    run.scene.push(Broken(), fade=0.1)
    with pytest.raises(KeyError, match="oops"):
        run.step(10)
    run.step()
    assert (run.scene.names, run.data.loaded, run.scene.changing) == (("Scene",), [], False)


@pytest.mark.parametrize("leave", ["pop", "quit"])
def test_the_game_ends_with_its_last_scene(play, leave):
    class Brief(Scene):
        def step(self, dt):
            if self.owner.time.steps == 3:
                getattr(self.owner.scene, leave)()

    run = play(Brief())
    run.owner.run(frames=50)
    assert run.time.steps == 3


def test_public_attributes_are_state_and_private_ones_are_not(play):
    run = play(Scene())
    start = run.owner.state_hash()
    run.current._cache = 1
    assert run.owner.state_hash() == start
    run.current.gold = 1
    one = run.owner.state_hash()
    run.current.gold = 2
    assert len({start, one, run.owner.state_hash()}) == 3


def test_mistakes_are_named(play):
    run = play(Scene())
    with pytest.raises(EngineError, match="no scene 'feild'; did you mean 'field'"):
        run.scene.push("feild")
    with pytest.raises(TypeError, match="expected a Scene"):
        run.scene.push(Scene)
    run.scene.push(run.current)
    with pytest.raises(EngineError, match="on the stack already"):
        run.step()


def test_a_scene_named_is_made_with_the_arguments(play):
    log = []
    run = play(Scene(), game=Game("Cave", scenes={"cave": Logged}))
    run.scene.replace("cave", "deep", log)
    run.step()
    assert (run.scene.names, log) == (("cave",), ["enter deep", "step deep"])
    with pytest.raises(TypeError, match="fade=seconds"):
        run.scene.push(Scene(), 0.5)


def staged(name, **members):
    return type(name, (Scene,), members)()


def test_a_scene_that_is_leaving_cannot_ask_again(play):
    run = play(Scene())
    scenes = run.scene

    def enter(self):
        run.time.every(0.1, lambda: scenes.pop(fade=1))
        run.time.after(0.2, lambda: scenes.push(staged("Menu")))
        run.time.after(0.3, lambda: scenes.replace(staged("Other")))

    scenes.push(staged("Cave", enter=enter))
    run.step(200)
    assert scenes.names == ("Scene",)


@pytest.mark.parametrize(
    ("ask", "names"),
    [
        (lambda scenes: scenes.pop(fade=1), ("Scene",)),
        (lambda scenes: scenes.push(staged("Map"), fade=1), ("Scene", "Cave", "Map")),
        (lambda scenes: scenes.replace(staged("End"), fade=1), ("Scene", "End")),
    ],
)
def test_a_timer_outside_any_scene_asks_once_for_each_fade(play, ask, names):
    run = play(Scene())
    run.scene.push(staged("Cave"))
    run.step()
    run.time.every(0.1, lambda: ask(run.scene))
    run.step(38)
    assert run.scene.names == names


def test_one_callback_may_ask_for_several_changes(play):
    run = play(staged("Title"))
    scenes = run.scene
    scenes.push(staged("Field"))
    scenes.push(staged("Menu"))
    scenes.push(staged("Sure", step=lambda *_: (scenes.pop(fade=0.1), scenes.pop(), scenes.replace(staged("Cave")))))
    run.step(30)
    assert scenes.names == ("Title", "Cave")


def test_a_scene_may_ask_as_it_enters_and_as_it_exits(play):
    run = play(Scene())
    scenes = run.scene
    scenes.push(staged("Talk", enter=lambda _: scenes.pop(), exit=lambda _: scenes.push(staged("Shop"))))
    run.step()
    assert scenes.names == ("Scene", "Shop")


def test_replace_takes_the_calling_scene_and_the_overlays_above_it(play):
    log = []

    class Field(Logged):
        def enter(self):
            self.owner.scene.push(Logged("hud", log, overlay=True, pauses=False))
            self.owner.time.after(0.1, lambda: self.owner.scene.replace(staged("GameOver"), fade=0.2))

    run = play(Scene())
    run.scene.push(Field("field", log))
    run.step(30)
    assert run.scene.names == ("Scene", "GameOver")
    assert [line for line in log if "exit" in line] == ["exit hud", "exit field"]


def test_run_plays_again_after_quit(play):
    run = play(Scene())
    once = {"step": lambda *_: run.scene.quit()}
    for steps, scene in enumerate([staged("First", **once), staged("Second", **once), None], 1):
        run.owner.run(scene, frames=9)
        assert run.time.steps == steps


def test_a_change_of_pauses_applies_at_once(play):
    log = []
    run = play(Logged("base", log))
    run.scene.push(top := Logged("top", [], overlay=True))
    run.step()
    top.pauses = False
    run.step()
    assert log == ["enter base", "step base"]


def test_a_hidden_scene_shows_no_popups(play):
    run = play(staged("Farm", enter=lambda self: self.owner.text.popup("moo", (0, 0, 0))))
    run.scene.push(Scene())
    run.step(100)
    assert run.text.popups == []
    run.scene.pop()
    run.step()
    assert run.text.popups == ["moo"]
