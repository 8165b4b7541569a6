import json
from pathlib import Path

import pytest

from engine import shader
from engine.cli import main
from tests.content.gltf_files import GltfFile, png
from tests.support import wav

ASSETS = Path(__file__).parents[2] / "assets"
GAME = """
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Annotated

from engine import Game, RowOf

print("a game's own output")
Size = Enum("Size", "SMALL LARGE")

@dataclass
class Ore:
    id: str

@dataclass
class Tool:
    id: str
    ores: tuple[Annotated[str, RowOf("ores")], ...]
    weight: float
    size: Size = Size.SMALL

GAME = Game("Forge", assets=[Path(__file__).with_name("assets")], schemas={"ores": Ore, "tools": Tool})
"""
PIXEL_SHADER = "float4 Glow(float2 uv : TEXCOORD0) : SV_Target { return float4(uv, 0, 1); }"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def tiled_map(*objects):
    layer = {"type": "objectgroup", "name": "things", "objects": [{"x": 8, "y": 8, **thing} for thing in objects]}
    size = {"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
    return json.dumps({"orientation": "orthogonal", **size, "tilesets": [], "layers": [layer]})


@pytest.fixture
def game(tmp_path):
    write(tmp_path / "forge/assets/data/ores.csv", "id\niron\n")
    return write(tmp_path / "forge/forge.py", GAME)


@pytest.fixture
def check(capsys, game):
    def check(path, *flags):
        """Return the status, what was printed (parsed, with --json), and the messages."""
        status = main(["check", str(path), "--game", str(game), *flags])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if "--json" in flags else printed.out, printed.err

    return check


def test_a_table_anywhere_gives_typed_rows_and_nothing_more(check, tmp_path):
    path = write(tmp_path / "desk/Tools.CSV", "ID;Ores;Weight;Notes\naxe;iron;1,5;sharp\n")
    status, report, messages = check(path, "--json")
    assert (status, report) == (0, {"rows": [{"id": "axe", "ores": ["iron"], "weight": 1.5, "size": "small"}]})
    assert "warning:" in messages


def test_a_bad_table_gives_every_error(check, tmp_path):
    path = write(tmp_path / "tools.csv", "id,ores,weight\naxe,gold,heavy\n")
    status, report, messages = check(path, "--json")
    assert (status, len(report["errors"])) == (1, 2)
    assert f"{path}: row 2, column 'weight': expected a number, found 'heavy'" in messages


def test_a_model_gives_its_counts(check, tmp_path):
    file = GltfFile(tmp_path)
    file.add("skins", joints=[file.mesh(), file.mesh()])
    file.clip(0, "scale", [0], [[1, 1, 1]])
    assert check(file.write(), "--json")[:2] == (0, {"triangles": 2, "joints": 2, "clips": 1})
    assert check(file.write())[1].endswith("model.glb: ok, a model of 2 triangles, 2 joints, 1 clip\n")


def test_only_a_loose_file_may_refer_outside_the_assets(check, game, tmp_path):
    for folder, status in ((tmp_path / "forge/loose", 0), (game.with_name("assets"), 1)):
        folder.mkdir(exist_ok=True)
        file = GltfFile(folder)
        file.mesh()
        write(game.with_name("mesh.bin"), file.binary)
        assert check(file.write("model.gltf", "../mesh.bin"))[0] == status


@pytest.mark.parametrize("name", ["cave.tmj", "cave.json"])
def test_a_map_counts_objects_that_the_game_does_not_know(check, tmp_path, name):
    path = write(tmp_path / name, tiled_map({"id": 1, "type": "spawn"}, {"id": 2, "type": "dragon"}))
    status, report, messages = check(path, "--json")
    assert (status, report) == (0, {"width": 3, "height": 2, "objects": 2})
    assert "dragon" in messages


def test_of_xml_files_only_maps_are_checked(check, tmp_path):
    write(tmp_path / "mod/types.xml", "<objecttypes/>")
    write(tmp_path / "mod/cave.xml", '<?xml version="1.0"?>\n<map width="3" height="2" tilewidth="8" tileheight="8"/>')
    files = {"cave.xml": {"width": 3, "height": 2, "objects": 0}}
    assert check(tmp_path / "mod", "--json")[1] == {"files": files, "failed": 0, "skipped": ["types.xml"]}


def test_a_map_whose_prop_has_no_model_fails(check, tmp_path):
    prop = {"id": 7, "type": "prop", "properties": [{"name": "model", "type": "string", "value": "oak.glb"}]}
    status, _, messages = check(write(tmp_path / "cave.tmj", tiled_map(prop)))
    assert status == 1
    assert "refers to 'oak.glb', but there is no file" in messages


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("pt-BR.toml", 'hello = "Olá {name}"', 'hello = "Olá {name"'),
        ("text/pirate.toml", 'hello = "Arr"', "hello = 1"),
        ("options.toml", "[audio]\nmusic = 0.5", "[audio]\nmusic = 7"),
        ("a.png", png([[0]]), png([[0]])[:45]),
        ("a.hlsl", PIXEL_SHADER, PIXEL_SHADER.replace("uv, 0", "vu, 0")),
        ("b.hlsl", "[numthreads(1, 1, 1)] void Go() {}", "[numthreads(1, 1, 1)] void Go() { x = 1; }"),
        ("a.hlsli", "float Half(float x) { return x / 2; }", "float Half(float x) { return y / 2; }"),
        (
            "a.fx",
            PIXEL_SHADER + "technique T { pass { PixelShader = compile ps_3_0 Glow(); } }",
            PIXEL_SHADER + "technique T { pass { PixelShader = compile ps_3_0 Glo(); } }",
        ),
    ],
    ids=lambda value: value if "." in str(value)[-6:-2] else "",
)
def test_each_kind_passes_when_good_and_fails_when_bad(check, tmp_path, name, good, bad):
    assert check(write(tmp_path / name, good))[0] == 0
    status, printed, messages = check(write(tmp_path / name, bad))
    assert (status, printed) == (1, "")
    assert str(tmp_path / name) in messages


