"""What the player can do, and the controls that do it until the player chooses others."""

from engine import Owner

_STICK_TURN = 2.6 / 60  # radians a step
_MOUSE_TURN = 3.6  # radians for a drag of the picture's height


def bind_controls(owner: Owner) -> None:
    key = owner.key
    key.bind_vector("move", "wasd", "left_stick")
    key.bind("attack", "mouse_left", "j", "pad_x")
    key.bind("roll", "space", "k", "pad_a")
    key.bind("spin", "q", "left_bumper")
    key.bind("bolt", "r", "right_bumper")
    key.bind("potion", "f", "dpad_up")
    key.bind("swap", "tab", "pad_y")
    key.bind("interact", "e", "pad_b")
    key.bind_vector("look", "arrows", "right_stick")
    key.bind("drag", "mouse_right")
    key.bind_axis("zoom", ("wheel_down", "wheel_up"))
    key.bind("bag", "i", "pad_back")
    key.bind("pause", "escape", "pad_start")


def steer_camera(owner: Owner) -> None:
    key, camera = owner.key, owner.camera
    look = key.vector("look")
    camera.turn(look.x * _STICK_TURN, -look.y * _STICK_TURN / 2)
    if key.down("drag"):
        camera.turn(*(key.mouse_delta * _MOUSE_TURN / camera.size[1]))
    camera.zoom(1 - 0.1 * key.axis("zoom"))
