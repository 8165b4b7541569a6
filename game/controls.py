"""What the player can do, and the controls that do it until the player chooses others."""

from pyglm import glm

from engine import Owner

_STICK_TURN = 2.6 / 60  # radians a step
_MOUSE_TURN = 3.6  # radians for a drag of the picture's height
_AIM_HEIGHT = 0.6  # a player points at a foe's body, and not at its feet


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
    key.bind("map", "m", "dpad_down")
    key.bind("pause", "escape", "pad_start")


def steer_camera(owner: Owner) -> None:
    key, camera = owner.key, owner.camera
    look = key.vector("look")
    camera.turn(look.x * _STICK_TURN, -look.y * _STICK_TURN / 2)
    if key.down("drag"):
        camera.turn(*(key.mouse_delta * _MOUSE_TURN / camera.size[1]))
    camera.zoom(1 - 0.1 * key.axis("zoom"))


def is_click(owner: Owner) -> bool:
    """Whether this step's press was a mouse button's. A mouse that has never moved points at nothing."""
    return (owner.key.last_pressed or "").startswith("mouse_") and any(owner.key.mouse_position)


def towards_cursor(owner: Owner, feet: glm.vec3) -> glm.vec2:
    """The direction along the ground from someone to what the cursor is over."""
    origin, ray = owner.camera.ray(owner.key.mouse_position)
    drop = origin.y - feet.y - _AIM_HEIGHT
    offset = (origin + ray * (drop / -ray.y) - feet).xz if drop * ray.y < 0 else ray.xz
    return offset / max(glm.length(offset), 1e-6)
