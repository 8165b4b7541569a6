import math

import msgspec
import pytest

from engine import Conflict, EngineError, Scene, TitleScreen
from engine.platform import events
from tests.support import enter, headless, leave


@pytest.fixture
def owner():
    with headless() as owner:
        owner.key.bind("jump", "space", "pad_a")
        owner.key.bind_vector("move", "wasd", "left_stick")
        yield owner


def edges(owner, action="jump"):
    """Step, and return which of down, pressed and released hold."""
    owner.step()
    return {name for name in ("down", "pressed", "released") if getattr(owner.key, name)(action)}


def arrive(owner, *arrived):
    owner.key.feed(arrived)
    owner.step()


def test_a_held_key_is_pressed_once_and_released_once(owner):
    owner.key.press("space")
    assert not owner.key.down("jump")
    assert [edges(owner), edges(owner)] == [{"down", "pressed"}, {"down"}]
    owner.key.release("space")
    assert [edges(owner), edges(owner)] == [{"released"}, set()]


def test_taps_between_two_steps_are_not_lost(owner):
    owner.key.tap("jump")
    owner.key.tap("jump")
    assert edges(owner) == {"down", "pressed"}
    assert owner.key.presses("jump") == 2
    assert edges(owner) == {"released"}


def test_an_action_stays_down_until_its_last_control_is_up(owner):
    owner.key.press("space")
    owner.key.press("pad_a")
    owner.step()
    owner.key.release("space")
    assert edges(owner) == {"down"}


def test_a_held_key_repeats_after_a_pause(owner):
    owner.key.press("space")
    repeats = [step for step in range(33) if (owner.step(), owner.key.repeated("jump"))[1]]
    assert repeats == [0, 24, 28, 32]


def test_diagonal_keys_are_no_faster(owner):
    owner.key.press("w")
    owner.key.press("a")
    owner.step()
    assert tuple(owner.key.vector("move")) == pytest.approx((-math.sqrt(0.5), math.sqrt(0.5)))


def test_the_dead_zone_is_round_and_follows_the_option(owner):
    def tilt(x, y):
        arrive(owner, events.AxisMoved("left_stick_x", x, 0), events.AxisMoved("left_stick_y", y, 0))
        return tuple(owner.key.vector("move"))

    assert tilt(0.14, -0.14) == (0, 0)
    assert tilt(0.36, 0.48) == pytest.approx((0.3, 0.4))  # 0.6 is half way from 0.2 to 1
    owner.option["input.dead_zone"] = 0.7
    owner.step()
    assert tuple(owner.key.vector("move")) == (0, 0)


def test_a_scripted_stick_reads_what_was_asked(owner):
    owner.key.tilt("left_stick", (0.1, -0.05))
    owner.step()
    assert tuple(owner.key.vector("move")) == pytest.approx((0.1, -0.05))


def test_a_trembling_trigger_is_pressed_once(owner):
    owner.key.bind("fire", "right_trigger")
    presses = 0
    for value in (0.62, 0.58, 0.63, 0.55, 0.7):
        arrive(owner, events.AxisMoved("right_trigger", value, 0))
        presses += owner.key.presses("fire")
    assert presses == 1
    assert owner.key.strength("fire") == pytest.approx(0.625)


def test_the_wheel_works_an_axis_for_one_step(owner):
    owner.key.bind_axis("zoom", ("wheel_down", "wheel_up"))
    owner.key.tap("wheel_down")
    owner.step()
    assert (owner.key.axis("zoom"), owner.key.wheel) == (-1, -1)
    owner.step()
    assert (owner.key.axis("zoom"), owner.key.wheel) == (0, 0)


def test_mouse_movements_within_a_step_add_up(owner):
    owner.key.move_mouse((10, 5))
    owner.key.move_mouse((30, 2))
    owner.step()
    assert (tuple(owner.key.mouse_position), tuple(owner.key.mouse_delta)) == ((30, 2), (30, 2))


