import math
from types import SimpleNamespace

import numpy as np
import pytest

from engine import ContentError, EngineError, FreedError, Level, MapObject, Material, Shape, Terrain
from tests.content.tiled.files import (
    DIAGONAL,
    SHEET,
    X,
    mosaic,
    object_layer,
    png,
    properties,
    tile_layer,
    write,
    write_map,
)
from tests.managers.playground import block, level
from tests.support import enter, leave

MODEL = ("file", "../figure.glb")


@pytest.fixture(params=["tmx", "tmj"])
def load(request, owner, tmp_path):
    """Load a map of 10 x 10 tiles, each 4 pixels and, unless a property says otherwise, 1 metre wide."""

    def load(*layers, size=(10, 10), **fields):
        write_map(tmp_path / "maps" / f"a.{request.param}", *layers, size=size, **fields)
        owner.map.clear()
        owner.map.load(f"maps/a.{request.param}")
        return owner.map

    return load


def crowds(owner):
    """The drawn entities, by model and material."""
    owner.frame()
    [drawn], found = owner.draw.entity_sets, []
    for number, style in enumerate(drawn.styles):
        matrices, tints = (column[drawn.style_of == number] for column in (drawn.hierarchy.matrices, drawn.tints))
        scales = matrices[:, 1, 1:2]
        columns = {"positions": matrices[:, :, 3], "facings": matrices[:, ::2, 2] / scales, "scales": scales}
        found.append(SimpleNamespace(asset=style.asset, material=style.material, tints=tints, **columns))
    return [group for group in found if len(group.tints)]


def test_any_map_is_textured_ground(owner, load):
    loaded = load(tile_layer([[1, 2, 3], [4, 5, 6]]), size=(3, 2), properties=properties(tile_size=2.0, music="calm"))
    assert (loaded.bounds, loaded.properties["music"]) == ((0, 0, 6, 4), "calm")
    owner.frame()
    [(terrain, _)] = owner.draw.terrains
    assert np.array_equal(terrain.picture.value.pixels, mosaic([[1, 2, 3], [4, 5, 6]]))


def test_a_list_with_one_bad_object_adds_nothing(owner):
    owner.map.use(level())
    good = MapObject(Shape.point((3, 3)), model="figure.glb")
    with pytest.raises(ValueError, match="scale"):
        owner.map.add([good, MapObject(Shape.point((5, 5)), model="figure.glb", material=Material(), scale=1e30)])
    assert (owner.map.objects(), crowds(owner)) == ([], [])
    owner.map.add([good])
    assert [len(group.positions) for group in crowds(owner)] == [1]


def test_an_infinite_map_keeps_its_origin(load):
    start = object_layer({"name": "start", "x": 8, "y": 8})
    loaded = load(tile_layer([[1, 1, 1, 1]] * 2, chunks_at=(-2, 12)), start, infinite=True)
    assert (loaded.bounds, tuple(loaded.object("start").position)) == ((-2, -4, 2, -2), (2, 8))


def test_the_top_of_a_height_map_is_the_far_side(load, tmp_path):
    image = png(tmp_path / "maps/h.png", [[65535, 0], [0, 1]], np.uint16)
    loaded = load(properties=properties(height_map=("file", image), height_scale=8.0, height_offset=-2.0))
    assert loaded.heights([(0, 10), (10, 10), (10, 0)]) == pytest.approx([6, -2, -2 + 8 / 65535], abs=1e-6)


def test_a_splat_map_weighs_its_textures(load, tmp_path):
    splat = png(tmp_path / "maps/s.png", [[(255, 0, 0, 0)], [(0, 0, 255, 0)]])
    fields = properties(splat_map=splat, ground_0="sheet.png", ground_2="s.png", ground_repeat=3.0, water_level=1.5)
    loaded = load(properties=fields)
    assert [(layer.image.value.size, layer.size) for layer in loaded.terrain.layers] == [((12, 8), 3), ((1, 2), 3)]
    assert loaded.terrain.splat.tolist() == [[[0, 1]], [[1, 0]]]
    assert loaded.water.level == 1.5


