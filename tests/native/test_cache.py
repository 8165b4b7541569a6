"""Machine code is taken from disk only when all that it depends on matches."""

import ctypes
import gc
import os
import sys
import weakref

import pytest

from engine.base import disk_cache
from engine.native import I32, cache, export, leave, load, machine, subroutine


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path))
    return tmp_path / "machine-code"


@pytest.fixture
def compiled(folder, monkeypatch):
    texts = []
    monkeypatch.setattr(cache, "compile_text", lambda text, how: texts.append(text) or machine.compile_text(text, how))
    return texts


def answer(number, key=None, change=I32):
    def write(module):
        with export(module, "answer", returns=I32):
            leave(change(I32(number)))

    code = load(write, key=key)
    result = code.function("answer", returns=ctypes.c_int32)()
    code.release()
    return result


def test_the_same_text_is_compiled_once(compiled):
    assert [answer(1), answer(2), answer(1)] == [1, 2, 1]
    assert len(compiled) == 2


def test_a_subroutine_is_compiled_once_for_all_modules(compiled):
    @subroutine
    def add(number, step):
        return number + step

    @subroutine
    def add_eleven(number):
        return add(add(number, 1), 10)

    assert [answer(1, "a", add_eleven), answer(2, "b", add_eleven), answer(3, "a")] == [12, 13, 12]
    assert len(compiled) == 3 + 2


def test_a_known_key_is_not_written_again(compiled):
    assert [answer(1, key="a"), answer(2, key="a"), answer(2, key="b")] == [1, 1, 2]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-1], lambda data: b"", lambda data: data[:99] + b"?" + data[100:]]
)
def test_a_damaged_entry_is_made_again(folder, compiled, damage):
    answer(1)
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [answer(1), answer(1)] == [1, 1]
    assert len(compiled) == 2


def test_an_entry_under_another_name_is_not_run(folder):
    answer(1)
    (first,) = folder.iterdir()
    answer(2)
    (second,) = set(folder.iterdir()) - {first}
    second.write_bytes(first.read_bytes())
    assert answer(2) == 2


@pytest.mark.parametrize(
    ("module", "name", "other"),
    [(disk_cache, "__version__", "0.0"), (cache, "host", lambda: machine.host()._replace(processor="other"))],
)
def test_another_version_or_processor_shares_nothing(compiled, monkeypatch, module, name, other):
    answer(1)
    monkeypatch.setattr(module, name, other)
    answer(1)
    assert len(compiled) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows guards the folder with an access list")
def test_a_folder_that_others_can_write_or_own_is_not_trusted(folder, compiled, monkeypatch):
    answer(1)
    folder.chmod(0o777)
    answer(1)
    folder.chmod(0o700)
    answer(1)
    assert len(compiled) == 2
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)
    answer(1)
    assert len(compiled) == 3


def test_an_unwritable_cache_is_only_slower(folder):
    folder.write_text("a file is in the way")
    assert answer(1) == 1


def test_code_that_was_never_released_can_be_collected():
    code = load(lambda module: None)
    code.cycle, reference = code, weakref.ref(code)
    del code
    gc.collect()
    assert reference() is None
