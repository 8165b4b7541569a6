"""Random input: what a toddler, a loose cable and a window manager could do between them."""

import random
from collections.abc import Iterator

from engine.platform import controls, events

_MENU_KEYS = ("up", "down", "left", "right", "enter", "escape", "tab", "space", "backspace", "delete", "home", "end")
_GAME_KEYS = (*"wasdqerfim123", "left_shift", "left_ctrl")
_USUAL = (*_MENU_KEYS, *_GAME_KEYS, *controls.MOUSE_BUTTONS.values(), *controls.PAD_BUTTONS)
_WAYS_OUT = ("enter", "space", "escape", "mouse_left", "mouse_back", "pad_a", "pad_b", "pad_start")
_TEXTS = ("a", "Zz", " ", "{", "%s", "é", "한글", "😀", "\u202e", "e\u0301", "x" * 300)
_SIZES = ((0, 0), (1, 1), (3, 200), (400, 2), (160, 90), (320, 180), (320, 180), (333, 251))
_PADS = (0, 1)


def random_events(chance: random.Random) -> Iterator[list[events.Event]]:
    """Yield each step's events for ever.

    It plays in bursts, each with a few controls of its own. With all at hand, Escape would close each menu at once.
    """
    held: dict[str, None] = {}
    while True:
        buttons = [*chance.sample(_USUAL, chance.randint(1, 12)), chance.choice(controls.KEYS[1:])]
        if chance.random() < 0.5:
            buttons = [button for button in buttons if button not in _WAYS_OUT] or ["down"]
        haste, mouse, sticks = chance.choice((0.05, 0.2, 0.6)), chance.random() < 0.5, chance.random() < 0.5
        for _ in range(chance.randint(20, 240)):
            arrived: list[events.Event] = []
            while chance.random() < haste:
                arrived.append(_toggle(chance.choice([*buttons, *held]), held))
            if mouse and chance.random() < haste:
                arrived.append(_mouse(chance))
            if sticks and chance.random() < haste:
                arrived.append(_stick(chance))
            if chance.random() < 0.01:
                arrived.append(_mishap(chance))
            yield arrived


def _toggle(button: str, held: dict[str, None]) -> events.Event:
    if is_pressed := button not in held:
        held[button] = None
    else:
        del held[button]
    return events.ButtonChanged(button, is_pressed, _PADS[0] if button in controls.PAD_BUTTONS else events.NO_PAD)


def _mouse(chance: random.Random) -> events.Event:
    if chance.random() < 0.2:
        return events.WheelTurned(chance.choice((-30, -1, -0.1, 0.1, 1, 30)))
    reach = chance.choice((3, 30, 3000))
    position = chance.uniform(-20, 340), chance.uniform(-20, 200)
    return events.MouseMoved(position, (chance.uniform(-reach, reach), chance.uniform(-reach, reach)))


def _stick(chance: random.Random) -> events.Event:
    axis, value = chance.choice(controls.PAD_AXES), chance.choice((0.0, 0.0, -1.0, 1.0, chance.uniform(-1, 1)))
    return events.AxisMoved(axis, abs(value) if axis in controls.TRIGGERS else value, chance.choice(_PADS))


def _mishap(chance: random.Random) -> events.Event:
    mishaps: list[events.Event] = [
        events.Resized(chance.choice(_SIZES)),
        events.FocusChanged(chance.random() < 0.7),
        events.PadConnected(chance.choice(_PADS), "Pad"),
        events.PadDisconnected(chance.choice(_PADS)),
        events.TextTyped(chance.choice(_TEXTS)),
        events.TextComposed(chance.choice(("", *_TEXTS))),
    ]
    return chance.choice(mishaps)
