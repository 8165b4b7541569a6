import dataclasses
import os

import numpy as np
import pytest

from engine.base import disk_cache
from engine.content.model_cache import read_cached
from engine.content.model_files import decode_model
from engine.content.search_path import Source
from tests.content.gltf_files import TRIANGLE, GltfFile, png


def settle(*paths):
    for path in paths:
        os.utime(path, (10**9, 10**9))


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path / "cache"))
    (file := GltfFile(tmp_path / "models")).folder.mkdir()
    (file.folder / "skin.png").write_bytes(png([[9]]))
    texture = file.add("textures", source=file.add("images", uri="skin.png"))
    primitive = {"material": file.add("materials", normalTexture={"index": texture}), "targets": [{}]}
    node = file.mesh(
        primitive,
        {"skin": 0, "extras": {"a": [1]}},
        JOINTS_0=file.accessor([[0] * 4] * 3, "u1"),
        WEIGHTS_0=[[1] * 4] * 3,
    )
    file.add("skins", joints=[node])
    file.clip(node, "scale", [0, 1, 2], TRIANGLE)
    file.json["extensionsUsed"] = ["ACME_fur"]
    settle(file.write(), file.folder / "skin.png")
    return file.folder / "model.glb"


def plain(value):
    if dataclasses.is_dataclass(value):
        return [plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, np.ndarray):
        return value.dtype, value.tolist()
    return tuple(map(plain, value)) if isinstance(value, tuple) else value


@pytest.mark.parametrize("mapped_from", [1, 1 << 30])
def test_a_second_read_decodes_nothing_and_gives_the_same(path, caplog, monkeypatch, mapped_from):
    monkeypatch.setattr(disk_cache, "_LARGE_BYTES", mapped_from)
    first, second = Source(path), Source(path)
    assert plain(read_cached(decode_model, first)) == plain(read_cached(None, second))
    assert (second.files, caplog.text.count("ACME_fur")) == (first.files, 2)


def test_a_changed_texture_or_a_damaged_entry_is_decoded_again(path, tmp_path):
    read_cached(decode_model, Source(path))
    (skin := path.with_name("skin.png")).write_bytes(png([[7]]))
    settle(skin)
    assert read_cached(decode_model, Source(path)).images[0].pixels[0, 0, 0] == 7
    [entry] = (tmp_path / "cache/models").iterdir()
    entry.write_bytes(entry.read_bytes()[:-200] + b"\1" * 200)
    assert plain(read_cached(decode_model, Source(path))) == plain(decode_model(Source(path)))


def test_a_placeholder_is_not_cached(path, tmp_path):
    (skin := path.with_name("skin.png")).write_bytes(b"junk")
    settle(skin)
    (source := Source(path)).placeholder_errors = {}
    read_cached(decode_model, source)
    assert not (tmp_path / "cache/models").exists()


def test_the_oldest_entries_go_when_the_cache_is_too_large(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path))
    monkeypatch.setattr(disk_cache, "_LARGE_BYTES", 100)
    monkeypatch.setattr(disk_cache, "MAX_TOTAL_BYTES", 1500)
    (old := disk_cache.CacheEntry("kind", 1)).write(bytes(1000))
    settle(*tmp_path.glob("kind/*"))
    (new := disk_cache.CacheEntry("kind", 2)).write(b"a", bytes(999))
    assert (old.read(), new.read()) == (None, b"a" + bytes(999))
