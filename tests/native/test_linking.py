"""Object files are linked with each other and with the process."""

import ctypes

import pytest

from engine.base.errors import FreedError
from engine.native import MachineCode, machine

CALLEE = """
@primes = private constant [4 x i64] [i64 2, i64 3, i64 5, i64 7], align 64
define i64 @prime(i64 %n) nounwind {
  %place = getelementptr i64, ptr @primes, i64 %n
  %prime = load i64, ptr %place
  ret i64 %prime
}
define i64 @table() nounwind {
  ret i64 ptrtoint (ptr @primes to i64)
}
"""
CALLER = """
declare i64 @prime(i64) nounwind
declare i64 @strlen(ptr) nounwind
define i64 @main(ptr %text) nounwind {
  %length = call i64 @strlen(ptr %text)
  %prime = call i64 @prime(i64 %length)
  %sum = add i64 %prime, 100
  ret i64 %sum
}
"""


@pytest.fixture
def code():
    return MachineCode(*(machine.compile_text(text, thorough=False) for text in (CALLER, CALLEE)))


def test_code_reaches_constants_other_objects_and_the_c_library(code):
    main = code.function("main", ctypes.c_char_p, returns=ctypes.c_int64)
    assert [main(text) for text in (b"", b"a", b"abc")] == [102, 103, 107]
    assert code.function("table", returns=ctypes.c_int64)() % 64 == 0


def test_only_exported_names_are_found_and_only_until_release(code):
    with pytest.raises(KeyError):
        code.address("primes")
    code.release()
    code.release()
    with pytest.raises(FreedError, match="main"):
        code.address("main")
