"""Models that a game makes from arrays."""

import re

import numpy as np
import pytest

from engine import Asset, Model
from tests.render.studio import BLUE, GREEN, RED, WHITE, picture

CORNERS = (-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)
CLOCKWISE = (0, 1, 2), (0, 2, 3)
UVS = (0, 0), (1, 0), (1, 1), (0, 1)


def photograph(studio, *arguments, **keywords):
    studio.draw.model(Asset.of(Model.from_triangles(*arguments, **keywords)))
    return studio.shoot()


def test_a_clockwise_face_is_seen_and_lit_and_the_other_is_not(studio):
    photo = photograph(studio, CORNERS, CLOCKWISE)
    assert photo.covered() == (-1, -1, 1, 1)
    photo.expect(WHITE)
    assert photograph(studio, CORNERS, np.fliplr(CLOCKWISE)).is_black


def test_with_no_triangles_each_three_vertices_make_one(studio):
    photo = photograph(studio, CORNERS[:3], normals=(0, 2, 0))
    photo.expect(0.3, 0.5, 0.5)
    photo.expect(0, -0.5, -0.5)


def test_colours_are_srgb(studio):
    studio.set(srgb=True, lighting="unlit")
    photograph(studio, CORNERS, CLOCKWISE, colors=(0.8, 0.5, 0.2)).expect((0.8, 0.5, 0.2))


def test_an_image_is_upright(studio):
    image = picture(*[[RED] * 4 + [GREEN] * 4] * 4, *[[BLUE] * 4 + [WHITE] * 4] * 4)
    photo = photograph(studio, CORNERS, CLOCKWISE, uvs=UVS, image=image)
    for color, x, y in ((RED, -0.5, 0.5), (GREEN, 0.5, 0.5), (BLUE, -0.5, -0.5)):
        photo.expect(color, x, y)


def test_the_game_may_reuse_its_arrays(studio):
    positions, triangles = np.array(CORNERS, np.float32), np.array(CLOCKWISE, np.uint32)
    studio.draw.model(Asset.of(Model.from_triangles(positions, triangles)))
    positions[:], triangles[:] = 0, 0
    studio.shoot().expect(WHITE)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"positions": UVS}, "positions must have the shape [n, 3], not [4, 2]"),
        ({"positions": np.full((4, 3), np.nan)}, "positions must be finite"),
        ({"triangles": None}, "its corners are [4]"),
        ({"triangles": []}, "its corners are [0]"),
        ({"triangles": [(0, 1, 2, 3)] * 3}, "its corners are [3, 4]"),
        ({"triangles": [(0, 1, 4)]}, "from 0 to 3"),
        ({"triangles": [(0, 1, -1)]}, "from 0 to 3"),
        ({"triangles": [(0, 1, 1.5)]}, "from 0 to 3"),
        ({"uvs": UVS[:3]}, "uvs must have the shape [4, 2] or [2], not [3, 2]"),
        ({"colors": [(0, 0, 0)] * 3 + [(200, 0, 9)]}, "(200, 0, 9) by 255"),
        ({"image": picture([RED])}, "an image needs uvs"),
        ({"image": "road.png", "uvs": UVS}, "must be of the type Image"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(changes, message):
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        Model.from_triangles(**{"positions": CORNERS, "triangles": CLOCKWISE} | changes)
