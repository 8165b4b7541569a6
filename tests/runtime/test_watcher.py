import os
import time

import pytest

from engine.runtime.watcher import FileWatcher


def changes(watcher, *paths):
    return watcher.poll(paths) | watcher.poll(paths)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.txt").write_text("one")
    time.sleep(0.03)
    return tmp_path / "a.txt"


def test_a_change_is_reported_once(path):
    watcher = FileWatcher()
    assert changes(watcher, path) == set()
    path.write_text("two")
    assert changes(watcher, path) == {path}
    assert changes(watcher, path) == set()


def test_a_file_saved_between_being_read_and_being_watched_counts(path):
    watcher = FileWatcher()
    path.write_text("two")
    time.sleep(0.03)
    watcher.poll([], reading=True)
    assert changes(watcher, path) == {path}


def test_an_older_file_of_the_same_size_counts(path):
    watcher, before = FileWatcher(), path.stat()
    changes(watcher, path)
    other = path.with_name("b.txt")
    other.write_text("two")
    os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
    other.replace(path)
    assert changes(watcher, path) == {path}


def test_a_file_that_is_empty_or_gone_for_one_look_is_not_reported(path):
    watcher = FileWatcher()
    changes(watcher, path)
    path.write_text("")
    assert watcher.poll([path]) == set()
    path.unlink()
    assert watcher.poll([path]) == set()
    assert watcher.poll([path]) == {path}
