"""The builder against NumPy, through code that really runs."""

import ctypes
import operator
from typing import NamedTuple

import numpy as np
import pytest

from engine import native as n
from engine.base.errors import FreedError
from engine.native import BOOL, F32, I8, I32, I64, PTR, U8, U32, Pointer, Record, Type, Variable

FLOATS = np.float32([1.5, -2.5, 0.0, -0.0, np.nan, np.inf, 1e-40, 7.25])
OTHER_FLOATS = np.float32([0.1, -2.5, 3, 0, 1, -np.inf, 3, np.nan])
INTS = np.int32([7, -7, 0, 2**31 - 1, -(2**31), 5, 100, -1])
OTHER_INTS = np.int32([3, 3, -5, 1, 2, 5, 31, 9])


def run(write, *arrays, thorough=False):
    """Call `write` with a pointer to each array, and run what it wrote."""

    def module_of(module):
        with n.export(module, "test", *[PTR] * len(arrays)) as addresses:
            write(*map(seen_as, addresses, arrays))

    def seen_as(address, array):
        return Record(address, array.dtype) if array.dtype.names else Pointer(address, Type.of(array.dtype))

    code = n.load(module_of, thorough=thorough)
    code.function("test", *[ctypes.c_void_p] * len(arrays))(*[array.ctypes.data for array in arrays])
    code.release()


def lanewise(formula, *inputs, like):
    result = np.zeros_like(like)

    def write(out, *pointers):
        value = formula(*[it.view(it.element[len(array)])[0] for it, array in zip(pointers, inputs, strict=True)])
        out.view(out.element[len(result)])[0] = value

    run(write, result, *inputs)
    return result


def assert_like_numpy(ours, numpys, *inputs):
    with np.errstate(all="ignore"):
        expected = numpys(*inputs)
    np.testing.assert_array_equal(lanewise(ours, *inputs, like=expected), expected)


COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul, operator.truediv, *COMPARISONS])
def test_float_operators(op):
    assert_like_numpy(op, op, FLOATS, OTHER_FLOATS)


@pytest.mark.parametrize("dtype", [np.int32, np.uint32])
@pytest.mark.parametrize("op", [operator.add, operator.mul, operator.and_, operator.or_, operator.xor, *COMPARISONS])
def test_integer_operators(op, dtype):
    assert_like_numpy(op, op, INTS.view(dtype), OTHER_INTS.view(dtype))


