import sys
import threading
from dataclasses import dataclass
from typing import Annotated

import pytest

from engine.base.errors import ContentError, FreedError
from engine.base.lifetime import Scope, Scopes
from engine.base.limits import TABLE_BYTES
from engine.content.assets import Asset
from engine.content.tables import RowOf
from engine.managers.data import DataMgr
from tests.content.gltf_files import GltfFile, png
from tests.outside import link
from tests.processes import PATIENCE


@dataclass
class Item:
    id: str


@dataclass
class Mob:
    id: str
    drops: Annotated[str, RowOf("items")]


def read_words(source):
    text = source.read(TABLE_BYTES).decode()
    if text == "bad":
        raise ContentError(source.path, "is bad")
    return read_words(source.follow(text[1:])) if text.startswith("@") else text


@pytest.fixture
def root(tmp_path):
    (tmp_path / "game/data").mkdir(parents=True)
    (tmp_path / "mod").mkdir()
    for name in "abc":
        (tmp_path / "game" / name).write_text(name.upper())
    return tmp_path / "game"


@pytest.fixture
def scopes():
    return Scopes()


@pytest.fixture
def data(request, scopes, root, user_dir):
    schemas = {"items": Item, "mobs": Mob}
    manager = DataMgr(scopes, [root.with_name("mod"), root], schemas, user_dir, getattr(request, "param", True))
    yield manager
    manager.clear()


def test_holders_share_one_value_until_the_last_lets_go(data):
    first, second = data.load("a", read_words), data.load("./data/../a", read_words)
    assert first.key is second.key
    first.release()
    first.release()
    assert (first.alive, second.value, data.loaded) == (False, "A", ["a"])
    with pytest.raises(FreedError, match="'a' was released"):
        _ = first.value
    second.release()
    assert (second.key.alive, data.loaded) == (False, [])


def test_a_scene_lets_go_of_what_it_alone_holds(data, scopes):
    kept, scene = data.load("a", read_words), Scope()
    with scopes.using(scene):
        shared, own = data.load("a", read_words), data.load("b", read_words)
    scene.close()
    assert (kept.alive, shared.alive, own.alive, data.loaded) == (True, False, False, ["a"])


def test_asking_in_every_frame_holds_the_asset_once(data, scopes):
    for _ in range(100):
        data.load("a", read_words)
    assert len(scopes.program._held) == 1


def test_a_failed_load_holds_nothing(data):
    with pytest.raises(ContentError, match="no such asset"):
        data.load("d", read_words)
    assert data.loaded == []


def test_models_images_and_loose_files(data, root, tmp_path):
    file = GltfFile(root)
    file.mesh()
    file.write("hero.glb")
    (tmp_path / "loose.png").write_bytes(png([[(1, 2, 3)]]))
    assert data.model("hero.glb").value.triangle_count == 1
    assert data.image(tmp_path / "loose.png").value.size == (1, 1)
    assert (data.exists("hero.glb"), data.exists("loose.png")) == (True, False)


def test_deterministic_background_loads_complete_in_the_next_step_and_no_sooner(data):
    read = threading.Event()
    assets = [data.load(name, read_words, background=True) for name in "ab"]
    data.load("c", lambda source: read.set(), background=True)
    assert read.wait(PATIENCE)
    assert (data.pending, data.progress, assets[0].ready) == (3, 0, False)
    data.fixed_update(1 / 60)
    assert (data.pending, data.progress, [asset.ready for asset in assets]) == (0, 1, [True, True])


@pytest.mark.parametrize("data", [False], indirect=True)
def test_in_play_a_step_does_not_wait_for_a_slow_load(data):
    started, go_on = threading.Event(), threading.Event()
    quick = data.load("a", read_words, background=True)
    slow = data.load("b", lambda source: started.set() or go_on.wait(PATIENCE), background=True)
    queued = data.load("c", read_words, background=True)
    assert started.wait(PATIENCE)
    data.fixed_update(1 / 60)
    assert (quick.ready, slow.ready, data.progress) == (True, False, pytest.approx(1 / 3))
    assert queued.value == "C"  # jumps the queue
    go_on.set()
    assert (slow.value, data.pending) == (True, 0)


def test_a_background_failure_comes_out_of_the_step(data):
    asset = data.load("d", read_words, background=True)
    with pytest.raises(ContentError, match="no such asset"):
        data.fixed_update(1 / 60)
    data.fixed_update(1 / 60)
    assert (data.pending, asset.ready) == (0, False)


def test_clear_drops_everything_and_ends_the_thread(data):
    before = set(threading.enumerate())
    loaded, loading = data.load("a", read_words), data.load("b", read_words, background=True)
    (loader,) = set(threading.enumerate()) - before
    data.clear()
    assert (loaded.alive, loading.alive, data.pending, loader.is_alive()) == (False, False, 0, False)
    again = data.load("a", read_words)
    loaded.release()
    assert again.value == "A"


def test_a_reload_keeps_the_handle_and_the_last_good_value(data, root):
    asset, other = data.load("a", read_words), data.load("b", read_words)
    (root / "a").write_text("bad")
    assert "is bad" in str(data.reload_files([root / "a"])["a"])
    assert (asset.value, asset.version) == ("A", 1)
    (root / "a").write_text("new")
    assert data.reload_files([root / "a"]) == {"a": None}
    assert (asset.value, asset.version, other.version) == ("new", 2, 1)


def test_a_reload_follows_references_even_to_a_file_that_is_still_missing(data, root):
    asset = data.load("a", read_words)
    (root / "a").write_text("@later")
    assert data.reload_files([root / "a"])["a"] is not None
    assert root / "later" in data.watched_files()
    (root / "later").write_text("here")
    data.reload_files([root / "later"])
    assert (asset.value, asset.files) == ("here", {root / "a", root / "later"})


@pytest.mark.skipif(sys.platform == "win32", reason="needs the right to make links")
def test_a_reload_reports_a_loop_of_links(data, root):
    asset = data.load("a", read_words)
    (root / "a").unlink()
    link(root / "a", "a")
    assert "no such asset" in str(data.reload_files([root / "a"])["a"])
    assert asset.value == "A"


def test_a_file_that_appears_in_an_earlier_root_takes_over(data, root):
    asset, override = data.load("a", read_words), root.with_name("mod") / "a"
    override.write_text("modded")
    data.reload_files([override])
    assert asset.value == "modded"


def test_a_table_is_checked_again_when_the_one_it_refers_to_changes(data, root):
    (root / "data/items.toml").write_text("[fang]\n")
    (root / "data/mobs.csv").write_text("id,drops\nwolf,fang\n")
    mobs = data.table("mobs")
    assert mobs.key is data.table("mobs", Mob).key
    (root / "data/items.toml").write_text("[pelt]\n")
    assert "found 'fang'" in str(data.reload_files([root / "data/items.toml"])["data/mobs.csv"])
    assert mobs.value["wolf"] == Mob("wolf", "fang")


def test_two_files_for_one_table_are_refused(data, root):
    (root / "data/items.csv").touch()
    (root / "data/items.json").touch()
    with pytest.raises(ContentError, match="is the same table"):
        data.table("items")


def test_generated_content_is_an_asset_too():
    asset = Asset.of([1], "ones")
    assert (asset.name, asset.value, asset.version) == ("ones", [1], 1)
    asset.release()
    assert not asset.key.alive


def test_save_slots_kept_from_a_freed_manager_say_so(data):
    slots = data.saves(dict)
    data.shut_down()
    with pytest.raises(FreedError, match="save slots"):
        slots.read("a")