@pytest.mark.parametrize(
    ("fields", "inside", "outside"),
    [
        ({"width": 16, "height": 4}, (5.9, 7.1), (5.9, 6.9)),
        ({"width": 16, "height": 4, "rotation": 90}, (1.1, 4.1), (2.1, 4.1)),
        ({"width": 16, "height": 8, "ellipse": True}, (5.9, 7), (5.8, 7.8)),
        ({"width": 16, "height": 8, "capsule": True}, (5, 7.9), (5.9, 7.9)),
        ({"polygon": [{"x": 0, "y": 0}, {"x": 16, "y": 0}, {"x": 0, "y": 16}]}, (3, 7), (5, 5)),
        ({"polyline": [{"x": 0, "y": 0}, {"x": 16, "y": 0}, {"x": 0, "y": 16}]}, (4, 6), (3, 7)),
        ({"gid": 1, "width": 8, "height": 4}, (3.9, 8.9), (3.9, 7.9)),
    ],
)
def test_solid_shapes_lie_where_they_were_drawn(load, fields, inside, outside):
    loaded = load(object_layer({"type": "solid", "x": 4, "y": 8} | fields, offsetx=4))
    assert loaded.is_open([inside, outside]).tolist() == [False, True]


def test_props_stand_on_the_ground_and_block(owner, load):
    tree = properties(model=MODEL, radius=0.5, scale=2.0, yaw=90.0, lift=0.25, tint=("color", "#ff0000"))
    things = object_layer(
        {"type": "prop", "x": 8, "y": 8, "point": True, "properties": tree},
        {"x": 24, "y": 24, "width": 8, "height": 4, "properties": properties(model=MODEL)},
        {"x": 8, "y": 32, "point": True, "properties": properties(model=MODEL, sway=0.1)},
    )
    loaded = load(things, properties=properties(height_offset=3.0))
    still, swaying = crowds(owner)
    assert (still.asset.name, swaying.material.sway) == ("figure.glb", 0.1)
    assert still.positions.tolist() == [[2, 3.25, 8], [7, 3, 3.5]]
    assert still.facings == pytest.approx(np.array([(1, 0), (0, 1)]), abs=1e-6)
    assert (still.scales[:, 0].round(5).tolist(), still.tints.tolist()) == ([2, 1], [[1, 0, 0, 1], [1, 1, 1, 1]])
    assert loaded.is_open([(2.9, 8), (3.1, 8), (7.9, 3.9), (2, 2)]).tolist() == [False, True, False, True]
    assert loaded.raycast((5, 4, 8), (-1, 0, 0)).distance == pytest.approx(2)


@pytest.mark.parametrize(("radius", "scale", "blocks"), [(0.5, 1.0, False), (0.5, 2.0, True), (1.5, 1.0, True)])
def test_the_camera_passes_a_trunk_but_stays_out_of_a_boulder(load, radius, scale, blocks):
    settings = properties(model=MODEL, radius=radius, scale=scale)
    loaded = load(object_layer({"type": "prop", "x": 16, "y": 16, "point": True, "properties": settings}))
    assert (loaded.raycast((8, 1, 6), (-1, 0, 0), camera=True) is not None) == blocks
    assert (tuple(loaded.keep_clear((4.2, 1, 6), 0.3)) != pytest.approx((4.2, 1, 6))) == blocks


