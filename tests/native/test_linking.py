"""Object files are linked alike by our own linker and by LLVM's, which the other systems use."""

import ctypes

import pytest

from engine.base.errors import FreedError
from engine.native import MachineCode, machine
from tests.processes import python

HAS_OWN_LINKER = machine._OWN_LINKER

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


@pytest.fixture(params=sorted({HAS_OWN_LINKER, False}), ids=lambda own: "own" if own else "llvm")
def code(request, monkeypatch):
    monkeypatch.setattr(machine, "_OWN_LINKER", request.param)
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


_A_KERNEL = """
import sys
import numpy as np
from engine.native import kernel
print(kernel(lambda numbers: numbers[1] * 2)(np.arange(3)), "llvmlite.binding" in sys.modules)
"""


def test_a_cached_kernel_runs_without_llvm(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path))
    assert python("-c", _A_KERNEL).split() == ["2", "True"]
    assert python("-c", _A_KERNEL).split() == ["2", str(not HAS_OWN_LINKER)]


def test_what_is_known_of_one_processor_is_not_used_for_another(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path))
    monkeypatch.setattr(machine, "_OWN_LINKER", True)

    def host(identity, processor):
        monkeypatch.setattr(machine, "_processor_identity", lambda: identity)
        monkeypatch.setattr(machine, "_detect_host", lambda: machine.Host("", "", processor, ""))
        return machine.host.__wrapped__().processor

    assert [host("a", "old"), host("a", "unasked"), host("b", "new")] == ["old", "old", "new"]
    assert [host(None, "one"), host(None, "other")] == ["one", "other"]
    monkeypatch.setattr(machine.llvmlite, "__version__", "0.0")
    assert host("a", "again") == "again"
