"""Particles, trails and debug lines."""

import numpy as np
import pytest

from engine.content.assets import Asset
from engine.render.draw_list import DrawList
from engine.render.emitter import Emitter
from tests.render.studio import BLACK, BLUE, GREEN, RED, WHITE, at, model, picture
from tests.support import floats

ORIGIN = floats((0, 0, 0))


def test_particles_cover_from_the_back_and_glowing_ones_add(studio):
    studio.draw.particles([(-2, 0, 0)], 2, (*RED, 0.5))
    studio.draw.particles([(-2, 0, 1), (2, 0, 1)], 2, GREEN)
    studio.draw.particles([(2, 0, 0)], 2, BLUE, glow=0.5)
    photo = studio.shoot()
    photo.expect((0.5 * 0.3, 0.5 * 0.3, 0), -2)  # they are lit as the ground is, and this sun only grazes that
    photo.expect((0, 0.3, 0.5), 2)
    photo.expect(BLACK, 2.9, 0.9)
    assert studio.draw_calls == 1


def test_a_particle_shows_its_image_upright_and_hides_behind_solids(studio):
    image = Asset.of(picture(*[[RED] * 4 + [GREEN] * 4] * 4, *[[BLUE] * 8] * 4))
    studio.draw.particles([(0, 0, 1)], 4, image=image, glow=1)
    studio.draw.model(model(), at(1, -1))
    photo = studio.shoot()
    assert photo.covered() == (-2, -2, 2, 2)
    for color, x, y in ((RED, -1, 1), (GREEN, 1, 1), (BLUE, -1, -1), (WHITE, 1, -1)):
        photo.expect(color, x, y)


def test_a_trail_fades_with_age_and_towards_its_inner_edge(studio):
    studio.draw.trail([(-4, -2, 0), (0, -2, 0), (4, -2, 0)], [(-4, 2, 0), (0, 2, 0), (4, 2, 0)], RED)
    photo = studio.shoot()
    for x in (-2, 0, 3):
        photo.expect(((x + 4 + 1 / 16) / 8, 0, 0), x, 1.7)
    photo.expect(BLACK, 3, -1.9)


@pytest.mark.parametrize("quality", ["low", "medium"])
def test_lines_keep_their_colour_and_may_show_through(studio, quality):
    studio.renderer.quality = quality
    studio.set(srgb=True, tone_mapping=True)
    studio.draw.model(model(unlit=True))
    studio.draw.line((-3, 0.45, 1), (3, 0.45, 1), (1, 0.4, 0.2))
    studio.draw.line([(-3, -0.55, 1)], [(3, -0.55, 1)], GREEN, on_top=True)
    photo = studio.shoot()
    photo.expect((1, 0.4, 0.2), 2, 0.45)
    photo.expect(WHITE, 0, 0.45)
    photo.expect(GREEN, 0, -0.55)


def test_a_burst_flies_as_a_thrown_thing_does():
    emitter = Emitter(count=5, life=10, velocity=(2, 3, 0), spread=0, gravity=4)
    swarm = emitter.burst(floats((1, 1, 1)), floats(2), np.zeros(1))
    np.testing.assert_allclose(swarm.positions, [(5, 1 + 6 - 8, 1)] * 5)
    slowed = Emitter(life=10, velocity=(2, 0, 0), spread=0, drag=0.5).burst(ORIGIN, floats(2), np.zeros(1))
    np.testing.assert_allclose(slowed.positions[:, 0], 4 * (1 - np.exp(-1)), rtol=1e-6)


def test_a_burst_lives_from_its_start_to_its_life_and_follows_its_ramps():
    emitter = Emitter(count=200, life=1, sizes=(1, 0), colors=(RED, (*BLUE, 0)))
    alive = [len(emitter.burst(ORIGIN, floats(age), np.zeros(1)).sizes) for age in (-0.1, 0, 0.59, 0.8, 1)]
    assert alive == [0, 200, 200, pytest.approx(100, abs=25), 0]
    _, sizes, colors = emitter.burst(ORIGIN, floats(0.3), np.zeros(1))
    assert 0.5 <= sizes.min() < sizes.max() <= 0.7
    np.testing.assert_allclose(colors, np.column_stack((sizes, 0 * sizes, 1 - sizes, sizes)), atol=1e-6)


def test_a_burst_depends_on_its_seed_alone():
    emitter = Emitter(count=4)
    alone = emitter.burst(ORIGIN, floats(0.2), np.array([7])).positions
    together = emitter.burst(ORIGIN.repeat(2, axis=0), floats(0.2, 0.2), np.array([3, 7])).positions
    np.testing.assert_array_equal(together[4:], alone)
    assert (together[:4] != alone).all()


def test_a_stream_is_steady_even_after_days():
    emitter = Emitter(count=300, life=2, velocity=(0, 1, 0), spread=0)
    for time in (0, 0.7, 300_000.3):
        heights = emitter.stream(ORIGIN, time, np.zeros(1)).positions[:, 1]
        assert len(heights) == pytest.approx(240, abs=25)
        assert len(np.unique(heights)) > 200
        assert 0 <= heights.min() < 0.1 < 1.6 < heights.max() < 2


def test_a_stream_with_a_seed_looks_the_same_wherever_it_is_in_the_list():
    def last_source(origins, **seeds):
        draw = DrawList()
        draw.stream(Emitter(count=4, spread=0.5), origins, **seeds)
        return [each for each in draw.particle_batches[0].positions.tolist() if each[0] > 5]

    alone = last_source([(9, 0, 0)], seeds=7)
    assert alone == last_source([(0, 0, 0), (9, 0, 0)], seeds=[1, 7]) != last_source([(0, 0, 0), (9, 0, 0)])
    assert alone
