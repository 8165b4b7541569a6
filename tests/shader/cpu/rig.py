"""Runs HLSL on the soft driver, at a chosen width."""

import numpy as np
import pytest

from engine import shader
from engine.testing import run_compute, run_shader
from tests.shader.judges import run

WIDTHS = (4, 8, 16)


def on_soft(bytecode, runner=run_shader, lanes=8, threads=2, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMBERFRAME_SOFT_LANES", str(lanes))
        patch.setenv("EMBERFRAME_SOFT_THREADS", str(threads))
        return run(bytecode, runner, driver="soft", **options)


def draw(text, size=(8, 4), **options):
    return on_soft(shader.compile_source(text, name="test.hlsl"), size=size, **options)


def dispatch(text, **options):
    return on_soft(shader.compile_source(text, stage="cs", name="test.hlsl"), run_compute, **options)


def at_every_width(runner, *arguments, **options):
    """The result, which must have the same bits at each width."""
    first, *others = (runner(*arguments, lanes=lanes, threads=lanes // 4, **options) for lanes in WIDTHS)
    for other in others:
        for name in first if isinstance(first, dict) else [...]:
            np.testing.assert_array_equal(other[name].view(np.uint8), first[name].view(np.uint8))
    return first


def pixels(size=(8, 4)):
    """The x and y of each pixel."""
    return np.meshgrid(*map(np.arange, size))