@pytest.mark.parametrize(
    ("ours", "numpys", "inputs"),
    [
        (lambda a: 0.1 - a * np.float32(3), None, [FLOATS]),
        (lambda a: -abs(a), None, [FLOATS]),
        (lambda a: ~-abs(a), None, [INTS]),
        (operator.floordiv, lambda a, b: np.trunc(a / b).astype(np.int32), [INTS, OTHER_INTS]),
        (operator.mod, np.fmod, [INTS, OTHER_INTS]),
        (operator.rshift, lambda a, b: a >> (b & 31), [INTS, OTHER_INTS]),
        (lambda a: a >> 33, lambda a: a >> 1, [INTS.view(np.uint32)]),
        (lambda a: 1 << a, lambda a: 1 << (a & 31), [INTS]),
        (n.sqrt, np.sqrt, [FLOATS]),
        (n.floor, np.floor, [FLOATS]),
        (n.ceil, np.ceil, [FLOATS]),
        (n.trunc, np.trunc, [FLOATS]),
        (n.rint, np.rint, [FLOATS]),
        (lambda a: n.clamp(a, -1, 2), lambda a: np.clip(np.nan_to_num(a, nan=-1), -1, 2), [FLOATS]),
        (lambda a: n.clamp(a, -9, 9).to(I32), lambda a: np.int32([1, -2, 0, 0, -9, 9, 0, 7]), [FLOATS]),
        (lambda a: a.to(F32), np.float32, [INTS.view(np.uint32)]),
        (lambda a: a.to(I64), np.int64, [INTS]),
        (lambda a: a.to(I8), lambda a: a.astype(np.int8), [INTS]),
        (lambda a: a.to(n.F64), np.float64, [FLOATS]),
        (lambda a: a.to(BOOL).to(F32), lambda a: np.float32(a != 0), [INTS]),
        (lambda a: a.view(U8), lambda a: a.view(np.uint8), [FLOATS]),
        (n.count_bits, lambda a: np.int32([3, 30, 0, 31, 1, 2, 3, 32]), [INTS]),
        (n.leading_zeros, lambda a: np.int32([29, 0, 32, 1, 0, 29, 25, 0]), [INTS]),
        (n.trailing_zeros, lambda a: np.int32([0, 0, 32, 0, 31, 0, 2, 0]), [INTS]),
        (lambda a: n.shuffle(a, [3, 0]), lambda a: a[[3, 0]], [INTS]),
        (n.join, lambda a, b: np.concatenate([a, b]), [INTS, OTHER_INTS]),
        (lambda a: a + a.lane(1) * n.lane_numbers(8), lambda a: a + a[1] * np.int32(range(8)), [INTS]),
        (lambda a: n.vector(I32, [a.lane(0), 4]), lambda a: np.int32([7, 4]), [INTS]),
        (lambda a: n.vector(BOOL, [n.any_lane(a > 9), n.all_lanes(a > 9)]), lambda a: np.array([True, False]), [INTS]),
        (lambda a: n.vector(I32, [n.least(a), n.least(abs(a | 1))]), lambda a: np.int32([a.min(), 1]), [INTS]),
        (lambda a: n.lane_bits(a < 0), lambda a: np.uint32([0b10010010]), [INTS]),
        (lambda a: n.table(np.int32([5, 6, 7, 8]))[a & 3], lambda a: 5 + (a & 3), [INTS]),
    ],
)
def test_formulas(ours, numpys, inputs):
    assert_like_numpy(ours, numpys or ours, *inputs)


def test_a_product_is_rounded_before_it_is_added():
    a = np.float32([1 + 2**-12] * 8)
    assert_like_numpy(lambda a: a * a - 1, lambda a: a * a - 1, a)


@pytest.mark.parametrize("thorough", [False, True])
def test_branches_and_loops(thorough):
    def write(out):
        for i in n.each(1, 20, 2):
            n.continue_if(i == 3)
            n.break_if(i > 9)
            with n.when(i % 3 == 0):
                out[0] += i
            with n.otherwise():
                with n.when(i == 5):
                    out[1] += 100
                out[1] += i
        halvings, left = Variable(I32(0)), Variable(I32(40))
        with n.repeat():
            n.break_if(left.value == 0)
            left.value >>= 1
            halvings.value += 1
        out[2] = halvings.value
        n.leave()
        out[2] = -1

    result = np.zeros(3, np.int32)
    run(write, result, thorough=thorough)
    assert result.tolist() == [9, 113, 6]


def test_masked_lanes_touch_no_memory():
    def write(numbers):
        lanes = n.lane_numbers(4)
        far = numbers + n.select(lanes < 2, lanes, 1 << 30)
        far.store(far.load(lanes < 2) + 10, lanes < 2)
        row = (numbers + 2).view(I32[4])
        row.store(row.load(lanes != 0) * 2 + 1, lanes < 2)

    numbers = np.int32([1, 2, 3, 4, 5, 6])
    run(write, numbers)
    assert numbers.tolist() == [11, 12, 1, 9, 5, 6]


def test_atomics_and_blocks_of_memory():
    def write(numbers):
        kept = n.local_array(U32, 3)
        kept[0] = numbers.update_atomically("max", 2**31)
        kept[1] = (numbers + 1).swap_if(2, 20)
        kept[2] = (numbers + 1).swap_if(2, 30)
        (numbers + 2).copy_from(kept, 3)
        (numbers + 5).clear(1)

    numbers = np.uint32([1, 2, 3, 4, 5, 6, 7])
    run(write, numbers)
    assert numbers.tolist() == [2**31, 20, 1, 2, 20, 0, 7]


