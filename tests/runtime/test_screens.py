import random

import pytest

from engine import Game, OptionsScreen, PauseScreen, SaveError, SavesScreen, Scene, TitleScreen
from engine.content.search_path import Source
from engine.content.strings import read_strings
from engine.managers.option.file import check_options
from engine.platform.controls import CONTROLS, PAD_BUTTONS
from engine.runtime.screens import menu
from tests.support import headless, shown, steady, write_files


class Meadow(Scene):
    jumps = 0

    def enter(self):
        self.owner.key.bind("pause", "escape", "pad_start")
        self.owner.key.bind("jump", "space", "pad_a")
        self.owner.key.bind_vector("move", "wasd", "left_stick")
        self.owner.option.define("game.difficulty", "normal", choices=("easy", "normal"))
        self.owner.option.define("game.lives", 3, between=(1, 9))
        self.owner.option.define("game.name", "Ash")

    def step(self, dt):
        self.jumps += self.owner.key.pressed("jump")
        if self.owner.key.pressed("pause"):
            self.owner.scene.push(PauseScreen())


@pytest.fixture
def owner(tmp_path):
    files = {"text/en.toml": 'menu.resume = "Fight on"\nactions.jump = "Leap"', "text/ru.toml": 'menu.back = "Назад"'}
    assets = write_files(tmp_path, files | {"sounds/ui_move.wav": steady(0.01)})
    with headless(game=Game("Test", scenes={"meadow": Meadow}, assets=[assets])) as owner:
        owner.start()
        yield owner


def tap(owner, *controls):
    for control in controls:
        owner.key.tap(control)
        owner.step(2)


def open_controls(owner):
    """Leaves the focus on the first keyboard slot of `jump`."""
    owner.scene.push(OptionsScreen(hide=["pause"]))
    owner.step()
    tap(owner, "left", "down", "down")
    while owner.scene.current.ui.focus.text() != "Space":
        tap(owner, "left")


def test_the_pause_key_opens_and_closes_the_menu_and_leaks_nothing_into_the_game(owner):
    meadow = owner.scene.current
    owner.key.press("escape")
    owner.step(40)
    assert shown(owner) == ["Paused", "Fight on", "Options", "Quit"]
    owner.key.release("escape")
    owner.key.press("space")
    owner.step(40)
    assert (owner.scene.current, meadow.jumps) == (meadow, 0)
    tap(owner, "pad_start", "pad_start")
    assert owner.scene.current is meadow


def test_a_key_held_for_the_game_does_not_run_through_the_menu(owner):
    owner.key.press("s")
    owner.step()
    tap(owner, "escape")
    owner.step(60)
    assert owner.sound.played == []
    tap(owner, "down")
    assert [each.name for each in owner.sound.played] == ["ui_move"]


def test_quitting_asks_first(owner):
    quits = []
    owner.scene.push(PauseScreen(on_quit=lambda: quits.append(True)))
    owner.step()
    tap(owner, "up", "enter", "enter")
    assert (quits, shown(owner)[0]) == ([], "Paused")
    tap(owner, "enter", "right", "enter")
    assert quits == [True]


def test_a_pad_alone_changes_options_and_they_are_saved_on_leaving(owner):
    tap(owner, "pad_start", "dpad_down", "pad_a", "dpad_down", "left_stick_down", "dpad_left", "dpad_down")
    tap(owner, "dpad_right", "right_bumper", "right_bumper", "dpad_down", "dpad_left", "pad_b")
    assert owner.scene.names == ("meadow", "PauseScreen")
    assert check_options(owner.option.path) == {"game.difficulty": "easy", "game.lives": 4, "audio.master": 0.95}


def test_the_mouse_alone_works_the_menu(owner):
    tap(owner, "escape")
    owner.key.move_mouse(owner.scene.current.ui.widgets[0].children[2].rect.point("center"))
    tap(owner, "mouse_left")
    assert owner.scene.names[-1] == "OptionsScreen"


