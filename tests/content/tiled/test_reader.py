import base64
import codecs
import zlib

import numpy as np
import pytest

from engine.base.errors import ContentError
from engine.content.search_path import Source
from engine.content.tiled import FileReference, read_map
from tests.content.tiled.files import (
    DIAGONAL,
    SHEET,
    TILES,
    X,
    Y,
    encoded,
    object_layer,
    png,
    properties,
    tile_layer,
    write,
    write_map,
)

GIDS = [[1, 2 | X, 0], [4 | Y | DIAGONAL, 5, 6]]
FORMS = ["csv", "xml", "base64", "zlib", "gzip", "zstd"]


@pytest.fixture(params=["tmx", "tmj"])
def path(request, tmp_path):
    return tmp_path / f"map.{request.param}"


def read(path):
    return read_map(Source(path))


def refusal(path):
    with pytest.raises(ContentError) as caught:
        read(path)
    return str(caught.value)


@pytest.mark.parametrize("form", FORMS)
def test_every_encoding_gives_the_same_cells(path, form):
    tiled = read(write_map(path, tile_layer(GIDS, form)))
    assert (tiled.width, tiled.height) == (3, 2)
    assert tiled.layers[0].gids.tolist() == GIDS
    assert np.array_equal(tiled.layers[0].tiles[2 | X].pixels, TILES[1])


@pytest.mark.parametrize("form", FORMS)
def test_an_infinite_map_spans_its_tiles(path, form):
    layers = tile_layer(GIDS, form, chunks_at=(-2, -16)), tile_layer([[0]], form, chunks_at=(40, 40))
    tiled = read(
        write_map(path, *layers, tile_layer(np.zeros((0, 0)), form, chunks_at=(0, 0)), size=(30, 20), infinite=True)
    )
    assert (tiled.width, tiled.height, tiled.cells) == (3, 2, (-2, -16, 1, -14))
    assert tiled.layers[0].gids.tolist() == GIDS


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"\n  {text}\n\n".encode(),
    ],
)
def test_a_map_reads_the_same_from_any_editor(path, save):
    write_map(path, tile_layer(GIDS, name="땅 é"))
    path.write_bytes(save(path.read_text("utf-8")))
    layer = read(path).layers[0]
    assert (layer.name, layer.gids.tolist()) == ("땅 é", GIDS)


def test_null_is_the_same_as_absent(tmp_path):
    layer = read(write_map(tmp_path / "a.tmj", tile_layer(GIDS, compression=None, properties=None))).layers[0]
    assert layer.gids.tolist() == GIDS


def test_the_content_decides_the_format(tmp_path):
    assert read(write_map(tmp_path / "a.tmx", tile_layer(GIDS)).rename(tmp_path / "a.tmj")).width == 3


def test_properties_have_their_types(path):
    items = [{"type": "int", "value": 1}, {"type": "list", "value": [{"type": "bool", "value": True}]}]
    typed = properties(
        text="two\nlines",
        count=3,
        share=0.5,
        flag=False,
        color=("color", "#80ff0000"),
        unset=("color", ""),
        file=("file", "../a.png"),
        target=("object", 7),
        stats=("class", {"hp": 5, "boss": True}),
        items=("list", items),
    )
    source = Source(write_map(path, properties=typed))
    values = read_map(source).properties
    assert values == {
        "text": "two\nlines",
        "count": 3,
        "share": 0.5,
        "flag": False,
        "color": (1, 0, 0, 128 / 255),
        "unset": None,
        "file": FileReference(source, "../a.png"),
        "target": 7,
        "stats": {"hp": 5, "boss": True},
        "items": [1, [True]],
    }
    assert [type(values[name]) for name in ("count", "share", "flag")] == [int, float, bool]


def test_json_from_before_tiled_1_2(tmp_path):
    old = SHEET | {"tiles": {"1": {"type": "lava"}}, "tileproperties": {"1": {"heat": "9"}}}
    old["tilepropertytypes"] = {"1": {"heat": "int"}}
    fields = {"tilesets": [old], "properties": {"sky": "#0000ff", "title": "x"}, "propertytypes": {"sky": "color"}}
    tiled = read(write_map(tmp_path / "old.json", tile_layer([[2]]), **fields))
    assert tiled.properties == {"sky": (0, 0, 1, 1), "title": "x"}
    assert (tiled.layers[0].tiles[2].class_name, tiled.layers[0].tiles[2].properties) == ("lava", {"heat": 9})


