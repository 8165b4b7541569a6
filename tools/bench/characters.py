"""Frames of animated characters that walk in curves among crates.

    GALLIUM_NOOP=1 python -m tools.bench.characters --peer emberframe --characters 200

Each is Ashvale's hero, with 25 joints, running, steered from Python on every step, and in view. The ground grows with
their number, and is not shown. Panda3D has a GPU-skinned `Actor` under Bullet's character controller.
"""

import argparse
import json
import math
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tools.bench.row import ROOT
from tools.bench.stopwatch import Stopwatch

MODEL, SIZE = ROOT / "assets/models/hero.glb", (1280, 720)
SPACING, SPEED, DT = 4.0, 3.0, 1 / 60
WARM_UP = 60  # steps


class Layout(NamedTuple):
    side: int
    """Of a square whose corner is at the origin."""
    heights: NDArray[np.float64] | None
    """At every metre, from -1 to 1. With none, the ground is one box."""
    starts: list[tuple[float, float]]
    crates: list[tuple[float, float]]


class Peer(NamedTuple):
    step: Callable[[list[tuple[float, float]]], object]
    """Takes each one's velocity."""
    places: Callable[[], list[tuple[float, float, float]]]


def lay_out(count: int, is_hilly: bool) -> Layout:
    columns = math.ceil(math.sqrt(count))
    side = round((columns + 4) * SPACING)
    starts = [((n % columns + 2.5) * SPACING, (n // columns + 2.5) * SPACING) for n in range(count)]
    x, z = np.meshgrid(*[np.arange(side + 1.0)] * 2)
    heights = (np.sin(x / 5) + np.cos(z / 3)) * 0.4 if is_hilly else None
    return Layout(side, heights, starts, [(x + SPACING / 2, z + SPACING / 2) for x, z in starts[::2]])


def emberframe(layout: Layout, has_bodies: bool, stack: ExitStack) -> Peer:
    from engine import Environment, Level, Terrain
    from tools.fresh import fresh_engine

    owner, side = stack.enter_context(fresh_engine(driver="gl", debug=False, size=SIZE)), layout.side
    owner.map.use(Level.empty() if layout.heights is None else Level(Terrain(layout.heights, (side, side))))
    if layout.heights is None:
        owner.world.spawn(None, (side / 2, -0.5, side / 2), scale=(side, 1, side), body="static")
    owner.world.spawn_many(None, [(x, 0, z) for x, z in layout.crates], scale=(1, 4, 1), body="static")
    if has_bodies:
        owner.world.spawn(None, (1, 2, 1), body="dynamic")
    owner.draw.environment = Environment.plain()
    owner.camera.fixed((side / 2, side * 1.2, side * 0.4), (side / 2, 0, side / 2))
    characters = [owner.character.spawn(MODEL, (x, 2, z)) for x, z in layout.starts]
    for number, character in enumerate(characters):
        character.play("run")
        character.animation_speed = 0.8 + 0.4 * number / len(characters)

    def step(velocities: list[tuple[float, float]]) -> None:
        for character, velocity in zip(characters, velocities, strict=True):
            character.move(velocity)
        owner.frame()

    return Peer(step, lambda: [(each.x, each.y, each.z) for each in characters])


def panda3d(layout: Layout, has_bodies: bool, stack: ExitStack) -> Peer:
    from direct.showbase.ShowBase import ShowBase
    from panda3d import bullet, core

    from tools.bench.horde import panda3d_peer, scene

    core.load_prc_file_data("", f"{panda3d_peer.CONFIG}win-size {SIZE[0]} {SIZE[1]}")
    base, world, half = ShowBase(windowType="offscreen"), bullet.BulletWorld(), layout.side / 2
    root, frame = base.render.attach_new_node("level"), panda3d_peer.as_peer(base, [], SIZE).frame
    base.render.set_shader_inputs(sun=scene.SUN)
    base.camLens.set_far(500)
    base.camera.set_pos(half, layout.side * 0.4, layout.side * 1.2)
    base.camera.look_at(half, half, 0)
    world.set_gravity((0, 0, -24))

    def add(node: object, *position: float) -> core.NodePath:
        (path := root.attach_new_node(node)).set_pos(*position)
        world.attach(node)
        return path

    def add_static(shape: object, *position: float) -> None:
        (node := bullet.BulletRigidBodyNode("static")).add_shape(shape)
        add(node, *position)

    if layout.heights is None:
        add_static(bullet.BulletBoxShape((half, half, 0.5)), half, half, -0.5)
    else:
        image = core.PNMImage(*layout.heights.shape, 1, 65535)
        for (row, column), height in np.ndenumerate(layout.heights[::-1]):
            image.set_gray(column, row, (height + 1) / 2)
        add_static(bullet.BulletHeightfieldShape(image, 2, bullet.ZUp), half, half, 0)
    for x, z in layout.crates:
        add_static(bullet.BulletBoxShape((0.5, 0.5, 2)), x, z, 0)

    if has_bodies:
        (crate := bullet.BulletRigidBodyNode("crate")).add_shape(bullet.BulletBoxShape((0.5, 0.5, 0.5)))
        crate.set_mass(1)
        add(crate, 1, 1, 2)

    characters = []
    for actor, (x, z) in zip(panda3d_peer.skinned_actors(root, MODEL, len(layout.starts)), layout.starts, strict=True):
        node = bullet.BulletCharacterControllerNode(bullet.BulletCapsuleShape(0.4, 1, bullet.ZUp), 0.35, "character")
        characters.append((node, add(node, x, z, 2.9), actor))  # an Actor that is dropped stops
        actor.reparent_to(characters[-1][1])

    def step(velocities: list[tuple[float, float]]) -> None:
        for (node, path, _), (x, z) in zip(characters, velocities, strict=True):
            node.set_linear_movement((x, z, 0), False)
            path.set_h(math.degrees(math.atan2(-x, z)))
        world.do_physics(DT, 0)
        frame(0, 0)

    return Peer(step, lambda: [(path.get_x(), path.get_z() - 0.9, path.get_y()) for _, path, _ in characters])


PEERS = {"emberframe": emberframe, "panda3d": panda3d}


def measure(peer: Peer, count: int, steps: int) -> dict[str, float]:
    stopwatch, walked, before = Stopwatch(), 0.0, np.array(peer.places())
    for number in range(-WARM_UP, steps):
        angles = np.arange(count) + number * DT * np.where(np.arange(count) % 2, 1, -0.8)
        velocities = list(zip((SPEED * np.sin(angles)).tolist(), (SPEED * np.cos(angles)).tolist(), strict=True))
        with (stopwatch if number >= 0 else Stopwatch()).lap():
            peer.step(velocities)
        places = np.array(peer.places())
        walked, before = walked + np.linalg.norm((places - before)[:, ::2], axis=1).mean() * (number >= 0), places
    checks = {"mean_speed": round(float(walked) / (steps * DT), 2), "fallen_through": int((before[:, 1] < -2).sum())}
    return stopwatch.figures() | checks


def main() -> None:
    parser = argparse.ArgumentParser("characters", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", choices=PEERS, required=True)
    parser.add_argument("--characters", type=int, default=200)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--hills", action="store_true", help="a height field in place of one box")
    parser.add_argument("--bodies", action="store_true", help="add a dynamic body, so that physics runs")
    args = parser.parse_args()
    if min(args.characters, args.steps) < 1:
        parser.error("--characters and --steps must be at least 1")
    with ExitStack() as stack:
        peer = PEERS[args.peer](lay_out(args.characters, args.hills), args.bodies, stack)
        print(json.dumps(vars(args) | measure(peer, args.characters, args.steps)))


if __name__ == "__main__":
    main()
