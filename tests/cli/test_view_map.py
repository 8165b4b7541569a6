import numpy as np
import pytest

from engine import cResourceMgr
from engine.cli import main
from engine.cli.view_map import MapView
from tests import support
from tests.content.tiled.files import SHEET, X, mosaic, object_layer, png, properties, tile_layer, write, write_map

GIDS = [[1, 2, 3], [6, 0, 4]]


def view(path):
    shot = path.with_name("shot.png")
    assert main(["view", str(path), "--headless", "--size", "156x156", "--screenshot", str(shot)]) == 0
    return support.pixels(shot)


class TestPictures:
    def test_a_flat_map_is_seen_whole_from_above_in_its_own_colours(self, tmp_path):
        pixels = view(write_map(tmp_path / "a.tmx", tile_layer(GIDS), backgroundcolor="#102030"))
        expected = mosaic(GIDS)[..., :3]
        expected[4:, 4:8] = 0x10, 0x20, 0x30
        # The map's 12 x 8 pixels fill 150 x 100 of the picture's.
        rows, columns = (start + (np.arange(count) + 0.5) * 12.5 for start, count in ((28, 8), (3, 12)))
        assert pixels[rows.astype(int)[:, None], columns.astype(int)] == pytest.approx(expected, abs=1)
        assert len(np.unique(pixels[:27].reshape(-1, 3), axis=0)) == 1

    def test_the_same_content_gives_the_same_pixels_however_it_is_stored(self, tmp_path):
        def thing(x, y):
            return object_layer({"gid": 5 | X, "x": x + 2.3, "y": y + 5.1, "width": 7, "rotation": 20})

        write(tmp_path / "set.tsj", "tileset", SHEET)
        plain = view(write_map(tmp_path / "a.tmx", tile_layer(GIDS), thing(0, 0)))
        with_margins = write_map(tmp_path / "b.tmj", tile_layer(np.pad(GIDS, 3), "zstd"), thing(12, 12), size=(9, 8))
        chunks = tile_layer(GIDS, "gzip", chunks_at=(-37, 1001))
        tilesets = [{"firstgid": 1, "source": "set.tsj"}]
        infinite = write_map(tmp_path / "c.tmx", chunks, thing(-148, 4004), infinite=True, tilesets=tilesets)
        assert np.array_equal(view(with_margins), plain)
        assert np.array_equal(view(infinite), plain)
        assert not np.array_equal(view(write_map(tmp_path / "d.tmx", tile_layer(GIDS))), plain)


def test_a_map_of_another_orientation_is_one_message(tmp_path, capsys):
    path = write_map(tmp_path / "a.tmx", orientation="isometric")
    assert main(["view", str(path), "--headless", "--driver", "null"]) == 1
    assert "only orthogonal maps" in capsys.readouterr().err


@pytest.fixture
def owner():
    with cResourceMgr.instance(headless=True, driver="null", size=(200, 100)) as owner:
        owner._graphics.render = lambda: None
        yield owner


def on_screen(owner, points):
    owner.frame()
    view = owner.draw.view
    return (np.column_stack([points, np.ones(len(points))]) @ np.array(view.projection * view.view).T)[:, :3]


def test_a_hilly_map_is_framed_with_its_peaks(owner, tmp_path):
    hills = properties(height_map=png(tmp_path / "h.png", [[255, 0], [0, 0]]), height_scale=30.0)
    owner.start(MapView(write_map(tmp_path / "a.tmx", size=(20, 10), properties=hills)))
    corners = on_screen(owner, [(0, 30, 10), (20, 0, 10), (0, 0, 0), (20, 0, 0)])
    assert 0.8 < np.abs(corners[:, :2]).max() < 1
    assert ((corners[:, 2] > 0) & (corners[:, 2] < 1)).all()


@pytest.mark.parametrize(
    ("extra", "columns"),
    [
        ({"type": "imagelayer", "image": "sheet.png", "offsetx": 9, "offsety": -30}, 3),
        (object_layer({"gid": 1, "x": 9, "y": 8}), 3),
        (object_layer({"x": 400, "y": 8}, {"gid": 1, "x": 400, "y": 8, "visible": False}), 3),
        (tile_layer([[0] * 9 + [1]], visible=False), 3),
        (object_layer({"gid": 1, "x": 12, "y": 8}), 4),
    ],
    ids=["image", "overhanging object", "unseen objects", "hidden layer", "object beyond the tiles"],
)
def test_a_map_is_framed_by_its_tiles(owner, tmp_path, extra, columns):
    owner.start(MapView(write_map(tmp_path / "a.tmx", tile_layer(GIDS), extra, size=(10, 10))))
    corners = on_screen(owner, [(0, 0, 0), (columns, 0, 2)])[:, :2]
    assert corners == pytest.approx(np.array([(-columns / 4, -1), (columns / 4, 1)]) / 1.04, abs=1e-4)


def test_the_view_can_be_steered_and_follows_edits(owner, tmp_path):
    path = write_map(tmp_path / "a.tmx", tile_layer(GIDS))
    owner.start(MapView(path, interactive=True))
    assert on_screen(owner, [(1.5, 0, 1)])[0, :2] == pytest.approx((0, 0), abs=1e-5)
    owner.key.press("d")
    assert on_screen(owner, [(1.5, 0, 1)])[0, 0] < -0.01

    owner.data.reload_files([write_map(path, tile_layer([[1]]))])
    owner.step()
    assert owner.map.bounds == (0, 0, 1, 1)


@pytest.mark.parametrize("button", ["mouse_left", "mouse_right"])
def test_a_drag_across_the_window_goes_as_far_however_dense_its_pixels(tmp_path, button):
    def dragged(density):
        with cResourceMgr.instance(headless=True, driver="null", size=(200 * density, 100 * density)) as owner:
            owner._graphics.render = lambda: None
            owner.start(MapView(write_map(tmp_path / "a.tmx", tile_layer(GIDS)), interactive=True))
            before = on_screen(owner, [(0, 0, 0)])
            owner.key.press(button)
            owner.key.move_mouse((20 * density, 0))
            return (on_screen(owner, [(0, 0, 0)]) - before)[0, :2]

    assert dragged(2) == pytest.approx(dragged(1), abs=1e-5)
    assert button == "mouse_left" or dragged(2) == pytest.approx((0.2, 0), abs=1e-5)
