import os
from unicodedata import normalize

import pytest

from engine.base.errors import ContentError
from engine.base.limits import SOUND_BYTES
from engine.content.search_path import SearchPath, Source


@pytest.fixture
def search(tmp_path):
    for name in ("mod/a.png", "game/a.png", "game/tiles.png", "game/maps/field.tmj", "outside.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return SearchPath([tmp_path / "mod", tmp_path / "game"])


def test_the_first_root_wins(search, tmp_path):
    assert search.find("a.png") == tmp_path / "mod/a.png"
    assert search.find("maps\\field.tmj") == tmp_path / "game/maps/field.tmj"


def test_a_name_finds_a_file_that_was_named_on_macos(search, tmp_path):
    (tmp_path / "game" / normalize("NFD", "늑대 é.png")).write_text("wolf")
    assert search.find("늑대 é.png").read_text() == "wolf"


def test_a_misspelt_name_gets_the_nearest(search):
    with pytest.raises(ContentError, match=r"did you mean 'maps/field\.tmj'"):
        search.find("map/field.tmj")


@pytest.mark.parametrize("name", ["../outside.png", "maps/../../outside.png", "/outside.png", "C:\\outside.png"])
def test_a_name_cannot_leave_the_roots(search, name):
    with pytest.raises(ContentError, match="outside the asset folders"):
        search.find(name)


def test_a_reference_stays_inside_the_roots_in_a_game_but_not_in_a_loose_file(search, tmp_path):
    path = search.find("maps/field.tmj")
    assert Source(path, search).follow("../tiles.png").path == tmp_path / "game/tiles.png"
    assert Source(path).follow("../../outside.png").path == tmp_path / "outside.png"
    for reference in ("../../outside.png", str(tmp_path / "outside.png")):
        with pytest.raises(ContentError, match="outside the asset folders"):
            Source(path, search).follow(reference)


@pytest.mark.parametrize("reference", ["https://example.invalid/a.png", "file:a.png", "\\\\example.invalid\\a.png"])
def test_a_url_is_never_followed(tmp_path, reference):
    with pytest.raises(ContentError, match="never fetched"):
        Source(tmp_path / "a.gltf").follow(reference)


@pytest.mark.parametrize("reference", ["gone.png", "", "a\0b", "\ud800", "x" * 5000], ids=range(5))
def test_a_reference_to_no_file_is_a_content_error(tmp_path, reference):
    with pytest.raises(ContentError, match=r"a\.gltf: refers to"):
        Source(tmp_path / "a.gltf").follow(reference)


def test_a_file_that_git_has_not_fetched_says_so(tmp_path):
    (tmp_path / "a.wav").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ContentError, match="run `git lfs pull`"):
        Source(tmp_path / "a.wav").read(SOUND_BYTES)


def test_built_in_models_need_no_folder_and_can_be_replaced(tmp_path):
    assert SearchPath([]).find("builtin/box.glb").is_file()
    with pytest.raises(ContentError, match=r"did you mean 'builtin/sphere\.glb'"):
        SearchPath([]).find("builtin/shere.glb")
    (own := tmp_path / "builtin" / "box.glb").parent.mkdir()
    own.touch()
    assert SearchPath([tmp_path]).find("builtin/box.glb") == own


@pytest.mark.parametrize("reference", ["a\0b.glb", "https://example.invalid/a.glb"], ids=range(2))
def test_no_placeholder_stands_in_for_what_cannot_be_a_file(search, reference):
    source = Source(search.find("maps/field.tmj"), search)
    source.placeholder_errors = {}
    with pytest.raises(ContentError, match="refers to"):
        source.check_reference(reference)


def test_a_name_that_works_only_where_case_is_ignored_gets_one_warning(search, tmp_path, monkeypatch, caplog):
    def ignoring_case(ask):
        root = str(tmp_path)
        return lambda path: ask(root + os.fsdecode(path).removeprefix(root).lower())

    monkeypatch.setattr(os.path, "isfile", ignoring_case(os.path.isfile))
    monkeypatch.setattr(os, "listdir", ignoring_case(os.listdir))
    field = Source(search.find("maps/field.tmj"), search)
    field.follow("../tiles.png")
    assert not caplog.messages
    for _ in range(2):
        search.find("Maps/field.tmj")
        field.follow("../Tiles.PNG")
    folder, file = caplog.messages
    assert "as 'Maps/field.tmj', which Linux will not find; write 'maps/field.tmj'" in folder
    assert "write 'tiles.png'" in file