def test_text_is_typed_into_an_option(owner):
    owner.scene.push(OptionsScreen())
    owner.step()
    tap(owner, *["down"] * 4, "backspace", "s")
    owner.key.type_text("ö")
    tap(owner, "escape", "space")
    assert (owner.option["game.name"], owner.scene.current.jumps) == ("Asö", 1)


def test_the_language_changes_under_the_players_eyes(owner):
    owner.scene.push(OptionsScreen())
    owner.step()
    tap(owner, "down", "right")
    assert {"Русский", "Назад", "Options"} <= set(shown(owner))


def test_rebinding_reports_a_conflict_and_defaults_come_back(owner):
    open_controls(owner)
    tap(owner, "enter")
    assert any(text.startswith("Press a key or mouse button for Leap") for text in shown(owner))
    tap(owner, "pad_y", "s")
    assert owner.key.controls("jump") == ("s", "pad_a")
    assert "S is also used for Move down." in shown(owner)
    tap(owner, "right", "enter", "mouse_right", "right", "enter", "j", "right_trigger")
    assert owner.key.controls("jump") == ("s", "right_trigger", "mouse_right")
    tap(owner, "delete")
    assert owner.key.controls("jump") == ("s", "mouse_right")
    tap(owner, *["down"] * 5, "enter")
    assert owner.key.controls("jump") == ("space", "pad_a")


def test_rebinding_is_cancelled_by_escape_or_by_waiting(owner):
    open_controls(owner)
    tap(owner, "enter", "escape", "enter")
    owner.step(300)
    tap(owner, "j")
    assert (owner.key.controls("jump"), owner.scene.names[-1]) == (("space", "pad_a"), "OptionsScreen")


def test_the_player_is_told_when_options_cannot_be_saved(owner):
    owner.option.path.write_text("version = 99")
    owner.scene.push(OptionsScreen())
    owner.option["audio.music"] = 0
    owner.step(31)
    assert any("could not be saved" in text for text in shown(owner))


def test_korean_has_every_stock_string():
    english, korean = (read_strings(Source(menu.STOCK_STRINGS / f"{name}.toml")).forms for name in ("en", "ko"))
    controls = {f"controls.{name}" for name in CONTROLS}
    assert korean.keys() - controls == {key for key in english if not key.startswith("languages.")}


def test_controls_are_named_in_the_players_language(owner):
    owner.key.bind("hit", "mouse_left")
    assert (owner.key.label("hit"), owner.key.label("w")) == ("Left Click", "W")
    owner.option["language"] = "ko"
    assert (owner.key.label("hit"), owner.key.label("w")) == ("왼쪽 클릭", "W")


def test_random_input_leaves_a_valid_options_file(owner):
    chance = random.Random(1)
    controls = ["up", "down", "left", "right", "enter", "tab", "delete", "mouse_left", "wheel_down", *PAD_BUTTONS]
    for step in range(600):
        if len(owner.scene.names) == 1:
            owner.scene.push(OptionsScreen(hide=["video.size", "pause"]))
        owner.key.move_mouse((chance.uniform(200, 1100), chance.uniform(100, 700)))
        owner.key.tap(chance.choice([control for control in controls if control not in ("pad_b", "pad_start")]))
        owner.frame() if step % 50 == 0 else owner.step()
    assert owner.option.save()
    assert any(key.startswith("keys.") for key in check_options(owner.option.path))


def test_the_options_screen_outlasts_its_actions_and_the_options(owner):
    action = owner.key.bind("wave", "v")
    owner.scene.push(OptionsScreen())
    owner.step()
    action.release()
    assert "Options" in shown(owner)
    owner.free("option")
    owner.all_free()
    assert len(owner.freed) == 12


