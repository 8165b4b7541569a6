"""Assets are data: what they name is never fetched, stays inside a game's folders, and cannot go round in a circle."""

import ast
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import pytest

from engine import shader
from engine.base.errors import ContentError
from engine.base.files import read_bytes
from engine.base.limits import TABLE_BYTES
from engine.cli import main
from engine.content.gltf import read_model
from engine.content.search_path import SearchPath, Source
from engine.content.tables import AssetName, Catalog
from engine.managers.map.map_file import read_map_file
from tests.content.tiled.files import png, properties, write_map
from tests.outside import link

ROOT = Path(__file__).parent.parent
EFFECT = '#include "{}"\ntechnique T {{ pass {{ PixelShader = compile ps_5_0 shade(); }} }}'
HEADER = "float4 shade() : SV_Target { return 1; }"


@pytest.fixture
def assets(tmp_path):
    for name in ("assets/shaders/near.hlsli", "assets/common.hlsli", "private/far.hlsli"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(HEADER)
    png(tmp_path / "private/far.png", [[0]])
    return tmp_path / "assets"


def effect(assets, name):
    (path := assets / "shaders/a.fx").write_text(EFFECT.format(name))
    return path


@pytest.mark.parametrize("name", ["near.hlsli", "../common.hlsli", "..\\shaders\\NEAR.hlsli"])
def test_a_shader_includes_what_is_inside_the_roots(assets, name):
    assert shader.compile_effect(effect(assets, name), roots=[assets]).bytecodes


@pytest.mark.parametrize("way", ["relative", "absolute", "link", "link in other case"])
def test_a_shader_includes_what_is_outside_only_if_it_is_loose(assets, way):
    far = assets.parent / "private/far.hlsli"
    if "link" in way:
        link(assets / "shaders/door", far.parent)
    name = {"relative": "../../private/far.hlsli", "absolute": far, "link": "door/far.hlsli"}.get(way, "DOOR/far.hlsli")
    assert shader.compile_effect(effect(assets, name)).bytecodes  # which must not answer the next call from the cache
    with pytest.raises(
        shader.ShaderError, match=r"a\.fx:1:10: error: cannot (include .* outside the asset folders|find)"
    ):
        shader.compile_effect(effect(assets, name), roots=[assets])


@pytest.mark.parametrize("name", ["https://example.invalid/a.hlsli", "\\\\example.invalid\\share\\a.hlsli"])
def test_a_shader_includes_nothing_remote(assets, name):
    with pytest.raises(shader.ShaderError, match="never fetched"):
        shader.compile_effect(effect(assets, name))


def test_check_holds_a_game_s_own_shader_to_its_roots(assets, capsys):
    game = assets.parent / "game.py"
    game.write_text(f"from engine import Game\nGAME = Game('Roots', assets=[{str(assets)!r}])")
    path = effect(assets, "../../private/far.hlsli")
    assert main(["check", str(path)]) == 0
    assert main(["check", str(path), "--game", str(game)]) == 1
    assert "outside the asset folders" in capsys.readouterr().err


def test_a_link_does_not_lead_a_reference_outside(assets):
    link(assets / "door", assets.parent / "private")
    with pytest.raises(ContentError, match="outside the asset folders"):
        Source(assets / "a.tmx", SearchPath([assets])).follow("door/far.png")
    assert Source(assets / "a.tmx").follow("door/far.png")
    assert Source(assets / "a.tmx", SearchPath([assets, assets.parent / "private"])).follow("door/far.png")


def test_the_files_of_a_linked_folder_find_each_other(assets):
    link(assets / "door", assets.parent / "private")
    search = SearchPath([assets])
    assert Source(search.find("door/far.hlsli"), search).follow("far.png").path == assets / "door/far.png"


def test_a_link_does_not_lead_a_table_or_a_map_s_property_outside(assets):
    @dataclass
    class Item:
        icon: Annotated[str, AssetName()]

    link(assets / "door", assets.parent / "private")
    search = SearchPath([assets])
    (assets / "items.csv").write_text("icon\ndoor/far.png")
    with pytest.raises(ContentError, match=r"row 2.*outside the asset folders"):
        Catalog(search, {}).reader("items", Item)(Source(assets / "items.csv", search))

    path = write_map(assets / "a.tmj", properties=properties(icon=("file", "door/far.png")))
    with pytest.raises(ContentError, match="outside the asset folders"):
        search.find(read_map_file(Source(path, search)).level.properties["icon"])


@pytest.mark.parametrize(
    "uri", ["https://example.invalid/a.bin", "%2F%2Fexample.invalid/a.bin", "%2E%2E/private/far.png"]
)
def test_escapes_hide_nothing_in_a_model_s_uri(assets, uri):
    model = {"asset": {"version": "2.0"}, "images": [{"uri": uri}], "textures": [{"source": 0}]}
    (assets / "a.gltf").write_text(json.dumps(model | {"materials": [{"emissiveTexture": {"index": 0}}]}))
    with pytest.raises(ContentError, match=r"never fetched|outside the asset folders"):
        read_model(Source(assets / "a.gltf", SearchPath([assets])))


@pytest.mark.parametrize(
    "declaration",
    ['<!ENTITY far SYSTEM "../private/far.hlsli">', '<!ENTITY a "aa">', '<!ATTLIST layer name CDATA "a">'],
)
def test_xml_declares_nothing(assets, declaration):
    (assets / "a.tmx").write_text(f"<!DOCTYPE map [{declaration}]><map/>")
    with pytest.raises(ContentError, match=r"line 1: declares"):
        read_map_file(Source(assets / "a.tmx"))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "items.csv")
    with pytest.raises(ContentError, match="not a regular file"):
        read_bytes(tmp_path / "items.csv", TABLE_BYTES)


def test_the_engine_has_no_means_to_run_or_fetch_what_it_reads():
    modules = {"pickle", "marshal", "shelve", "socket", "http", "urllib.request"}
    users = set()
    for path in [*ROOT.glob("engine/**/*.py"), *ROOT.glob("game/**/*.py")]:
        text = path.read_text(encoding="utf-8")
        if not any(word in text for word in (*modules, "eval", "exec", "allow_pickle")):
            continue
        for node in ast.walk(ast.parse(text)):
            match node:
                case ast.ImportFrom(module="marshal", names=[ast.alias(name="dumps")]):
                    pass  # writing runs nothing
                case ast.alias(name=name) | ast.ImportFrom(module=name) if {name, str(name).split(".")[0]} & modules:
                    users.add(path.name)
                case ast.Name(id="eval" | "exec") | ast.keyword(arg="allow_pickle"):
                    users.add(path.name)
    # One pickles jobs and results down a pipe to its own child. The other reloads the game's Python, under --dev.
    assert users == {"compile_process.py", "code_patch.py"}
