import numpy as np
import pytest

from engine.content.search_path import Source
from engine.content.tiled import picture, read_map
from tests.content.tiled.files import DIAGONAL, SHEET, TILES, X, Y, mosaic, object_layer, png, tile_layer, write_map

RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


@pytest.fixture(params=["tmx", "tmj"])
def paint(request, tmp_path):
    def paint(*layers, **fields):
        tiled = read_map(Source(write_map(tmp_path / f"map.{request.param}", *layers, **fields)))
        return picture.paint(tiled, tiled.cells, lambda _: True).pixels

    return paint


def placed(*pieces):
    """A blank map of 3 x 2 tiles, with each opaque image laid at its x and y."""
    canvas = np.zeros((28, 32, 4), np.uint8)
    for image, x, y in pieces:
        canvas[10 + y :, 10 + x :][: image.shape[0], : image.shape[1]] = image
    return canvas[10:18, 10:22]


def collection(folder, **images):
    tiles = [{"id": int(name[1:]), "image": png(folder / f"{name}.png", pixels)} for name, pixels in images.items()]
    return {"firstgid": 1, "name": "things", "tiles": tiles}


def test_tiles_lie_as_in_the_editor(paint):
    assert np.array_equal(paint(tile_layer([[6, 0, 4], [0, 2, 1]])), mosaic([[6, 0, 4], [0, 2, 1]]))


@pytest.mark.parametrize(
    ("flips", "turn"),
    [
        (X, np.fliplr),
        (Y, np.flipud),
        (X | Y, lambda tile: np.rot90(tile, 2)),
        (DIAGONAL, lambda tile: tile.swapaxes(0, 1)),
        (DIAGONAL | X, lambda tile: np.rot90(tile, -1)),
        (DIAGONAL | Y, np.rot90),
        (DIAGONAL | X | Y, lambda tile: np.rot90(tile, 2).swapaxes(0, 1)),
        (1 << 28, lambda tile: tile),
    ],
)
def test_flip_bits(paint, flips, turn):
    assert np.array_equal(paint(tile_layer([[3 | flips]]), size=(1, 1)), turn(TILES[2]))


def test_layers_stack_with_their_offsets_and_hidden_ones_do_not_show(paint):
    layers = tile_layer([[1, 1]]), tile_layer([[2]], offsetx=-1, offsety=2), tile_layer([[3]], visible=False)
    assert np.array_equal(paint(*layers), placed((mosaic([[1, 1]]), 0, 0), (TILES[1], -1, 2)))


def test_opacity_and_tint(paint):
    pixels = paint(tile_layer([[1]]), tile_layer([[2]], opacity=0.25, tintcolor="#ff8000"), size=(1, 1))
    assert pixels[..., :3] == pytest.approx(TILES[0, ..., :3] * 0.75 + TILES[1, ..., :3] * (0.25, 0.125, 0), abs=1.5)


@pytest.mark.parametrize(
    ("mode", "formula"),
    [
        ("multiply", lambda a, b: a * b),
        ("add", lambda a, b: np.minimum(a + b, 1)),
        ("screen", lambda a, b: 1 - (1 - a) * (1 - b)),
        ("difference", lambda a, b: abs(a - b)),
        ("overlay", lambda a, b: np.where(a <= 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b))),
    ],
)
def test_blend_modes(paint, mode, formula):
    pixels = paint(tile_layer([[1, 0]]), tile_layer([[2, 3]], mode=mode), size=(2, 1))
    assert pixels[:, :4, :3] == pytest.approx(formula(*TILES[:2, ..., :3] / 255) * 255, abs=1)
    assert np.array_equal(pixels[:, 4:], TILES[2])


def test_a_transparent_colour_is_seen_through(paint, tmp_path):
    tileset = SHEET | {
        "image": png(tmp_path / "keyed.png", [[RED[:3], BLUE[:3]] * 2] * 4),
        "transparentcolor": "#ff0000",
    }
    assert paint(tile_layer([[1]]), tilesets=[tileset])[0, :2].tolist() == [list(CLEAR), list(BLUE)]