def test_tiles_block_by_property_by_layer_and_by_outline(load):
    left_half = {"objects": [{"x": 0, "y": 0, "width": 2, "height": 4}]}
    tiles = [
        {"id": 1, "properties": properties(solid=True, height=1.0)},
        {"id": 2, "objectgroup": left_half},
        {"id": 3, "properties": properties(solid=True, blocks_rays=False)},
    ]
    hidden = tile_layer([[0] * 5, [1, 0, 0, 0, 0]], visible=False, properties=properties(solid=True))
    loaded = load(tile_layer([[1, 2, 3, 3 | X, 4]]), hidden, tilesets=[SHEET | {"tiles": tiles}])
    row = [(x, 9.5) for x in (0.5, 1.5, 2.25, 2.75, 3.25, 3.75, 4.5)]
    assert loaded.is_open(row).tolist() == [True, False, False, True, True, False, False]
    assert loaded.is_open([(0.5, 8.5), (1.5, 8.5)]).tolist() == [False, True]
    assert loaded.floor(1.5, 9.5) == 1
    assert loaded.raycast((8, 1, 9.5), (-1, 0, 0)).distance == pytest.approx(4)


def test_a_tile_object_blocks_by_its_tiles_outline(load):
    tiles = [{"id": 0, "objectgroup": {"objects": [{"x": 0, "y": 0, "width": 2, "height": 4}]}}]
    mirrored = object_layer({"gid": 1 | X, "x": 8, "y": 16, "width": 16, "height": 8})
    loaded = load(mirrored, tilesets=[SHEET | {"tiles": tiles}])
    assert loaded.is_open([(3.9, 7), (4.1, 7), (5.9, 7.9)]).tolist() == [True, False, False]


def test_a_tile_with_a_model_places_it_in_each_cell(owner, load):
    load(
        tile_layer([[1, 2, 1, 1 | DIAGONAL | X]]),
        tilesets=[SHEET | {"tiles": [{"id": 0, "properties": properties(model=MODEL)}]}],
    )
    [walls] = crowds(owner)
    assert walls.positions.tolist() == [[0.5, 0, 9.5], [2.5, 0, 9.5], [3.5, 0, 9.5]]
    assert walls.facings == pytest.approx(np.array([(0, 1), (0, 1), (1, 0)]), abs=1e-6)


def test_objects_are_found_by_class_name_id_and_place(load, tmp_path):
    write(
        tmp_path / "kit/door.tx",
        "template",
        {"object": {"type": "portal", "properties": properties(map=("file", "b.tmx"))}},
    )
    loaded = load(
        object_layer(
            {"name": "start", "type": "spawn", "x": 4, "y": 4, "point": True, "properties": properties(yaw=180.0)},
            {"name": "door", "template": "../kit/door.tx", "x": 0, "y": 0, "width": 8, "height": 8},
        )
    )
    start, door = loaded.objects()
    assert loaded.objects("spawn") == [loaded.object("start")] == [loaded.object(1)] == [start]
    assert (tuple(start.position), start.yaw) == ((1, 9), pytest.approx(math.pi))
    assert (loaded.objects_at((1.5, 8.5)), door.properties) == ([door], {"map": "kit/b.tmx"})
    with pytest.raises(EngineError, match="no object 'strat'; did you mean 'start'"):
        loaded.object("strat")


def test_an_unknown_class_warns_once_and_loads(owner, load, caplog):
    foreign = {"type": "chest", "properties": properties(height="tall", model="deluxe")}
    name = load(object_layer(foreign, foreign)).name
    assert len(owner.map.objects("chest")) == 2
    assert ["'chest'" in message for message in caplog.messages] == [True]
    caplog.clear()
    owner.map.declare("chest")
    owner.map.load(name)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        (properties(model=MODEL, scale=0.0), "object 'oak': the property scale: expected float >= 0.001"),
        (properties(model=("file", "gone.glb")), "refers to 'gone.glb'"),
        (properties(model=("file", "../../other.glb")), "outside the asset folders"),
        (properties(model=("file", "sheet.png")), "sheet.png"),
    ],
)
def test_a_bad_map_leaves_the_old_one_in_place(owner, tmp_path, fields, says):
    owner.map.use(level(), "old")
    write_map(tmp_path / "maps/a.tmj", object_layer({"name": "oak", "type": "prop", "properties": fields}))
    with pytest.raises(ContentError, match=says):
        owner.map.load("maps/a.tmj")
    assert owner.map.name == "old"


