"""Characters driven at random through random 3D levels, with Rapier's own queries as the judge."""

import math

import numpy as np
import pytest
from pyglm import glm

from engine import Level, Terrain
from tests.support import slow

SIDE = 16


def build(owner, random):
    """Hills or a floor, under boxes, sheets and round things at any angle, and a few flights of stairs."""
    world, is_hilly = owner.world, random.random() < 0.5
    heights = random.uniform(-1, 1, (9, 9)) * random.uniform(0, 2.5) * is_hilly
    owner.map.use(Level(Terrain(heights, (SIDE, SIDE))))
    for _ in range(45):
        model = str(random.choice(["box", "box", "box", "plane", "sphere", "cylinder", "cone", "capsule"]))
        turn = random.uniform(-math.pi, math.pi, 3) * random.choice([(0, 1, 0), (0.2, 1, 0.2), (1, 1, 1)])
        size = random.choice([0.05, 0.3, 1, 2, 4], 3) * random.uniform(0.7, 1.3, 3) * random.choice([1, -1], 3)
        collider = str(random.choice(["auto", "auto", "mesh"]))
        place = random.uniform((0, -0.5, 0), (SIDE, 4, SIDE))
        world.spawn(model, place, rotation=turn, scale=size, body="static", collider=collider)
    for _ in range(2):
        flight = world.spawn(None, random.uniform((2, -0.5, 2), (SIDE - 2, 0, SIDE - 2)), yaw=random.uniform(0, 7))
        rise, tread = random.uniform(0.1, 0.34), random.uniform(0.2, 0.6)
        for step in range(10):
            world.spawn("box", (0, rise * step, tread * step), scale=(2, rise, tread * 2), parent=flight, body="static")


def add_movers(owner, random):
    """Platforms and paddles that sweep through everything, and crates. They are on a layer that is not judged."""
    for _ in range(8):
        place, size = random.uniform((2, 0, 2), (SIDE - 2, 3, SIDE - 2)), random.choice([0.2, 1, 3], 3)
        speeds = {"velocity": random.uniform(-1.5, 1.5, 3), "angular_velocity": random.uniform(-1.5, 1.5, 3)}
        owner.world.spawn("box", place, scale=size, body="kinematic", layer="movers", **speeds)
    places = random.uniform((2, 6, 2), (SIDE - 2, 8, SIDE - 2), (10, 3))
    owner.world.spawn_many("box", places, scale=0.8, body="dynamic", layer="movers")


def spawn(owner, random):
    radius = random.uniform(0.25, 0.6)
    place = random.uniform((1, 9, 1), (SIDE - 1, 10, SIDE - 1))
    hero = owner.character.spawn(None, place, radius=radius, height=random.uniform(2 * radius + 0.5, 2.2))
    hero.body.max_slope = math.radians(random.uniform(35, 55))
    return hero


def middle(hero):
    return hero.position + glm.vec3(0, (hero.body.height + hero.body.step_height) / 2 + 0.1, 0)


def check(owner, hero, before, heroes):
    """Above its legs, and above the slope that they may be on, it touches nothing; and it has crossed nothing."""
    world, body, where = owner.world, hero.body, f"step {owner.time.steps}: {before} to {middle(hero)}"
    assert hero.y >= owner.map.height(hero.x, hero.z) - 1e-4, where
    judged = {"ignore": heroes, "layers": "default"}
    width = 2 * body.radius - 0.02
    top = hero.position + glm.vec3(0, body.height - body.radius, 0)
    assert world.overlap("sphere", top, size=width, **judged) == [], where
    axis = hero.position + glm.vec3(0, body.height / 2 + 0.02, 0)
    assert world.overlap("capsule", axis, size=(0.002, body.height - 0.06, 0.002), **judged) == [], where
    if (length := glm.distance(before, middle(hero))) > 1e-4:
        hit = world.raycast(before, middle(hero) - before, length, **judged)
        assert hit is None or hit.entity is None, where


@pytest.mark.parametrize("seed", [0, 1, *(slow(seed) for seed in range(2, 10))])
def test_none_ends_inside_a_collider_passes_through_one_or_is_stuck(owner, seed):
    random = np.random.default_rng(seed)
    build(owner, random)
    heroes = [spawn(owner, random) for _ in range(6)]
    for step in range(300):
        if step % 20 == 0:
            velocities = random.uniform(-7, 7, (len(heroes), 2))
        befores = [middle(hero) for hero in heroes]
        for hero, velocity, (jump, knock) in zip(heroes, velocities, random.random((len(heroes), 2)), strict=True):
            hero.move(velocity)
            if jump < 0.03:
                hero.jump(random.uniform(4, 10))
            if knock < 0.005:
                hero.knock_back(random.uniform(-12, 12, 2))
        owner.step()
        for hero, before in zip(heroes, befores, strict=True):
            check(owner, hero, before, heroes)

    # Wherever it comes to rest, it can jump, and that lifts it unless something is overhead.
    for hero in heroes:
        hero.solid = False
    waiting, launched = list(heroes), {}
    for _ in range(600):
        for hero in [hero for hero in waiting if hero.jump()]:
            waiting.remove(hero)
            launched[hero] = hero.position
        owner.step()
        for hero, start in launched.items():
            size = (2 * hero.body.radius + 0.1, hero.body.height, 2 * hero.body.radius + 0.1)
            overhead = start + glm.vec3(0, hero.body.height / 2 + 0.3, 0)
            assert hero.y > start.y + 0.1 or owner.world.overlap("box", overhead, size=size, ignore=heroes)
        launched = {}
        if not waiting:
            break
    assert waiting == []


@pytest.mark.parametrize("seed", [0, *(slow(seed) for seed in range(1, 5))])
def test_nothing_that_moves_forces_one_into_or_through_a_static_collider(owner, seed):
    random = np.random.default_rng(seed)
    build(owner, random)
    add_movers(owner, random)
    heroes = [spawn(owner, random) for _ in range(8)]
    for step in range(240):
        if step % 40 == 0:
            velocities = random.uniform(-4, 4, (len(heroes), 2))
        befores = [middle(hero) for hero in heroes]
        for hero, velocity in zip(heroes, velocities, strict=True):
            hero.move(velocity)
        owner.step()
        for hero, before in zip(heroes, befores, strict=True):
            check(owner, hero, before, heroes)


def test_a_run_repeats_exactly(owner):
    hashes = []
    for _ in range(2):
        owner.character.clear()
        owner.map.clear()
        random = np.random.default_rng(3)
        build(owner, random)
        heroes = [spawn(owner, random) for _ in range(12)]
        for _ in range(100):
            for hero in heroes:
                hero.move(random.uniform(-9, 9, 2))
            owner.step()
        hashes.append([(*hero.position, hero.yaw) for hero in heroes])
    assert hashes[0] == hashes[1]
