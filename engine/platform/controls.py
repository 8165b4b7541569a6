"""The names of keys, buttons and sticks. They are stored in players' options, so they never change.

A key is named after what a US keyboard has in its place: "w" is the key that a French keyboard labels Z.
"""

import string
from functools import cache

_SCANCODE_COUNT = 512

# Runs of consecutive USB usage codes, which SDL calls scancodes, by the first code of each run.
_KEY_RUNS = {
    4: " ".join(string.ascii_lowercase + "1234567890"),
    40: "enter escape backspace tab space minus equals left_bracket right_bracket backslash",
    51: "semicolon apostrophe grave comma period slash caps_lock f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12",
    70: "print_screen scroll_lock pause insert home page_up delete end page_down right left down up",
    83: "num_lock num_divide num_multiply num_minus num_plus num_enter",
    89: "num_1 num_2 num_3 num_4 num_5 num_6 num_7 num_8 num_9 num_0 num_period iso_backslash menu",
    224: "left_ctrl left_shift left_alt left_super right_ctrl right_shift right_alt right_super",
}
_NAMED_KEYS = {code: name for first, run in _KEY_RUNS.items() for code, name in enumerate(run.split(), first)}

KEYS = tuple(_NAMED_KEYS.get(code, f"key_{code}") for code in range(_SCANCODE_COUNT))
SCANCODES = {name: code for code, name in enumerate(KEYS)}

# pygame counts the two directions of the wheel as buttons 4 and 5.
MOUSE_BUTTONS = {1: "mouse_left", 2: "mouse_middle", 3: "mouse_right", 6: "mouse_back", 7: "mouse_forward"}
WHEEL = ("wheel_up", "wheel_down")

# In SDL's order, and named after an Xbox pad.
PAD_BUTTONS = (
    *("pad_a", "pad_b", "pad_x", "pad_y", "pad_back", "pad_guide", "pad_start", "left_stick_click"),
    *("right_stick_click", "left_bumper", "right_bumper", "dpad_up", "dpad_down", "dpad_left", "dpad_right"),
)
STICKS = ("left_stick", "right_stick")
TRIGGERS = ("left_trigger", "right_trigger")
PAD_AXES = ("left_stick_x", "left_stick_y", "right_stick_x", "right_stick_y", *TRIGGERS)

# Each direction of a stick is a control of its own: its axis, and the sign along that axis.
STICK_DIRECTIONS = {
    f"{stick}_{direction}": (f"{stick}_{axis}", sign)
    for stick in STICKS
    for direction, axis, sign in (("up", "y", 1), ("left", "x", -1), ("down", "y", -1), ("right", "x", 1))
}

PAD_CONTROLS = frozenset((*PAD_BUTTONS, *TRIGGERS, *STICK_DIRECTIONS))
CONTROLS = frozenset((*KEYS, *MOUSE_BUTTONS.values(), *WHEEL, *PAD_CONTROLS))
NAMING_ADVICE = "name a key after what a US keyboard has in its place, such as 'semicolon' for a German Ö"

_LABELS = {
    "minus": "-",
    "equals": "=",
    "left_bracket": "[",
    "right_bracket": "]",
    "backslash": "\\",
    "semicolon": ";",
    "apostrophe": "'",
    "grave": "`",
    "comma": ",",
    "period": ".",
    "slash": "/",
    "escape": "Esc",
    "mouse_left": "Left Click",
    "mouse_middle": "Middle Click",
    "mouse_right": "Right Click",
    "left_bumper": "LB",
    "right_bumper": "RB",
    "left_trigger": "LT",
    "right_trigger": "RT",
    "left_stick_click": "L3",
    "right_stick_click": "R3",
}


@cache
def us_label(control: str) -> str:
    """What to call a control where the keyboard's layout is unknown or does not matter."""
    return _LABELS.get(control) or control.removeprefix("pad_").replace("_", " ").title().replace("Dpad", "D-pad")
