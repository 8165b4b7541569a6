import ctypes
import sys

import numpy as np
import pytest

from engine.base.errors import EngineError
from engine.native import I64, Bundle, Variable, each, kernel, kernels, lane_numbers, when


@kernel
def clip_column(points, column, most, counts):
    clipped = Variable(I64(0))
    for row in each(points.shape[0]):
        with when(points[row, column] > most.to(points.element)):
            points[row, column] = most.to(points.element)
            clipped.value += counts.to(I64)
    return clipped.value


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
def test_a_kernel_takes_views_of_any_type(dtype):
    points = np.arange(12, dtype=dtype).reshape(6, 2)
    assert clip_column(points[::-2], 1, 5.0, True) == 2
    assert points[:, 1].tolist() == [1, 3, 5, 5, 9, 5]
    assert clip_column(points, np.int32(0), np.float32(7), False) == 0
    assert points[:, 0].tolist() == [0, 2, 4, 6, 7, 7]


@pytest.mark.parametrize("column", [2, -1])
def test_an_index_out_of_range_raises(column):
    with pytest.raises(IndexError, match="clip_column"):
        clip_column(np.zeros((3, 2)), column, 1.0, True)


def test_a_list_is_refused():
    with pytest.raises(TypeError, match="not list"):
        clip_column([[1, 2]], 0, 1.0, True)


def test_a_row_is_one_vector_if_its_elements_are_neighbours():
    @kernel
    def double(table, index):
        table.row(index, 3).store(table.row(index, 3).load() * 2)

    table = np.ones((2, 4), np.float32)
    double(table, 1)
    assert table.tolist() == [[1, 1, 1, 1], [2, 2, 2, 1]]
    for wrong, index in ((table, 2), (table[:, :2], 0), (table[:, ::-1], 0)):
        with pytest.raises(IndexError):
            double(wrong, index)


class Line(Bundle):
    def at(self, x):
        return self.slope * x + self.offsets[0]


class Plot(Bundle):
    pass


@kernel
def plot(given):
    for x in each(given.ys.shape[0]):
        with when(given.wanted):
            given.ys[x] = given.line.at(x.to(given.ys.element))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_bundle_brings_its_arrays_numbers_and_methods(dtype):
    ys = np.zeros(3, dtype)
    given = Plot.pack(wanted=True, line=Line.pack(slope=dtype(2), offsets=np.ones(1, dtype)), ys=ys)
    plot(given)
    assert ys.tolist() == [1, 3, 5]


@kernel
def reverse_four(rows, last):
    rows.row(1, 4).store(rows[0, last - lane_numbers(4, I64)])


def test_lanes_gather_with_a_check():
    rows = np.arange(8, dtype=np.float32).reshape(2, 4)
    reverse_four(rows, 3)
    assert rows[1].tolist() == [3, 2, 1, 0]
    with pytest.raises(IndexError):
        reverse_four(rows, 2)


def test_another_array_layout_is_refused_before_any_kernel_runs(monkeypatch):
    shifted = [("padding", np.uint64), *((name, kernels.ARRAY_OBJECT[name]) for name in kernels.ARRAY_OBJECT.names)]
    monkeypatch.setattr(kernels, "ARRAY_OBJECT", np.dtype(shifted, align=True))
    kernels._check_array_layout.cache_clear()
    with pytest.raises(EngineError, match="lays out its arrays"):
        kernel(lambda values: values[0])(np.zeros(1, np.int64))


@kernel
def store(out, value, *_):
    out[(0,) * len(out.shape)] = value.to(out.element)
    return I64(len(out.shape))


def test_a_call_with_other_types_than_the_last_runs_its_own_version():
    cases = [
        (np.zeros(1, np.float64), 0.1),
        (np.zeros(1, np.float64), -3),
        (np.zeros(1, np.float64), np.float32(0.1)),
        (np.zeros(1, np.float32), np.float32(0.1)),
        (np.zeros((1, 1), np.float32), np.float32(0.1)),
        (np.zeros((1, 1), np.float32), np.int8(-2), 0),
        (np.zeros((1, 1), np.float32), np.int8(-2)),
        (np.zeros(1, np.uint64), np.uint64(2**64 - 1)),
        (np.zeros(1, np.uint64), True),
        (np.zeros(1, np.uint64), np.True_),
    ]
    for out, value, *rest in [*cases, *reversed(cases)]:
        out[...] = 0
        assert store(out, value, *rest) == out.ndim
        assert out.item() == value
    with pytest.raises(TypeError, match="not list"):
        store([0], True)


def test_a_call_keeps_no_reference_to_its_arguments():
    class Pair(Bundle):
        values: object

    values = np.array([7], np.int64)
    pair, first = Pair.pack(values=values), kernel(lambda pair, values: pair.values[0] + values[0])
    first(pair, values)
    before = sys.getrefcount(pair), sys.getrefcount(values)
    assert [first(pair, values) for _ in range(5)] == [14] * 5
    assert (sys.getrefcount(pair), sys.getrefcount(values)) == before


@pytest.mark.parametrize("dtype", [np.dtype(np.float32).newbyteorder(), np.dtype([("x", np.float32)])])
def test_an_array_that_would_be_misread_is_refused_even_after_a_good_one(dtype):
    store(np.zeros(1, np.float32), 1.0)
    with pytest.raises(TypeError, match="arrays of numbers in this machine's byte order"):
        store(np.zeros(1, dtype), 1.0)


def test_a_function_s_definition_outlasts_its_kernel():
    """Python reads the flags in it while it destroys the function."""
    call = store.compile((np.zeros(1), 1.0)).call
    definition = ctypes.c_void_p.from_address(id(call) + object.__basicsize__).value
    before = ctypes.string_at(definition, 32)
    others = [(ctypes.c_char * 32)(*b"x" * 32) for _ in range(5000)]  # they take any memory of that size that is free
    assert ctypes.string_at(definition, 32) == before != others[0].raw
