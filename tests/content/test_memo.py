import os

import numpy as np
import pytest

from engine.content import memo
from engine.content.search_path import SearchPath, Source


@memo.memoizable
def read_numbers(source):
    return (np.array(list(source.follow(source.path.read_text()).path.read_bytes())),)


def write_long_ago(path, text, when=10**9):
    path.write_text(text)
    os.utime(path, (when, when))
    return path


@pytest.fixture
def path(tmp_path):
    write_long_ago(tmp_path / "numbers", "a")
    with memo.memoizing():
        yield write_long_ago(tmp_path / "index", "numbers")


def test_a_value_is_shared_read_only_and_still_names_its_files(path):
    first, again = read_numbers(Source(path)), Source(path)
    assert read_numbers(again) is first
    assert again.files == {path, path.with_name("numbers")}
    with pytest.raises(ValueError, match="read-only"):
        first[0][0] = 1


def test_a_change_to_a_file_that_it_refers_to_is_seen(path):
    read_numbers(Source(path))
    write_long_ago(path.with_name("numbers"), "b", 10**9 + 1)
    assert read_numbers(Source(path))[0].tolist() == [ord("b")]


def test_a_file_that_was_just_written_is_not_trusted(path):
    path.touch()
    assert read_numbers(Source(path)) is not read_numbers(Source(path))


def test_other_asset_folders_do_not_share(path):
    assert read_numbers(Source(path)) is not read_numbers(Source(path, SearchPath([path.parent])))


def test_the_least_recently_used_value_goes_first(path, monkeypatch):
    monkeypatch.setattr(memo, "_MOST_BYTES", 2 * memo._LEAST_BYTES)
    second, third = (write_long_ago(path.with_name(name), "numbers") for name in "bc")
    kept, dropped = read_numbers(Source(path)), read_numbers(Source(second))
    read_numbers(Source(path))
    read_numbers(Source(third))
    assert read_numbers(Source(path)) is kept
    assert read_numbers(Source(second)) is not dropped
