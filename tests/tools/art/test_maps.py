"""The committed maps and ground textures, as a game meets them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine.base.lifetime import Scopes
from engine.managers.data import DataMgr
from engine.managers.map import MapMgr
from tools.art.catalogue import ASSETS, BUILDINGS, MAPS, SMALL_PROPS, TEXTURES
from tools.art.maps import arena, field, valley, village
from tools.art.maps.grid import around, at

HERO_RADIUS = 0.45
PLACED_BY_THE_GAME = {"nest", "sails"}


@pytest.fixture
def data(user_dir):
    scopes = Scopes()
    yield scopes, DataMgr(scopes, [ASSETS], {}, user_dir, deterministic=True)
    scopes.program.close()


@pytest.fixture
def load(data):
    level = MapMgr(*data)

    def load(name):
        level.load(f"maps/{name}.tmj")
        return level

    return load


@pytest.mark.parametrize("name", MAPS)
def test_the_hero_can_walk_to_every_spawn_and_portal(load, name):
    level = load(name)
    start = level.object("hero").position
    goals = [thing for thing in level.objects("spawn") + level.objects("portal") if not thing.name.startswith("title")]
    assert len(goals) > 1
    for goal in goals:
        assert level.is_open([goal.position], HERO_RADIUS).all(), goal.name
        way = level.path(start, goal.position, HERO_RADIUS)
        assert way is not None, goal.name
        assert way[-1] == pytest.approx(goal.position, abs=0.01), goal.name


@pytest.mark.parametrize(
    ("name", "radius"), [("village", village.BOUNDARY), ("field", field.BOUNDARY), ("boss", arena.RADIUS)]
)
def test_no_way_leads_off_a_map(load, name, radius):
    level = load(name)
    centre = np.array(level.bounds[2:]) / 2
    outside = [around(centre, radius + 2, bearing) for bearing in range(0, 360, 10)]
    assert np.isinf(level.flow_field(level.object("hero").position).distances(outside)).all()


@pytest.mark.parametrize(("name", "other"), [("village", "field"), ("field", "village")])
def test_one_who_comes_through_a_portal_faces_away_from_the_way_back(load, name, other):
    leads = load(name).object(f"to_{other}").properties
    level = load(leads["map"])
    arrival, way_back = level.object(leads["spawn"]), level.object(f"to_{name}")
    behind = around(arrival.position, -8.5, np.degrees(arrival.yaw))  # where the camera is
    assert 1.5 < np.linalg.norm(np.subtract(behind, way_back.position)) < 4


def test_the_arena_is_level_and_clear(load):
    level = load("boss")
    floor = [around(arena.CENTRE, radius, bearing) for radius in range(17) for bearing in range(0, 360, 5)]
    assert level.is_open(floor, HERO_RADIUS).all()
    assert level.heights(floor) == pytest.approx(0, abs=0.001)


def test_mobs_start_inside_the_boundary(load):
    level = load("field")
    places = level.random_points(np.random.default_rng(0), 500, within=level.object("mobs"))
    assert np.linalg.norm(places - valley.CENTRE, axis=1).max() < field.BOUNDARY - 2


def test_the_hero_can_walk_through_the_gate_but_not_into_the_pond(load):
    level = load("field")
    start = level.object("hero").position
    assert level.is_open([start, valley.GATE, valley.POND], 0.5).tolist() == [True, True, False]
    way = np.vstack([start, level.path(start, valley.SHRINE)])
    assert np.linalg.norm(np.diff(way, axis=0), axis=1).sum() < 1.05 * np.linalg.norm(way[-1] - way[0])


@pytest.mark.slow
@pytest.mark.parametrize("name", MAPS)
def test_the_engine_sees_a_map_as_it_was_planned(load, name):
    level, plan = load(name), MAPS[name]()
    places = np.random.default_rng(0).integers(0, plan.size, (50, 2))
    assert level.heights(places) == pytest.approx([at(plan.heights, place) for place in places], abs=0.01)
    read = np.array([thing.position for thing in level.objects("prop")])
    assert read == pytest.approx(np.array([(prop.x, prop.z) for prop in plan.props]), abs=0.1)


def test_every_prop_is_used(load):
    placed = {Path(thing.model).stem for name in MAPS for thing in load(name).objects("prop")}
    assert placed | PLACED_BY_THE_GAME == {*SMALL_PROPS, *BUILDINGS}


@pytest.mark.parametrize(("props", "budget"), [(SMALL_PROPS, 500), (BUILDINGS, 2000)])
def test_props_keep_to_their_triangle_budgets(data, props, budget):
    for name in props:
        assert data[1].model(f"models/{name}.glb").value.triangle_count <= budget, name


@pytest.mark.parametrize("name", TEXTURES)
def test_a_ground_texture_tiles(name):
    pixels = np.asarray(Image.open(ASSETS / "textures" / f"{name}.png"), float)
    for rows in pixels, pixels.swapaxes(0, 1):
        assert np.abs(rows[0] - rows[-1]).mean() <= np.abs(np.diff(rows, axis=0)).mean(axis=(1, 2)).max()
