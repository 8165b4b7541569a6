"""Saves and options on a disk that fails, and beside another copy of the game."""

import errno
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from engine import SaveError
from engine.base import files, storage
from engine.base.lifetime import Scopes
from engine.managers.data import DataMgr
from engine.managers.option import OptionMgr
from tests.support import headless

ERRORS = [errno.ENOSPC, errno.EROFS, errno.EACCES]
CHANGES = [(Path, "mkdir"), (Path, "open"), (os, "fsync"), (Path, "replace"), (Path, "rename"), (Path, "unlink")]


@contextmanager
def failing_disk(number, calls_that_work=0):
    """Refuse every change to the disk after the first few. Permissions would not bind an administrator."""
    calls, refused = count(), []

    def guarded(name, function):
        def call(*arguments, **options):
            is_reading = name == "open" and "r" in options.get("mode", (*arguments, "r")[1])
            if not is_reading and next(calls) >= calls_that_work:
                refused.append(name)
                raise OSError(number, os.strerror(number))
            return function(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_REPLACE_PAUSES", ())
        for holder, name in CHANGES:
            patch.setattr(holder, name, guarded(name, getattr(holder, name)))
        yield refused


def slots_in(folder):
    return DataMgr(Scopes(), [], {}, folder, True).saves(int)


def set_options(folder, **values):
    option = OptionMgr(Scopes(), folder)
    for key, value in values.items():
        option.define(key, 0)
        option[key] = value
    return option.save()


def option_in(folder, key):
    (option := OptionMgr(Scopes(), folder)).define(key, 0)
    return option[key]


def holds(folder, data):
    return any(path.read_bytes() == data for path in folder.iterdir())


@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.parametrize("number", ERRORS, ids=errno.errorcode.get)
def test_a_disk_that_fails_at_any_call_leaves_the_old_save_and_says_so(tmp_path, number, damaged):
    for calls_that_work in count():
        slots = slots_in(tmp_path / str(calls_that_work))
        slots.write("a", 1)
        slots.write("a", 1)
        if damaged:
            (slots.folder / "a.json").write_bytes(b"junk")
        with failing_disk(number, calls_that_work) as refused:
            try:
                slots.write("a", 2)
                said = None
            except SaveError as error:
                said = str(error)
            assert slots.read("a") == (1 if said else 2)
        assert said is None or os.strerror(number) in said
        assert holds(slots.folder, b"junk") == damaged
        if not refused:
            break
    assert calls_that_work >= 6


@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.parametrize("number", ERRORS, ids=errno.errorcode.get)
def test_a_disk_that_fails_at_any_call_leaves_the_old_options_and_says_so(tmp_path, number, damaged):
    for calls_that_work in count():
        folder = tmp_path / str(calls_that_work)
        set_options(folder, kept=7, changed=1)
        if damaged:
            (folder / "options.toml").write_bytes(b"junk")
        with failing_disk(number, calls_that_work) as refused:
            saved = set_options(folder, changed=2)
        assert (option_in(folder, "kept"), option_in(folder, "changed")) == (7, 2 if saved else 1)
        assert holds(folder, b"junk") == damaged
        if not refused:
            break
    assert calls_that_work >= 6


@pytest.mark.skipif(sys.platform == "win32", reason="sets a POSIX resource limit")
def test_a_write_that_the_system_cuts_short_leaves_no_trace(user_dir):
    import resource

    slots = DataMgr(Scopes(), [], {}, user_dir, True).saves(str)
    slots.write("a", "short")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, before[1]))
    try:
        with pytest.raises(SaveError, match="too large"):
            slots.write("a", "long" * 5000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (slots.read("a"), sorted(os.listdir(slots.folder))) == ("short", ["a.json", "a.json.bak"])  # noqa: PTH208


def notices(owner):
    owner.frame()
    return [text.partition(".")[0] for text in owner.draw.sprites.texts()]


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS], ids=errno.errorcode.get)
def test_the_player_is_told_on_screen_for_a_while(number):
    with headless() as owner:
        with failing_disk(number):
            with pytest.raises(SaveError):
                owner.data.saves(int).write("a", 1)
            owner.option["audio.music"] = 0.1
            owner.step(30)
        assert notices(owner) == ["The game could not be saved", "The options could not be saved"]
        owner.step(360)
        assert notices(owner) == []


def test_the_player_is_told_once_that_a_backup_is_used():
    with headless() as owner:
        slots = owner.data.saves(int)
        slots.write("a", 1)
        slots.write("a", 2)
        (slots.folder / "a.json").write_text("{")
        assert (slots.read("a"), notices(owner)) == (1, ["A save was damaged, so the one before it is used"])
        owner.step(360)
        assert (slots.read("a"), notices(owner)) == (1, [])


def test_copies_that_change_options_at_once_lose_none(user_dir):
    keys = [f"key{number}" for number in range(24)]
    with ThreadPoolExecutor(4) as copies:
        assert all(copies.map(lambda key: set_options(user_dir, **{key: 1}), keys))
    assert [option_in(user_dir, key) for key in keys] == [1] * 24


def test_a_copy_that_is_stuck_in_a_write_makes_another_fail_and_not_hang(user_dir, monkeypatch):
    monkeypatch.setattr(storage, "LOCK_TIMEOUT", 0.02)
    slots = slots_in(user_dir)
    slots.write("a", 1)
    with storage.locked(slots.folder), pytest.raises(SaveError, match=r"Another copy of the game.*close that one"):
        slots.write("a", 2)
    assert slots.read("a") == 1


def test_a_file_system_with_no_locks_still_saves(user_dir, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("msvcrt.locking" if sys.platform == "win32" else "fcntl.flock", refuse)
    slots_in(user_dir).write("a", 1)
    assert slots_in(user_dir).read("a") == 1


def test_a_file_that_another_program_has_open_is_replaced_once_it_lets_go(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise PermissionError(errno.EACCES, "Access is denied")  # as on Windows

    outcomes = iter([refuse, refuse, Path.replace])
    monkeypatch.setattr(files, "_REPLACE_PAUSES", (0, 0))
    monkeypatch.setattr(Path, "replace", lambda *arguments: next(outcomes)(*arguments))
    files.write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot sync a folder")
def test_the_data_reaches_the_disk_before_its_name_does(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, (tmp_path / "a").exists())))
    files.write_atomically(tmp_path / "a", b"new")
    assert synced == [((tmp_path / "a").stat().st_ino, False), (tmp_path.stat().st_ino, True)]


def test_macos_is_asked_to_empty_the_drives_cache_too(tmp_path, monkeypatch):
    fcntl, asked = pytest.importorskip("fcntl"), []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(fcntl, "fcntl", lambda _, request: asked.append((request, (tmp_path / "a").exists())))
        files.write_atomically(tmp_path / "a", b"new")
    assert asked == [(51, False), (51, True)]


def test_the_next_write_sweeps_up_after_a_kill(user_dir):
    (user_dir / "saves").mkdir()
    for folder in (user_dir, user_dir / "saves"):
        (folder / ".draft-0123.tmp").touch()
    slots_in(user_dir).write("a", 1)
    set_options(user_dir, key=1)
    assert list(user_dir.rglob("*.tmp")) == []