@pytest.mark.parametrize("order", ["right-down", "left-up"])
def test_large_tiles_grow_up_and_right_and_overlap_in_render_order(paint, tmp_path, order):
    one, two = mosaic([[1, 2], [3, 4]]), mosaic([[5, 6], [6, 5]])
    pixels = paint(tile_layer([[0, 0], [1, 8]]), tilesets=[collection(tmp_path, t0=one, t7=two)], renderorder=order)
    pieces = [(one, 0, 0), (two, 4, 0)]
    assert np.array_equal(pixels, placed(*pieces[:: 1 if order == "right-down" else -1]))


def test_a_tilesets_offset_moves_its_tiles(paint):
    pixels = paint(tile_layer([[0, 2]]), tilesets=[SHEET | {"tileoffset": {"x": -2, "y": 1}}])
    assert np.array_equal(pixels, placed((TILES[1], 2, 1)))


def test_tiles_can_be_scaled_to_the_grid(paint, tmp_path):
    tileset = collection(tmp_path, t0=np.full((1, 2, 4), RED)) | {"tilerendersize": "grid"}
    assert np.array_equal(paint(tile_layer([[1]]), tilesets=[tileset]), placed((np.full((4, 4, 4), RED), 0, 0)))
    fitted = paint(tile_layer([[1]]), tilesets=[tileset | {"fillmode": "preserve-aspect-fit"}])
    assert np.array_equal(fitted, placed((np.full((2, 4, 4), RED), 0, 1)))


def test_a_tile_can_be_part_of_an_image_and_shows_its_first_frame(paint):
    part = {"id": 3, "image": "sheet.png", "x": 8, "y": 4, "width": 4, "height": 4}
    animated = {"id": 0, "image": "sheet.png", "animation": [{"tileid": 3, "duration": 100}]}
    pixels = paint(tile_layer([[4, 1]]), tilesets=[{"firstgid": 1, "tiles": [part, animated]}], size=(2, 1))
    assert np.array_equal(pixels, mosaic([[6, 6]]))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, (TILES[0], 4, 0)),
        ({"gid": 1 | X}, (np.fliplr(TILES[0]), 4, 0)),
        ({"rotation": 90}, (np.rot90(TILES[0], -1), 4, 4)),
        ({"width": 8, "height": 4}, (TILES[0].repeat(2, axis=1), 4, 0)),
        ({"x": -1, "y": 2}, (TILES[0], -1, -2)),
    ],
)
def test_a_tile_object_stands_on_its_bottom_left_corner(paint, fields, expected):
    assert np.array_equal(paint(object_layer({"gid": 1, "x": 4, "y": 4} | fields)), placed(expected))


def test_a_tileset_can_align_its_objects(paint):
    pixels = paint(object_layer({"gid": 1, "x": 4, "y": 4}), tilesets=[SHEET | {"objectalignment": "center"}])
    assert np.array_equal(pixels, placed((TILES[0], 2, 2)))


@pytest.mark.parametrize("order", ["topdown", "index"])
def test_tile_objects_overlap_in_their_layers_order(paint, order):
    things = {"gid": 1, "x": 0, "y": 6}, {"gid": 2, "x": 1, "y": 4}, {"gid": 3, "x": 0, "y": 8, "visible": False}
    pieces = [(TILES[0], 0, 2), (TILES[1], 1, 0)]
    assert np.array_equal(
        paint(object_layer(*things, draworder=order)), placed(*pieces[:: 1 if order == "index" else -1])
    )


def test_image_layers_are_placed_and_repeated(paint, tmp_path):
    layer = {"type": "imagelayer", "image": png(tmp_path / "a.png", TILES[0])}
    assert np.array_equal(paint(layer | {"offsetx": 3, "offsety": 1}), placed((TILES[0], 3, 1)))
    assert np.array_equal(paint(layer | {"x": 3, "y": 1}), placed((TILES[0], 3, 1)))
    repeated = paint(layer | {"offsetx": 3, "offsety": 1, "repeatx": True})
    assert np.array_equal(repeated, placed((mosaic([[1] * 4]), -1, 1)))


def test_a_large_map_is_painted_with_smaller_tiles(paint, monkeypatch):
    monkeypatch.setattr(picture, "MOST_PIXELS", 6)
    averaged = mosaic([[1, 2, 3]] * 3).reshape(6, 2, 6, 2, 4).mean(axis=(1, 3))
    assert paint(tile_layer([[1, 2, 3]] * 3), size=(3, 3)) == pytest.approx(averaged, abs=1)