def test_a_title_button_runs_as_the_scene_beneath_and_closes_the_screen(owner):
    meadow, rang = owner.scene.current, []
    owner.scene.push(TitleScreen("Dune", {"menu.play": lambda: owner.time.after(0.2, lambda: rang.append(1))}))
    owner.step()
    tap(owner, "escape")
    assert shown(owner) == ["Dune", "Play", "Options", "Quit"]
    tap(owner, "space")
    owner.step(20)
    assert (owner.scene.current, meadow.jumps, rang) == (meadow, 0, [1])


def test_a_title_button_that_replaces_takes_the_scene_beneath_too(owner):
    first = owner.scene.current
    owner.scene.push(TitleScreen("Won", {"menu.play_again": lambda: owner.scene.replace("meadow", fade=0.2)}))
    owner.step()
    tap(owner, "enter", "enter")
    owner.step(30)
    assert owner.scene.names == ("meadow",)
    assert owner.scene.current is not first


def test_the_title_waits_under_a_screen_that_a_button_opens(owner):
    owner.scene.push(TitleScreen("Dune", {"menu.play": lambda: owner.scene.push(OptionsScreen())}, text="a\nb"))
    owner.step()
    tap(owner, "enter", "escape")
    assert shown(owner) == ["Dune", "a\nb", "Play", "Options", "Quit"]


@pytest.mark.parametrize("pauses", [False, True])
def test_the_world_goes_on_under_the_title_unless_it_pauses(owner, pauses):
    box = owner.world.spawn("box", velocity=(1, 0, 0))
    owner.scene.push(TitleScreen("Dune", {}, pauses=pauses))
    owner.step(30)
    assert (box.x < 0.1) == pauses


@pytest.mark.parametrize("buttons", [["menu.play"], {"menu.play": None}])
def test_a_title_refuses_buttons_with_no_action(buttons):
    with pytest.raises(TypeError):
        TitleScreen("Dune", buttons)


@pytest.fixture
def slots(owner):
    slots = owner.data.saves(dict)
    for gold, name in enumerate(("first", "second", "third")):
        slots.write(name, {"gold": gold})
    return slots


def test_the_saves_screen_loads_a_save_and_closes(owner, slots):
    loaded, second = [], slots.names()[1]
    owner.scene.push(SavesScreen(slots, lambda *save: loaded.append(save)))
    owner.step()
    assert f"{second}  ·  {slots.saved_at(second):%Y-%m-%d %H:%M}" in shown(owner)
    tap(owner, "down", "enter")
    assert (loaded, owner.scene.names) == ([(second, slots.read(second))], ("meadow",))


def test_the_saves_screen_deletes_only_after_a_question(owner, slots):
    names = slots.names()
    owner.scene.push(SavesScreen(slots, print))
    owner.step()
    tap(owner, "down", "right", "enter", "enter")  # the first answer is no
    assert slots.names() == names
    tap(owner, "down", "right", "enter", "right", "enter")
    assert slots.names() == names[::2]
    tap(owner, *["right", "enter", "right", "enter"] * 2)
    assert (slots.names(), shown(owner)) == ([], ["Saved games", "There are no saved games.", "Back"])


def test_a_save_that_the_game_refuses_can_only_be_deleted(owner, slots):
    def describe(name, save):
        raise SaveError(name, "names a quest that is gone")

    owner.scene.push(SavesScreen(slots, pytest.fail, describe=describe))
    owner.step()
    assert "first: this save cannot be read" in shown(owner)
    tap(owner, "enter", "right", "enter")
    assert len(slots.names()) == 2


@pytest.mark.parametrize("control", ["space", "pad_a", "mouse_left"])
def test_the_control_that_resumes_works_no_action_until_it_is_released(owner, control):
    key = owner.key
    key.rebind("jump", control)
    tap(owner, "escape")
    key.move_mouse(owner.scene.current.ui.focus.rect.point("center"))
    key.press(control)
    owner.step()
    key.press("w")
    for _ in range(5):
        owner.step()
        assert (owner.scene.names, key.down("jump"), key.down("move_up")) == (("meadow",), False, True)
    key.release(control)
    owner.step()
    key.press(control)
    owner.step()
    assert key.down("jump")
