"""Several players, rumble, the wheel, and sharing controls with a UI."""

import pytest

from engine import Button, EngineError, FreedError, Game, Label, ListBox, OptionsScreen, Scene, Slider, TextBox, Ui
from engine.platform import events
from tests.support import enter, headless, leave


@pytest.fixture
def owner():
    with headless() as owner:
        owner.key.bind("jump", "space", "pad_a")
        owner.key.bind_vector("move", "wasd", "left_stick")
        owner.start(Scene())
        yield owner


class Race(Scene):
    def enter(self):
        self.owner.key.bind_vector("move", "wasd", "left_stick")
        self.runners = {self.owner.key.player(n): self.owner.character.spawn(None, (0, 3 * n)) for n in (1, 2)}

    def step(self, dt):
        for player, runner in self.runners.items():
            runner.move(player.vector("move") * 3)


def test_two_pads_drive_two_characters_and_the_run_replays(tmp_path):
    game, path = Game("Race", scenes={"race": Race}), tmp_path / "race.rec"
    with headless(game=game, record=path) as owner:
        owner.start()
        first, second = owner.key.plug_pad(), owner.key.plug_pad()
        first.tilt("left_stick", (1, 0))
        second.tilt("left_stick", (-1, 0))
        owner.step(30)
        second.unplug()
        owner.step(30)
        owner.key.plug_pad().tilt("left_stick", (-0.5, 0))
        owner.step(30)
        places, state = [each.position.x for each in owner.character], owner.state_hash()
    assert places == pytest.approx([4.5, -2.25], abs=0.3)
    with headless(game=game, replay=path) as owner:
        owner.run()
        assert (owner.time.steps, owner.state_hash()) == (90, state)


def test_with_one_player_the_stick_tilted_furthest_counts(owner):
    owner.key.plug_pad().tilt("left_stick", (0.8, 0))
    owner.key.plug_pad().tilt("left_stick", (-0.6, 0.1))
    owner.step()
    assert tuple(owner.key.vector("move")) == pytest.approx((0.8, 0))


def test_a_pad_comes_back_to_its_player(owner):
    red, blue = owner.key.plug_pad("Red"), owner.key.plug_pad("Blue")
    blue.tilt("left_stick", (0, 1))
    owner.step()
    one, two, three = map(owner.key.player, (1, 2, 3))
    owner.step()
    assert ([each.pad for each in owner.key.players], two.vector("move").y) == (["Red", "Blue", None], 1)
    red.unplug()
    blue.unplug()
    owner.key.plug_pad("Blue").tap("pad_a")
    owner.step()
    assert (one.pad, two.pad, three.pad, two.vector("move").y) == (None, "Blue", None, 0)
    assert [each.pressed("jump") for each in (one, two, owner.key)] == [False, True, True]


def test_players_join_in_a_lobby_and_outlast_it(owner):
    joined, pads = [], [owner.key.plug_pad(name) for name in "ABC"]
    enter(owner, lambda: owner.key.on_join(joined.append, limit=3))
    for press in pads[1].tap, pads[1].tap, lambda _: owner.key.tap("enter"), pads[0].tap, pads[2].tap:
        press("pad_a")
        owner.step()
    assert [(each.number, each.pad, each.keyboard) for each in joined] == [
        (1, "B", False),
        (2, None, True),
        (3, "A", False),
    ]
    joined[0].leave()
    pads[2].tap("pad_a")
    owner.step()
    assert (joined[3].number, joined[3].pad, joined[3].pressed("jump")) == (1, "C", False)
    leave(owner)
    assert len(owner.key.players) == 3
    with pytest.raises(FreedError, match="player 1"):
        joined[0].down("jump")


