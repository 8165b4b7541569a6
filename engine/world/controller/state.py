"""The record that a controller is kept in, which Python and the kernels share."""

import numpy as np

_SETTINGS = """
    radius height mass step_height max_slope gravity acceleration air_control air_jumps max_fall_speed push_force
    turn_speed is_solid least_up steepest
"""
"""`least_up` and `steepest` are the cosine and the tangent of `max_slope`."""

_MOTION = """
    x y z yaw wanted_x wanted_z wanted_yaw is_turning walk_x walk_z knock_x knock_z rise
    velocity_x velocity_y velocity_z is_grounded has_footing jumps_used downhill_x downhill_z
    carried_x carried_y carried_z drift_x drift_y drift_z
    air_time jump_wait is_jump_held can_cut_jump
"""
"""`downhill` is minus the gradient of a floor that is too steep, and otherwise zero. `carried` is how far a platform
has moved the character since the last step, and `drift` is the platform's velocity, which lasts through a jump.
`air_time` is the seconds since it walked off its footing, and `jump_wait` those for which a press is still buffered."""

_SCRATCH = """
    offset_x offset_z carry_x carry_y carry_z turn_x turn_z reach tile_x tile_z tile_size tile_version
    wall_x wall_z is_pushing is_stuck published_yaw
"""

_CONTACTS = ("floor", "wall", "ceiling")
"""Each has the row of a collider, or -1 for the ground or for none, and the serial number of that row's entity."""

STATE = np.dtype(
    [
        *((name, "f8") for name in (_SETTINGS + _MOTION + _SCRATCH).split()),
        *((name, "i8") for name in ("row", "layers", "tile_first", "tile_end")),
        *((f"{contact}_{part}", "i8") for contact in _CONTACTS for part in ("row", "serial")),
        ("floor_matrix", "f4", (3, 4)),
    ]
)

HASHED_COLUMNS = len((_SETTINGS + _MOTION).split())
"""The rest follow from these and the world."""

KNOCK_BACK_SECONDS = 0.15
"""The time constant with which a knock-back dies away. Gravity times this is the speed of a slide."""

MAX_STRIDES = 256
"""In one step. A stride is at most half a radius long, so that nothing thin is passed through."""
