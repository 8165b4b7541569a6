"""Boxes fall into a pile, and every transform is read after each step. Nothing is drawn.

    python -m tools.bench.pile --peer emberframe --bodies 2000 --steps 300

The boxes are cubes of 1 m and 1 kg, with a friction of 0.5. They start in layers of 10 x 10, 1.8 m apart and turned at
random, over a pit 20 m wide. Each peer keeps its own defaults for the solver and for sleep. Times are CPU time.
`rapier` is the bare library, with none of the engine.
"""

import argparse
import hashlib
import json
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

DT, GRAVITY, FRICTION = 1 / 60, (0.0, -9.81, 0.0), 0.5
PIT = [  # the centre and the half extents of the floor and of each wall
    ((0, -1, 0), (12, 1, 12)),
    ((11, 30, 0), (1, 30, 12)),
    ((-11, 30, 0), (1, 30, 12)),
    ((0, 30, 11), (12, 30, 1)),
    ((0, 30, -11), (12, 30, 1)),
]

Poses = NDArray[np.floating]
"""A row for each box: x, y, z, and the quaternion's x, y, z, w."""


class Peer(NamedTuple):
    step: Callable[[], object]
    read: Callable[[], Poses]


def starting_poses(count: int) -> Poses:
    index, turns = np.arange(count), np.random.default_rng(1).uniform(-1, 1, (count, 4))
    grid = np.stack([index % 10 - 4.5, index // 100 + 1, index // 10 % 10 - 4.5], axis=1)
    return np.hstack([grid * 1.8, turns / np.linalg.norm(turns, axis=1, keepdims=True)])


def emberframe(poses: Poses, threads: int, stack: ExitStack) -> Peer:
    from tools.fresh import fresh_engine

    owner = stack.enter_context(fresh_engine(driver="null"))
    world = owner.world
    world.set_ground(None)
    world.threads = threads
    for centre, half in PIT:
        world.spawn("box", centre, scale=2 * np.array(half), body="static", friction=FRICTION)
    boxes = world.spawn_many("box", poses[:, :3], rotation=poses[:, 3:], body="dynamic", friction=FRICTION)
    return Peer(owner.step, lambda: np.hstack([boxes.world_positions, boxes.rotations]))


def rapier(poses: Poses, threads: int, stack: ExitStack) -> Peer:
    import rapier3d as rp

    world, bodies = rp.PhysicsWorld(gravity=GRAVITY), []
    world.set_num_threads(threads)
    for centre, half in PIT:
        world.add_collider(rp.Collider.cuboid(*half).translation(centre).friction(FRICTION))
    for x, y, z, i, j, k, w in poses.tolist():
        body = rp.RigidBody.dynamic().position(rp.Isometry3((x, y, z), rp.Rotation3.from_quaternion(w, i, j, k)))
        bodies.append(world.rigid_bodies[world.add_body(body, [rp.Collider.cuboid(0.5, 0.5, 0.5).friction(FRICTION)])])

    def read() -> Poses:
        values: list[float] = []
        for body in bodies:
            values += body.translation.to_tuple()
            values += body.rotation.to_tuple()
        return np.array(values, np.float32).reshape(-1, 7)

    return Peer(world.step, read)


def panda3d(poses: Poses, threads: int, stack: ExitStack) -> Peer:
    """Its Bullet has one thread only."""
    from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode, BulletWorld
    from panda3d.core import NodePath, Quat, Vec3

    world = BulletWorld()
    world.set_gravity(Vec3(*GRAVITY))

    def add(shape: Any, mass: float, position: Any, turn: Any) -> Any:
        node = BulletRigidBodyNode("box")
        node.add_shape(shape)
        node.set_mass(mass)
        node.set_friction(FRICTION**0.5)  # Bullet multiplies the two bodies' values
        (path := NodePath(node)).set_pos_quat(Vec3(*position), turn)
        world.attach(node)
        return path

    for centre, half in PIT:
        add(BulletBoxShape(Vec3(*half)), 0, centre, Quat())
    cube = BulletBoxShape(Vec3(0.5))
    paths = [add(cube, 1, pose[:3], Quat(pose[6], *pose[3:6])) for pose in poses.tolist()]

    def read() -> Poses:
        values: list[float] = []
        for path in paths:
            position, turn = path.get_pos(), path.get_quat()
            values += (position[0], position[1], position[2], turn[1], turn[2], turn[3], turn[0])
        return np.array(values, np.float32).reshape(-1, 7)

    return Peer(lambda: world.do_physics(DT, 0), read)


PEERS = {"emberframe": emberframe, "rapier": rapier, "panda3d": panda3d}


def measure(peer: Peer, steps: int) -> dict[str, object]:
    whole, reading = np.empty((2, steps))
    for number in range(steps):
        start = time.process_time()
        peer.step()
        stepped = time.process_time()
        poses = peer.read()
        end = time.process_time()
        whole[number], reading[number] = 1000 * (end - start), 1000 * (end - stepped)
    figures = {
        "median_ms": np.median(whole),
        "p95_ms": np.percentile(whole, 95),
        "mean_ms": whole.mean(),
        "read_ms": np.median(reading),
        "mean_final_height": poses[:, 1].mean(),
    }
    return {name: round(float(value), 3) for name, value in figures.items()} | {
        "fallen_through": int((poses[:, 1] < 0).sum()),
        "state_hash": hashlib.sha256(poses.tobytes()).hexdigest()[:16],
    }


def main() -> None:
    parser = argparse.ArgumentParser("pile", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", choices=PEERS, required=True)
    parser.add_argument("--bodies", type=int, default=2000)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    if min(args.bodies, args.steps, args.threads) < 1:
        parser.error("--bodies, --steps and --threads must be at least 1")
    with ExitStack() as stack:
        peer = PEERS[args.peer](starting_poses(args.bodies), args.threads, stack)
        print(json.dumps(vars(args) | measure(peer, args.steps)))


if __name__ == "__main__":
    main()