def test_xml_from_the_first_versions(tmp_path):
    """It has a doctype, no ids or counts, untyped properties, and an image inside the file."""
    image = base64.b64encode((tmp_path / png(tmp_path / "a.png", TILES[0])).read_bytes()).decode()
    (tmp_path / "old.tmx").write_text(f"""<?xml version="1.0" ?>
<!DOCTYPE map SYSTEM "map.dtd">
<map version="0.99b" orientation="orthogonal" width="1" height="1" tilewidth="4" tileheight="4">
 <tileset firstgid="1"><tile id="0"><image format="png"><data encoding="base64">{image}</data></image></tile></tileset>
 <layer name="a"><data><tile gid="1"/></data></layer>
 <objectgroup><object x="1" y="2"><properties><property name="n" value="5"/></properties></object>
  <object/></objectgroup>
</map>""")
    tiled = read(tmp_path / "old.tmx")
    assert np.array_equal(tiled.layers[0].tiles[1].pixels, TILES[0])
    assert [(thing.kind, thing.properties) for thing in tiled.objects] == [("point", {"n": "5"}), ("point", {})]


@pytest.mark.parametrize("suffix", ["tsx", "tsj"])
def test_an_external_tileset_finds_its_image_beside_itself(path, suffix):
    spaced = np.pad(np.hstack([TILES[4], np.zeros((4, 2, 4)), TILES[5]]), ((1, 1), (1, 1), (0, 0)))
    image = png(path.parent / "tile sets" / "ü.png", spaced)
    tileset = SHEET | {"firstgid": None, "image": image, "margin": 1, "spacing": 2}
    write(path.parent / "tile sets" / f"more.{suffix}", "tileset", {k: v for k, v in tileset.items() if v})
    tilesets = [{"firstgid": 10, "source": f"tile sets\\more.{suffix}"}, SHEET]
    source = Source(write_map(path, tile_layer([[1, 11]]), tilesets=tilesets))
    tiles = read_map(source).layers[0].tiles
    assert np.array_equal([tiles[1].pixels, tiles[11].pixels], TILES[[0, 5]])
    assert {file.name for file in source.files} == {path.name, f"more.{suffix}", "ü.png", "sheet.png"}


@pytest.mark.parametrize("suffix", ["tx", "tj"])
def test_an_object_overrides_its_template_which_overrides_its_tile(path, suffix):
    tile = {"id": 1, "type": "chest", "properties": properties(a=1, b=1, c=1)}
    write(path.parent / "set.tsx", "tileset", SHEET | {"tiles": [tile]})
    base = {
        "name": "box",
        "gid": 21,
        "width": 8,
        "rotation": 90,
        "properties": properties(b=2, c=2, d=("class", {"x": 1})),
    }
    write(
        path.parent / f"t/box.{suffix}",
        "template",
        {"tileset": {"firstgid": 20, "source": "../set.tsx"}, "object": base},
    )
    own = {"rotation": 0, "name": "mine", "properties": properties(c=3, d=("class", {"y": 2}))}
    instance = {"template": f"t/box.{suffix}", "x": 5, "y": 6}
    plain, changed, retiled = read(
        write_map(path, object_layer(instance, instance | own, instance | {"gid": 4}))
    ).objects

    assert (plain.name, plain.class_name, plain.x, plain.width, plain.height, plain.rotation) == (
        "box",
        "chest",
        5,
        8,
        4,
        90,
    )
    assert (changed.name, changed.rotation) == ("mine", 0)
    assert changed.properties == {"a": 1, "b": 2, "c": 3, "d": {"x": 1, "y": 2}}
    assert np.array_equal([plain.tile.pixels, retiled.tile.pixels], TILES[[1, 3]])


def test_groups_fold_into_their_layers(path):
    inner = {"type": "group", "offsetx": 1, "opacity": 0.5, "layers": [object_layer({"class": "npc"}, offsety=3)]}
    outer = {"type": "group", "offsetx": 2, "visible": False, "tintcolor": "#ff0000", "layers": [inner]}
    tiled = read(write_map(path, outer, tile_layer(GIDS)))
    first, second = tiled.layers
    assert (first.offset, first.visible, first.tint) == ((3, 3), False, (1, 0, 0, 0.5))
    assert (second.offset, second.visible) == ((0, 0), True)
    assert [thing.class_name for thing in tiled.objects] == ["npc"]


def test_a_repeated_id_only_warns(path, caplog):
    assert len(read(write_map(path, object_layer({"id": 4}, {"id": 4}, {"id": 5}))).objects) == 3
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert "the id 4;" in caplog.text


@pytest.mark.parametrize("orientation", ["isometric", "staggered", "hexagonal", "oblique"])
def test_other_orientations_are_refused(path, orientation):
    assert f"orientation is {orientation}; only orthogonal" in refusal(write_map(path, orientation=orientation))


def packed(data):
    return base64.b64encode(data).decode()