def test_players_share_a_keyboard_by_their_own_bindings_which_are_kept(owner):
    one, two = owner.key.player(1), owner.key.player(2)
    two.bind_vector("move", "arrows", "left_stick")
    for name in "d", "up", "space":
        owner.key.press(name)
    owner.step()
    assert [(*each.vector("move"), each.down("jump")) for each in (one, two)] == [(1, 0, True), (0, 1, False)]
    owner.key.rebind("jump", "j", "pad_b")
    assert (one.controls("jump"), two.controls("jump")) == (("j", "pad_b"), ("pad_b",))
    two.rebind("jump", "right_shift")
    owner.scene.push(OptionsScreen())
    owner.step()
    for _ in range(3):
        owner.key.tap("right_bumper")
        owner.step()
    assert not two.down("move_up")
    texts = [row.text for row in owner.scene.current._pages[3].children if isinstance(row, Label)]
    assert [text() for text in texts] == ["Player 2"]
    owner.all_free()
    with headless() as owner:
        owner.key.bind("jump", "space")
        assert owner.key.player(2).controls("jump") == ("right_shift",)


def test_a_player_can_be_scripted_and_keeps_its_own_prompts(owner):
    owner.key.plug_pad(), owner.key.plug_pad()
    one, two = owner.key.player(1), owner.key.player(2)
    two.tap("jump")
    owner.key.tap("w")
    owner.step()
    assert (one.pressed("jump"), two.pressed("jump")) == (False, True)
    assert (one.label("jump"), two.label("jump")) == ("Space", "A")
    assert (one.icon("jump").styles[0].cap, two.icon("jump").styles[0].cap) == ("key", "button")


def test_rumble_lasts_its_seconds(owner):
    owner.key.rumble(0.5, 0.1, high=1)
    owner.step(5)
    assert owner.key.rumbling == (0.5, 1)
    owner.step()
    assert owner.key.rumbling == (0, 0)
    with pytest.raises(EngineError, match="cannot rumble"):
        owner.key.rumble(float("nan"))
    with pytest.raises(EngineError, match="numbered from 1"):
        owner.key.player(0)


@pytest.mark.parametrize(
    ("parts", "ups", "downs"), [([0.125] * 8, 1, 0), ([0.1] * 30, 3, 0), ([3], 3, 0), ([0.6, -0.6, -0.6, 0.6], 0, 1)]
)
def test_the_wheel_counts_notches(owner, parts, ups, downs):
    owner.key.bind_axis("zoom", ("wheel_down", "wheel_up"))
    presses = []
    for part in parts:
        owner.key.feed([events.WheelTurned(part)])
        owner.step()
        presses.append((owner.key.presses("zoom_plus"), owner.key.presses("zoom_minus")))
    assert [sum(each) for each in zip(*presses, strict=True)] == [ups, downs]


class Hud(Scene):
    def __init__(self, widget, *actions):
        self._ui, self._actions, self.heard = Ui([widget]), actions, []

    def step(self, dt):
        key = self.owner.key
        self._ui.update(key.ui_input(), self.owner.camera.size)
        key.set_text_entry(self._ui.text_area)
        self.heard += [action for action in self._actions if key.down(action)]


def play(owner, hud, *controls):
    owner.start(hud)
    owner.key.move_mouse((640, 360))
    owner.step(2)
    for control in controls:
        owner.key.press(control)
        owner.step(2)
        owner.key.release(control)
        owner.step()
    return set(hud.heard)


def test_a_slider_stays_while_the_hero_walks(owner):
    slider = Slider("Zoom", 0.5, step=0.1)
    assert play(owner, Hud(slider, "move_right"), "d", "left") == {"move_right"}
    assert slider.value == pytest.approx(0.4)
    play(owner, Hud(slider), "d")  # a scene that asks about no action leaves the keys to its widgets
    assert slider.value == pytest.approx(0.5)


def test_what_a_widget_takes_works_no_action(owner):
    for action, control in ("fire", "mouse_left"), ("zoom", "wheel_down"), ("use", "enter"), ("pause", "escape"):
        owner.key.bind(action, control)
    calls = []
    assert play(owner, Hud(Button("Buy", lambda: calls.append("buy")), "fire"), "mouse_left") == set()
    assert play(owner, Hud(Button("Far", print, anchor="top"), "fire"), "mouse_left") == {"fire"}
    assert play(owner, Hud(ListBox(list("abcdef"), rows=2), "zoom"), "wheel_down") == set()
    assert play(owner, Hud(TextBox("hi", calls.append), "use", "jump", "pause"), "enter", "space", "escape") == {
        "pause"
    }
    assert calls == ["buy", "hi"]
