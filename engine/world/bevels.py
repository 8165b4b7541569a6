"""The rule for a step with a bevel, which the character controller and navigation must share.

Modelled stairs often have risers a little higher than a step, under a bevel that is not too steep to stand on. Such a
step is measured to the foot of its bevel, and may be a quarter higher than a plain one.
"""

from __future__ import annotations

from engine.native import Value

LOWEST, HIGHEST = 0.02, 0.16
"""A bevel's height, in metres."""
ALLOWANCE = 0.25
"""As a share of the step height."""
SETBACK = 0.18
"""How far behind its riser a bevel may begin, as on a rounded edge: the diagonal of one of navigation's voxels."""


def is_bevel(height: Value) -> Value:
    """Of a walkable face."""
    within: Value = (height > LOWEST) & (height < HIGHEST)
    return within
