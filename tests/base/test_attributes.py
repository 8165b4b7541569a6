from dataclasses import dataclass
from math import inf, nan

import numpy as np
import pytest
from pyglm import glm

from engine.base.arguments import check_finite
from engine.base.attributes import FiniteAttributes, StrictAttributes
from engine.base.errors import FreedError
from engine.base.lifetime import mark_freed


@pytest.mark.parametrize("slots", [False, True])
@pytest.mark.parametrize("base", [StrictAttributes, FiniteAttributes])
def test_only_declared_attributes_can_be_set(base, slots):
    @dataclass(slots=slots)
    class Lamp(base):
        brightness: float

        def flash(self): ...

    lamp = Lamp(1.0)
    lamp.brightness = 2.0
    with pytest.raises(AttributeError, match=r"Lamp has no attribute 'brightnes'.*did you mean 'brightness'"):
        lamp.brightnes = 3.0
    with pytest.raises(AttributeError, match="is a method"):
        lamp.flash = True
    if base is FiniteAttributes:
        with pytest.raises(ValueError, match="brightness must be finite"):
            lamp.brightness = nan
    assert lamp.brightness == 2.0
    if not slots:
        mark_freed(lamp, "the lamp")
        with pytest.raises(FreedError):
            lamp.brightness = 1.0


@pytest.mark.parametrize("bad", [nan, inf, -inf])
@pytest.mark.parametrize(
    "make",
    [float, np.float32, glm.vec3, glm.mat4, lambda x: glm.quat(x, 0, 0, 0), lambda x: [("a", 0), (1, x)], np.array],
)
def test_nan_and_infinity_are_found_in_any_form(make, bad):
    assert check_finite("speed", good := make(1.0)) is good
    with pytest.raises(ValueError, match="speed must be finite"):
        check_finite("speed", make(bad))


@pytest.mark.parametrize("value", [None, "nan", 10**400, (10**400,), np.arange(3), np.array(["a"])])
def test_what_holds_no_float_passes(value):
    assert check_finite("value", value) is value