def test_records_follow_their_dtype():
    inner = np.dtype([("on", np.bool_), ("gain", np.float32)])
    records = np.zeros(2, [("tag", np.uint8), ("row", np.int32, 3), ("parts", inner, 2), ("far", np.uint64)])
    elsewhere = np.float32([2.5])
    records[1] = (7, [1, 2, 3], [(False, 0), (True, 4)], elsewhere.ctypes.data)

    def write(first):
        second = first[1]
        first.tag = second.tag + second.row[2].to(U8)
        first.parts[1].on = second.parts[1].on
        first.parts[0].gain = second.parts[1].gain * Pointer(second.far, F32)[0]

    run(write, records)
    assert records["tag"][0] == 10
    assert records["parts"][0].tolist() == [(False, 10), (True, 0)]


class Pair(NamedTuple):
    low: n.Value
    high: n.Value


def test_a_subroutine_is_written_once_for_each_kind_of_call():
    written = []

    @n.subroutine
    def widen(pair, by):
        written.append(by)
        return Pair(pair.low - by, pair.high + by)

    @n.subroutine
    def keep(out, pair):
        out[0], out[1] = pair

    def write(out):
        keep(out, widen(widen(widen(Pair(out[0], out[1]), 1), 1), 10))

    numbers = np.int32([0, 5])
    run(write, numbers)
    assert (numbers.tolist(), written) == ([-12, 17], [1, 10])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: F32(1) + I32(1), "I32 is not F32"),
        (lambda: I32(1) / 2, "I32 has no /"),
        (lambda: I32(1) * 0.5, "does not fit"),
        (lambda: U8(256), "does not fit"),
        (lambda: F32[4](1) + F32[8](1), r"F32\[4\] is not F32\[8\]"),
        (lambda: bool(I32(1) < 2), "use `when`"),
        (lambda: n.select(BOOL(True), 1, 2), "no type"),
        (lambda: n.otherwise().__enter__(), "right after"),
    ],
)
def test_mistakes_are_caught_while_writing(mistake, message):
    with n.export(n.Module(), "test"), pytest.raises((TypeError, RuntimeError), match=message):
        mistake()


def test_released_code_gives_no_function():
    def write(module):
        with n.export(module, "twice", I32, returns=I32) as (number,):
            n.leave(number * 2)

    code = n.load(write)
    assert code.function("twice", ctypes.c_int32, returns=ctypes.c_int32)(21) == 42
    code.release()
    with pytest.raises(FreedError):
        code.address("twice")


def test_code_that_calls_the_c_library_can_be_loaded():
    numbers = np.ones(5000, np.int32)
    run(lambda out: (out + 1).clear(out[0] + 4000), numbers)
    assert numbers.sum() == 999


def test_labels_make_control_flow_that_does_not_nest():
    def write(numbers):
        for at in n.each(4):
            double, negate, end = n.Label(), n.Label(), n.Label()
            n.jump_by(numbers[at], {3: double, -4: negate}, end)
            double.start()
            numbers[at] *= 2
            negate.jump_if(at == 0, likely=True)
            end.jump()
            negate.start()
            numbers[at] = -numbers[at]
            end.jump()
            end.start()

    run(write, numbers := np.int32([3, 3, -4, 5]))
    assert numbers.tolist() == [-6, 6, 4, 5]


def test_code_can_call_an_address_and_load_what_is_shared():
    seen = []
    callback = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_float)(lambda *arguments: seen.append(arguments))

    def write(words):
        (words + 1).prefetch()
        n.call_at(words[0], (words + 1).load_shared(), F32(0.5))

    run(write, np.int64([ctypes.cast(callback, ctypes.c_void_p).value, -7]))
    assert seen == [(-7, 0.5)]
