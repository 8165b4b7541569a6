import json
import os
import subprocess
import sys
from itertools import count

import pytest

from engine.base import disk_cache, packed
from engine.base.disk_cache import CacheEntry, source_stamp
from tests.outside import link


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "kind"


def test_a_folder_in_place_of_an_entry_is_a_miss(folder):
    CacheEntry("kind", 1).write(b"one")
    [path] = folder.iterdir()
    path.unlink()
    path.mkdir()
    CacheEntry("kind", 1).write(b"one")
    assert (CacheEntry("kind", 1).read(), list(folder.iterdir())) == (None, [path])


def test_an_account_with_no_home_has_no_cache(monkeypatch):
    def fail():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.setattr(disk_cache, "cache_folder", fail)
    CacheEntry("kind", 1).write(b"one")
    assert CacheEntry("kind", 1).read() is None


def test_now_and_then_a_write_drops_the_oldest(folder, monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_ENTRIES", 3)
    folder.mkdir(parents=True)
    for age in range(5):
        (folder / str(age)).touch()
        os.utime(folder / str(age), (10**9 - age, 10**9 - age))
    pruner = next(entry for key in count() if (entry := CacheEntry("kind", key))._name.startswith("00"))
    pruner.write(b"new")
    assert {path.name for path in folder.iterdir()} == {"0", "1", pruner._name}


@pytest.mark.slow
def test_games_that_share_a_cache_play_alike_whatever_state_it_is_in(tmp_path, folder):
    def start(name):
        flags = "--headless --driver null --scene boss --frames 2 --size 64x36 --quality low --report"
        command = [sys.executable, "-m", "game", *flags.split(), tmp_path / name]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)

    def outcome(name, game):
        assert (game.communicate()[1], game.returncode) == ("", 0)
        report = json.loads((tmp_path / name).read_text())
        return report["state_hash"], report["draw_calls"]

    together = {name: start(name) for name in ("first", "second")}
    outcomes = {outcome(name, game) for name, game in together.items()}
    entries = sorted(folder.parent.glob("*/*"))
    assert {entry.parent.name for entry in entries} >= {"shaders", "machine-code"}
    for number, entry in enumerate(entries):
        data = entry.read_bytes()
        entry.write_bytes([b"", data[:-1], data[:40] + bytes(len(data) - 40), entries[-1].read_bytes()][number % 4])
    outcomes.add(outcome("damaged", start("damaged")))
    assert len(outcomes) == 1


def test_packed_games_do_not_take_each_other_s_code(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(packed, "FOLDER", tmp_path)
    stamps = set()
    for build in ("first", "the second"):
        (tmp_path / packed.BUILD_FILE).write_text(f"{build}\nMy Game")
        stamps.add(disk_cache.source_stamp.__wrapped__("native/machine.py"))
    assert len(stamps) == 2


def test_only_a_packed_game_reads_the_entries_that_it_ships(folder, tmp_path, monkeypatch):
    CacheEntry("kind", 1, private=True).write(b"shipped")
    shipped = folder.parent.rename(tmp_path / packed.CACHE) / "kind"
    shipped.chmod(0o777)  # as some archivers leave it
    monkeypatch.setattr(packed, "FOLDER", tmp_path)
    assert CacheEntry("kind", 1, private=True).read() is None

    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert CacheEntry("kind", 1, private=True).read() == b"shipped"
    next(shipped.iterdir()).write_bytes(b"damaged")
    assert CacheEntry("kind", 1, private=True).read() is None
    CacheEntry("kind", 1, private=True).write(b"the player's")
    assert CacheEntry("kind", 1, private=True).read() == b"the player's"


def test_an_editor_s_lock_file_is_no_part_of_the_source(tmp_path):
    (tmp_path / "code.py").touch()
    plain = source_stamp.__wrapped__(str(tmp_path))
    link(tmp_path / ".#code.py", "nowhere")
    assert source_stamp.__wrapped__(str(tmp_path)) == plain