@pytest.mark.parametrize(
    ("layer", "says"),
    [
        (tile_layer(GIDS, data=[1, 2]), "layer 'tiles': 3 x 2 tiles are declared, but the data holds only 2"),
        (tile_layer(GIDS, "zlib", data=encoded([1] * 7, "zlib")), "holds more"),
        (tile_layer(GIDS, "zstd", data=encoded([1] * 70_000, "zstd")), "holds more"),
        (tile_layer(GIDS, data="1,2,x,4,5,6"), "cell 3 is 'x'"),
        (tile_layer(GIDS, data="1,2,3,-4,5,6"), "cell 4 is '-4'"),
        (tile_layer(GIDS, "base64", data="a*b"), "not base64"),
        (tile_layer(GIDS, "zlib", data=packed(b"nonsense")), "zlib data is damaged"),
        (tile_layer(GIDS, "zstd", data=packed(b"nonsense")), "zstd data is damaged"),
        (tile_layer(GIDS, "zlib", data=packed(zlib.compress(bytes(24))[:-3])), "cut short"),
        (tile_layer(GIDS, "zlib", compression="lzma"), "'lzma' is not zlib, gzip or zstd"),
        (tile_layer([[0, 0, 0], [0, 1, 7 | X]]), "column 2, row 1: no tileset has the tile 7"),
        (tile_layer(GIDS, width=100_000, height=100_000), "over the limit of 16,777,216"),
        (tile_layer(GIDS, tintcolor="red"), "'red' is not a colour"),
        (object_layer({"gid": 99}), "object 1: no tileset has the tile 99"),
        (object_layer({"x": "left"}), "layers[0].objects[0].x: expected float"),
        (object_layer({"x": "nan"}), "layers[0].objects[0].x"),
        (object_layer({"template": "gone.tx"}), "refers to 'gone.tx'"),
        (object_layer({"name": "a", "properties": properties(n=("int", "many"))}), "object 'a': the property 'n'"),
        ({"type": "imagelayer", "image": "gone.png"}, "refers to 'gone.png'"),
    ],
)
def test_a_bad_layer_names_its_file_place_and_cause(path, layer, says):
    message = refusal(write_map(path, layer))
    assert message.startswith(str(path))
    assert says in message


def test_an_error_in_xml_has_its_line(tmp_path):
    path = write_map(tmp_path / "map.tmx", object_layer({}, {"width": "wide"}))
    line = next(number for number, text in enumerate(path.read_text().splitlines(), 1) if "wide" in text)
    assert f": line {line}: " in refusal(path)


def test_a_file_that_is_cut_anywhere_is_refused(path):
    whole = write_map(path, tile_layer(GIDS, "zlib"), object_layer({"gid": 1})).read_bytes()
    for length in range(0, len(whole) - 1, 13):
        path.write_bytes(whole[:length])
        assert refusal(path).startswith(str(path))


def test_a_tileset_is_not_a_map(tmp_path):
    assert "holds a 'tileset', not a Tiled map" in refusal(write(tmp_path / "a.tsx", "tileset", SHEET))


def test_entities_are_refused(tmp_path):
    (tmp_path / "a.tmx").write_text('<!DOCTYPE map [<!ENTITY name "x">]><map class="&name;"/>')
    assert "declares an XML entity" in refusal(tmp_path / "a.tmx")


def test_files_that_refer_to_themselves_are_refused(path):
    write(path.parent / "loop.tsx", "tileset", {"source": "loop.tsx"})
    assert "holds no tiles" in refusal(write_map(path, tilesets=[{"source": "loop.tsx"}]))

    write(path.parent / "loop.tx", "template", {"object": {"template": "loop.tx"}})
    assert "refers to a template in turn" in refusal(write_map(path, object_layer({"template": "loop.tx"})))

    write(path.parent / "a.tx", "template", {"tileset": {"source": "a.tsx"}, "object": {"gid": 1}})
    write(
        path.parent / "a.tsx",
        "tileset",
        SHEET | {"tiles": [{"id": 0, "objectgroup": {"objects": [{"template": "a.tx"}]}}]},
    )
    assert "refers to itself" in refusal(write_map(path, tilesets=[{"source": "a.tsx"}]))


def test_sizes_are_limited_on_both_sides(path):
    assert read(write_map(path, size=(4096, 4096))).width == 4096
    assert "tiles in a map is over the limit" in refusal(write_map(path, size=(4097, 4096)))
    assert "make it 1 x 1" in refusal(write_map(path, size=(0, 5)))

    far_apart = tile_layer([[1]], chunks_at=(0, 0))
    far_apart["chunks"] += tile_layer([[1]], chunks_at=(10**6, 10**6))["chunks"]
    assert "tiles in a map is over the limit" in refusal(write_map(path, far_apart, infinite=True))
