import numpy as np
import pytest

from engine.base import array_cache
from engine.base.array_cache import cached_array

CALLS = []


def scaled(arrays, factor):
    CALLS.append(factor)
    return np.stack(arrays) * factor


def shifted(arrays, amount):
    return np.stack(arrays) + amount


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path))
    CALLS.clear()


def test_equal_arguments_are_computed_once():
    grid = np.arange(12, dtype=np.int16).reshape(3, 4)
    for same in (grid, grid.copy(), np.asfortranarray(grid)):
        result = cached_array(scaled, [same], 2)
        assert (result.dtype, result.tolist(), result.flags.writeable) == (np.int16, [(grid * 2).tolist()], False)
    assert CALLS == [2]


def test_any_other_argument_function_or_source_is_computed_anew(monkeypatch):
    zeros = np.zeros((2, 3), np.int32)
    for other in (zeros, zeros + 1, zeros.reshape(3, 2), zeros.view(np.float32), zeros[:0]):
        for compute, number in ((scaled, 2), (scaled, 3), (scaled, 3.0), (shifted, 2)):
            np.testing.assert_array_equal(cached_array(compute, [other], number), compute([other], number), strict=True)
    CALLS.clear()
    monkeypatch.setattr(array_cache, "source_stamp", lambda: "edited")
    cached_array(scaled, [zeros], 2)
    assert CALLS == [2]