def test_losing_the_focus_releases_everything(owner):
    owner.key.press("space")
    owner.key.tilt("left_stick", (1, 0))
    owner.step()
    owner.key.feed([events.FocusChanged(False)])
    assert edges(owner) == {"released"}
    assert (tuple(owner.key.vector("move")), owner.key.focused) == ((0, 0), False)


def test_unplugging_a_pad_releases_only_what_it_held(owner):
    arrive(owner, events.PadConnected(3, "Red"), events.PadConnected(5, "Blue"), events.PadDisconnected(9))
    arrive(owner, *(events.ButtonChanged("pad_a", True, pad) for pad in (3, 5)), events.AxisMoved("left_stick_x", 1, 3))
    arrive(owner, events.PadDisconnected(3))
    assert (owner.key.pads, owner.key.down("jump"), owner.key.vector("move").x) == (("Blue",), True, 0)
    arrive(owner, events.PadDisconnected(5))
    assert (owner.key.pads, owner.key.released("jump"), owner.key.last_device) == ((), True, "keyboard")


def test_a_menu_takes_the_input_and_gives_it_back_without_a_press(owner):
    key = owner.key
    key.bind("confirm", "space", context="menu")
    key.bind("screenshot", "f12", context="always")
    menu = key.push_context("menu")
    for control in ("space", "w", "f12"):
        key.press(control)
    owner.step()
    assert [action for action in key.actions if key.down(action)] == ["confirm", "screenshot"]
    menu.release()
    assert edges(owner) == {"down"}
    assert key.released("confirm")


def test_a_context_that_does_not_block_takes_only_its_own_controls(owner):
    owner.key.bind("next_line", "space", context="talk")
    owner.key.push_context("talk", blocks=False)
    owner.key.press("space")
    owner.key.press("w")
    owner.step()
    assert [action for action in owner.key.actions if owner.key.down(action)] == ["move_up", "next_line"]


def test_what_a_scene_binds_leaves_with_it(owner):
    key = owner.key
    enter(owner, lambda: (key.bind("jump", "j"), key.bind("fish", "f"), key.capture_mouse()))
    assert (key.controls("jump"), key.mouse_captured) == (("j",), True)
    leave(owner)
    assert (key.controls("jump"), key.mouse_captured) == (("space", "pad_a"), False)
    with pytest.raises(EngineError, match="no action 'fish'"):
        key.down("fish")


def test_a_menu_frees_the_mouse_for_as_long_as_it_is_open(owner):
    owner.key.capture_mouse()
    menu = owner.key.push_context("menu")
    assert not owner.key.mouse_captured
    menu.release()
    assert owner.key.mouse_captured


def test_a_capture_that_a_title_s_button_asks_for_outlasts_the_title(owner):
    owner.start(Scene())
    owner.scene.push(TitleScreen("Game", {"menu.play": owner.key.capture_mouse}))
    owner.step(2)
    assert not owner.key.mouse_captured
    owner.key.tap("enter")
    owner.step(2)
    assert (len(owner.scene.names), owner.key.mouse_captured) == (1, True)


def test_releasing_one_capture_leaves_another(owner):
    first, second = owner.key.capture_mouse(), owner.key.capture_mouse()
    first.release()
    assert owner.key.mouse_captured
    second.release()
    assert not owner.key.mouse_captured


def test_rebinding_reports_conflicts_and_is_kept():
    with headless() as owner:
        owner.key.bind("jump", "space")
        owner.key.bind("use", "e")
        owner.key.bind("close", "e", context="menu")
        assert owner.key.rebind("jump", "e", "semicolon") == [Conflict("e", "use")]
    with headless() as owner:
        owner.key.bind("jump", "space")
        owner.key.tap("semicolon")
        assert "pressed" in edges(owner)
        owner.key.reset_bindings()
        assert owner.key.controls("jump") == ("space",)


