"""The text box, worked through the key manager as a player would."""

import pytest

from engine import Menu, TextBox
from engine.platform import events
from tests.support import headless


@pytest.fixture
def owner():
    with headless() as owner:
        yield owner


@pytest.fixture
def box(owner):
    box = TextBox("", width=600, max_length=24)
    owner.start(type("Form", (Menu,), {"build": lambda self: [box]})())
    owner.step(2)
    return box


def hit(owner, *chords):
    for chord in chords:
        *modifiers, control = chord.split("+")
        for act, names in (owner.key.press, modifiers), (owner.key.tap, [control]), (owner.key.release, modifiers):
            for name in names:
                act(f"left_{name}" if name in modifiers else name)
        owner.step()


def test_selecting_cutting_and_pasting(owner, box):
    box.value = "one two three"
    hit(owner, "ctrl+left", "left", "ctrl+shift+left")
    assert box.selection == (4, 7)
    hit(owner, "ctrl+x", "home", "ctrl+v")
    assert box.value == "twoone  three"
    hit(owner, "shift+end", "super+c", "ctrl+a")
    owner.key.type_text("x")
    hit(owner, "ctrl+v", "ctrl+backspace")
    assert box.value == "xone  "


def test_what_is_pasted_is_one_line_and_is_cut_between_graphemes(owner, box):
    owner.key.feed([events.ClipboardRead("first\r\nsecond\0 line of 👩‍👩‍👧\n")])
    hit(owner, "ctrl+alt+v")
    assert box.value == ""
    hit(owner, "ctrl+v")
    assert box.value == "first second line of "


def test_a_shortcut_goes_by_the_layout_s_letter(owner, box):
    box.value = "azerty"
    owner.key.feed([events.ButtonChanged("left_ctrl", True), events.ButtonChanged("q", True, letter="a")])
    owner.step()
    assert box.selection == (0, 6)


@pytest.mark.parametrize(("grapheme", "left"), [("e\u0301", ""), ("👩‍👩‍👧", ""), ("🇰🇷", ""), ("क्षि", "क्ष"), ("น้", "น")])
def test_the_caret_passes_a_grapheme_whole(owner, box, grapheme, left):
    owner.key.type_text(f"{grapheme}z")
    hit(owner, "left", "left")
    assert box.selection == (0, 0)
    hit(owner, "right", "backspace")
    assert box.value == f"{left}z"


@pytest.mark.parametrize(("text", "stops"), [("אבג", [3, 2, 1, 0]), ("a אב c", [0, 1, 3, 2, 4, 5, 6])])
def test_the_right_arrow_moves_right_in_either_direction(owner, box, text, stops):
    box.value = text
    hit(owner, *["left"] * 8)
    assert [box.selection[0], *(hit(owner, "right") or box.selection[0] for _ in stops[1:])] == stops


def test_the_mouse_places_the_caret_and_selects(owner, box):
    def point_at(index):
        owner.key.move_mouse((box.inner().x + owner.draw.sprites.measure(box.value[:index], size=22)[0], 360))

    box.value = "Will my wagon"
    point_at(2)
    owner.key.press("mouse_left")
    owner.step()
    point_at(7)
    owner.step()
    owner.key.release("mouse_left")
    assert box.selection == (2, 7)
    point_at(10)
    hit(owner, "shift+end", "mouse_left")
    assert box.selection == (10, 10)
    hit(owner, "mouse_left")
    assert box.selection == (8, 13)