def test_a_scenes_map_leaves_with_it(owner, tmp_path):
    write_map(tmp_path / "maps/a.tmj", tile_layer([[1]]), object_layer({"properties": properties(model=MODEL)}))
    enter(owner, lambda: owner.map.use(level(), "below"))
    owner.map.ground_material = material = Material(lighting="toon")
    enter(owner, lambda: owner.map.load("maps/a.tmj"))
    held = [owner.map.terrain.picture.key, crowds(owner)[0].asset.key]
    assert (owner.map.name, owner.map.ground_material) == ("maps/a.tmj", None)

    leave(owner)
    assert (owner.map.name, owner.map.ground_material) == ("below", material)
    assert [key.alive for key in held] == [False, False]

    enter(owner, lambda: None)
    owner.frame()
    assert not owner.draw.terrains  # a full scene covers it


def test_a_map_can_be_read_ahead(owner, tmp_path):
    path = write_map(tmp_path / "maps/a.tmj", tile_layer([[1]]))
    owner.map.preload("maps/a.tmj")
    owner.step()
    path.unlink()
    owner.map.load("maps/a.tmj")
    assert owner.map.bounds == (0, 0, 3, 2)


def test_an_edited_map_is_followed_and_sets_off_no_trigger(owner, tmp_path):
    trigger = object_layer({"type": "trigger", "width": 8, "height": 8})
    path, calls = write_map(tmp_path / "maps/a.tmj", trigger), []
    owner.map.load("maps/a.tmj")
    owner.map.watch((1, 1), lambda _: calls.append("enter"), lambda _: calls.append("leave"))
    owner.map.on_reload(lambda: calls.append(owner.map.bounds))
    owner.step()
    owner.data.reload_files([write_map(path, trigger, size=(7, 2))])
    owner.step(2)
    assert calls == ["enter", (0, 0, 7, 2)]


def test_triggers_report_each_entry_and_exit_once(owner):
    zone = MapObject(Shape.circle((5, 5), 2), "zone", "trigger")
    owner.map.use(level(zone, MapObject(Shape.circle((5, 5), 9), "unwatched", "spawn")))
    place, calls = [1, 5], []
    watch = owner.map.watch(
        place, lambda thing: calls.append(("in", thing)), lambda thing: calls.append(("out", thing))
    )
    for place[0] in (1, 4, 5, 6, 8, 9):
        owner.step()
    watch.release()
    place[0] = 5
    owner.step()
    assert calls == [("in", zone), ("out", zone)]


def test_one_who_arrives_on_a_portal_is_not_sent_back(owner):
    levels = [level(MapObject(Shape.box((5, 5), (2, 2)), class_name="portal", properties={"to": to})) for to in (1, 0)]
    owner.map.use(levels[0], "0")
    place, visited = [1, 5], []
    owner.map.watch(place, lambda portal: owner.map.use(levels[to := portal.properties["to"]], str(to)))
    for place[0] in (1, 5, 5, 5, 8, 5):
        owner.step()
        visited.append(owner.map.name)
    assert "".join(visited) == "011110"


def test_the_hash_covers_what_is_on_the_map(owner):
    def hash_of(made):
        owner.map.use(made)
        return owner.state_hash()

    levels = [level(), level(block(1, 1, 2, 2)), level(block(1, 1, 2, 2, height=1)), level(ground=lambda x, z: x)]
    assert len(set(map(hash_of, levels))) == 4
    assert hash_of(level(block(1, 1, 2, 2))) == hash_of(levels[1])