def test_a_header_that_needs_its_includer_is_checked_as_a_part_of_it(check, tmp_path):
    header = write(tmp_path / "parts/lit.hlsli", "float4 Lit() { return Tint; }")
    assert check(header)[0] == 1
    write(tmp_path / "a.hlsl", 'float4 Tint;\n#include "parts/lit.hlsli"\n' + PIXEL_SHADER)
    assert check(header)[:2] == (0, f"{header}: ok, HLSL, as a part of a.hlsl\n")
    status, _, messages = check(write(header, "float4 Lit() { return Tnit; }"))
    assert status == 1
    assert "lit.hlsli:1:23: error: unknown name 'Tnit'" in messages


def test_a_translation_is_compared_with_english(check, tmp_path):
    write(tmp_path / "forge/assets/text/en.toml", 'hello = "Hello, {name}"\nores = { one = "Ore", other = "Ores" }')
    status, _, messages = check(write(tmp_path / "de.toml", 'hello = "Hallo, {nmae}"\nores = "{count} Erze"'))
    assert (status, messages.count("warning:")) == (0, 1)
    assert "hello: en.toml has no argument {nmae} here; did you mean 'name'?" in messages


def test_a_sound_gives_its_length_and_channels(check, tmp_path):
    path = write(tmp_path / "a.wav", wav([0] * 4000, rate=8000))
    assert check(path, "--json")[:2] == (0, {"seconds": 0.5, "channels": 1})


def test_bytecode_and_assembly(check, tmp_path):
    bytecode = shader.compile_file(write(tmp_path / "a.hlsl", PIXEL_SHADER), "Glow", "ps")
    for name, content in (("a.spv", bytecode), ("a.spvasm", shader.disassemble(bytecode))):
        assert check(write(tmp_path / name, content), "--json")[:2] == (0, {"stage": "ps"})
        status, _, messages = check(write(tmp_path / name, content[: len(content) // 2]))
        assert status == 1
        assert name in messages


def test_a_folder_goes_on_past_a_bad_file_and_is_searched_first(check, tmp_path):
    mod = tmp_path / "mod"
    write(mod / "data/ores.csv", "id\ngold\n")
    write(mod / "data/tools.csv", "id,ores,weight\naxe,gold,1\n")
    write(mod / "data/tolls.csv", "id\n")
    write(mod / "a.png", "")
    for name in ("README.md", "package.json", ".git/a.png", "data/~$tools.csv"):
        write(mod / name, "")
    status, report, messages = check(mod, "--json")
    assert (status, report["failed"], report["skipped"]) == (1, 2, ["README.md", "package.json"])
    assert [name for name, facts in report["files"].items() if "rows" in facts] == ["data/ores.csv", "data/tools.csv"]
    assert "did you mean 'tools'?" in messages
    assert check(mod)[1].endswith("4 files checked, 2 failed; skipped README.md, package.json\n")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone.glb", "there is no such file"),
        ("empty", "holds no assets"),
        ("hero.blend", "is not a kind of asset"),
        ("tiles.tsx", "check a map that uses it"),
        ("prices.csv", "no schema for a table named 'prices'"),
    ],
)
def test_what_cannot_be_checked_fails(check, tmp_path, name, message):
    (tmp_path / "empty").mkdir()
    if name not in ("gone.glb", "empty"):
        write(tmp_path / name, "x")
    status, report, _ = check(tmp_path / name, "--json")
    assert status == 1
    assert message in report["errors"][0]


def test_in_a_game_s_folder_an_unknown_table_points_to_the_flag(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "game.py", GAME)
    write(tmp_path / "ores.csv", "id\ntin")
    assert main(["check", "ores.csv"]) == 1
    assert "add `--game .`" in capsys.readouterr().err


def test_bad_usage_and_an_unknown_game():
    assert main(["check"]) == 2
    assert main(["check", str(ASSETS / "models/hero.glb"), "--game", "no_such_game"]) == 1


def test_ashvales_assets_are_clean(capsys):
    assert main(["check", str(ASSETS)]) == 0
    assert capsys.readouterr().err == ""