def test_a_misspelt_key_in_the_options_warns_and_takes_the_default(user_dir, caplog):
    (user_dir / "options.toml").write_text('[keys]\njump = ["spcae"]\nuse = "F"\n')
    with headless() as owner:
        owner.key.bind("jump", "j")
        owner.key.bind("use", "e")
        assert (owner.key.controls("jump"), owner.key.controls("use")) == (("j",), ("f",))
    assert "did you mean 'space'?" in caplog.text


def test_a_label_follows_the_device_that_was_used_last(owner):
    assert owner.key.label("jump") == "Space"
    owner.key.tap("dpad_up")
    owner.step()
    assert (owner.key.label("jump"), owner.key.control_label("dpad_up")) == ("A", "D-pad Up")


def test_while_typing_keys_make_text_and_work_no_actions(owner):
    key = owner.key
    enter(owner, lambda: key.set_text_entry((0, 0, 100, 20)))
    arrive(owner, events.ButtonChanged("w", True), events.TextTyped("w"), events.TextComposed("하"))
    assert (key.typed, key.composition, key.down("move_up")) == ("w", "하", False)
    arrive(owner, events.ButtonChanged("enter", True), events.TextTyped("한"))
    assert (key.typed, key.composition, key.ui_input().accept) == ("한", "", False)
    leave(owner)
    arrive(owner, events.ButtonChanged("s", True), events.TextTyped("s"))
    assert (key.typed, key.down("move_down")) == ("", True)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda key: key.down("jmup"), "did you mean 'jump'"),
        (lambda key: key.bind("run", "left_shfit"), "did you mean 'left_shift'"),
        (lambda key: key.bind_vector("aim", "arrow"), "did you mean 'arrows'"),
        (lambda key: key.bind_axis("steer", "a", "d"), "give 2 controls"),
        (lambda key: key.press("jmup"), "did you mean 'jump'"),
    ],
)
def test_mistakes_say_what_to_do(owner, mistake, message):
    with pytest.raises(EngineError, match=message):
        mistake(owner.key)


def test_stored_events_lead_to_the_same_state():
    script = [events.ButtonChanged("w", True), events.AxisMoved("left_stick_x", 0.7, 0), events.WheelTurned(1.0)]
    script += [events.MouseMoved((3.0, 4.0), (1.0, 1.0)), events.PadConnected(0, "Pad"), events.TextTyped("é")]

    def state_after(arrived):
        with headless() as owner:
            arrive(owner, *arrived)
            return owner.state_hash()

    stored = msgspec.json.decode(msgspec.json.encode(script), type=list[events.Event])
    assert state_after(stored) == state_after(script) != state_after(script[1:])


def test_clearing_forgets_bindings_and_held_keys(owner):
    binding = owner.key.bind("duck", "c")
    owner.key.press("space")
    owner.step()
    owner.key.clear()
    binding.release()
    assert owner.key.actions == ()
    owner.key.bind("jump", "space")
    assert edges(owner) == set()


def test_a_release_between_two_steps_is_not_lost():
    with headless() as owner:
        owner.key.bind("charge", "space")
        owner.key.press("charge")
        owner.step(5)
        owner.key.release("charge")
        owner.key.press("charge")
        edges = []
        for _ in range(2):
            owner.step()
            edges.append((owner.key.released("charge"), owner.key.pressed("charge"), owner.key.down("charge")))
        assert edges == [(True, True, True), (False, False, True)]


def test_asking_about_a_control_says_to_bind_it(owner):
    with pytest.raises(EngineError, match=r'is a control; .* bind\("use", "mouse_left"\)'):
        owner.key.pressed("mouse_left")


@pytest.mark.parametrize("button", ["mouse_left", "mouse_right"])
def test_a_click_lands_where_it_was_made_though_the_mouse_moves_on_within_the_step(owner, button):
    owner.key.move_mouse((10, 20))
    owner.key.tap(button)
    owner.key.move_mouse((300, 200))
    owner.step()
    assert tuple(owner.key.mouse_position) == (10, 20)
    owner.step()
    assert tuple(owner.key.mouse_position) == (300, 200)