def test_a_freed_manager_names_itself(owner):
    kept = owner.map
    kept.use(level())
    owner.all_free()
    with pytest.raises(FreedError, match="map manager"):
        kept.heights([(0, 0)])


def test_a_games_own_property_that_shares_a_name_with_ours_only_warns(load, caplog):
    guard = {"type": "guard", "x": 4, "y": 4, "properties": properties(yaw="north")}
    crate = {"x": 8, "y": 8, "width": 4, "height": 4, "properties": properties(solid=True, height="tall", scale=2.0)}
    guard, crate = load(object_layer(guard, crate)).objects()
    assert (guard.yaw, guard.properties["yaw"], crate.solid, crate.height) == (0, "north", True, 6)
    assert caplog.text.count("so the engine ignores it") == 2


def test_a_tint_may_be_typed_as_text(load):
    prop = {"x": 4, "y": 4, "properties": properties(model=MODEL, tint="#ff0000")}
    assert load(object_layer(prop)).objects()[0].tint == (1, 0, 0, 1)


def test_the_tileset_that_is_built_into_tiled_is_blank(load, caplog):
    tilesets = [SHEET, {"firstgid": 7, "source": ":/automap-tiles.tsx"}]
    pixels = load(tile_layer([[1, 8]]), size=(2, 1), tilesets=tilesets).terrain.picture.value.pixels
    assert np.array_equal(pixels, mosaic([[1, 0]]))
    assert "part of Tiled" in caplog.text


def test_a_hidden_scene_s_map_is_out_of_reach(owner):
    wall = block(4, 0, 5, 20)
    enter(owner, lambda: owner.map.use(level(wall, ground=lambda x, z: 0 * x + 2)))
    enter(owner, lambda: None, overlay=True)
    assert owner.map.height(1, 1) == 2
    enter(owner, lambda: owner.map.remove(wall))
    assert (owner.map.name, owner.map.height(1, 1), owner.map.raycast((1, 3, 1), (1, 0, 0))) == (None, 0, None)
    leave(owner)
    assert owner.map.objects() == [wall]


def test_arrays_that_a_map_has_taken_are_read_only_copies(owner):
    heights, walls, copies = np.zeros((9, 9)), np.zeros((4, 4), bool), np.zeros((1, 2))
    made = Level(Terrain(heights, (16, 16), splat=np.ones((2, 2, 1))), [block(0, 0, 1, 1, copies=copies)], walls=walls)
    owner.map.use(made)
    for array in (owner.map.terrain.heights, made.terrain.splat, made.walls, made.objects[0].copies):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 3
    heights[:] = 5  # the game may use its own array for the next level
    assert owner.map.height(8, 8) == owner.map.terrain.heights[4, 4] == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: Shape.circle((0, math.nan), 1),
        lambda: Shape.circle((0, 0), math.inf),
        lambda: Shape.polygon([(0, 0), (1, math.inf), (1, 1)]),
        lambda: block(0, 0, 1, 1, lift=math.nan),
        lambda: block(0, 0, 1, 1, copies=np.array([(0, math.nan)])),
        lambda: level(ground=lambda x, z: x * math.nan),
        lambda: level(water_level=math.nan),
        lambda: Terrain(np.zeros((2, 2)), (math.inf, 1)),
    ],
)
def test_a_number_that_is_not_finite_is_refused(make):
    with pytest.raises(ValueError, match="finite"):
        make()


def test_a_tiled_trigger_has_a_height_and_a_solid_point_takes_its_model_s_shape(load):
    box = properties(model=("file", "../figure.glb"), solid=True)
    things = object_layer(
        {"type": "trigger", "width": 8, "height": 8, "properties": properties(height=9.0)},
        {"x": 20, "y": 20, "point": True, "properties": box},
        {"x": 28, "y": 20, "point": True, "properties": properties(model=MODEL)},
    )
    trigger, statue, flower = load(things).objects()
    assert (trigger.height, statue.solid, flower.solid) == (9, True, False)
