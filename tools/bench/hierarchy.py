"""Moves the roots of many small trees, and brings every world transform up to date. Nothing is drawn.

    python -m tools.bench.hierarchy --peer emberframe --style arrays --nodes 100000

A tree is a root, three children, and two leaves under each child. `--style objects` moves each root from a Python loop,
and `--style arrays` through the peer's batch interface. `leaf_x` must agree between peers. PyBevy needs Python 3.12,
and this module imports only the standard library, so that it runs in an environment that has only the peer.
"""

import argparse
import json
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

from tools.bench.stopwatch import Stopwatch

STRIDE, CHILD_X, LEAF_X = 0.25, 1.0, 0.5
WARM_UP = 5


class Peer(NamedTuple):
    frame: Callable[[], object]
    leaf_x: Callable[[], float]


def emberframe(trees: int, style: str, stack: ExitStack) -> Peer:
    from tools.fresh import fresh_engine

    owner = stack.enter_context(fresh_engine(driver="null"))
    world = owner.world
    roots = world.spawn_many(None, [(0, 0, z) for z in range(trees)])
    for _ in range(3):
        children = world.spawn_many(None, [(CHILD_X, 0, 0)] * trees, parent=roots)
        for _ in range(2):
            leaves = world.spawn_many(None, [(LEAF_X, 0, 0)] * trees, parent=children)
    singly = list(roots)

    def by_objects() -> None:
        for root in singly:
            root.x += STRIDE
        owner.step()

    def by_arrays() -> None:
        positions = roots.positions
        positions[:, 0] += STRIDE
        roots.positions = positions
        owner.step()

    def leaf_x() -> float:
        assert not world.hierarchy.is_stale, "the step has left transforms out of date"
        return float(leaves.world_positions[:, 0].max())

    return Peer(by_objects if style == "objects" else by_arrays, leaf_x)


def pybevy(trees: int, style: str, stack: ExitStack) -> Peer:
    from pybevy import prelude as bevy
    from pybevy.decorators import component

    root: Any = component(type("Root", (bevy.Component,), {}))

    def setup(commands: bevy.Commands) -> None:
        def leaves(spawner: Any) -> list[Any]:
            return [spawner.spawn(bevy.Transform.from_xyz(LEAF_X, 0.0, 0.0)) for _ in range(2)]

        def children(spawner: Any) -> list[Any]:
            return [spawner.spawn(bevy.Transform.from_xyz(CHILD_X, 0.0, 0.0)).with_children(leaves) for _ in range(3)]

        for z in range(trees):
            commands.spawn(bevy.Transform.from_xyz(0.0, 0.0, float(z)), root()).with_children(children)

    def by_objects(query: bevy.Query[bevy.Mut[bevy.Transform], bevy.With[root]]) -> None:
        for transform in query:
            transform.translation.x += STRIDE

    def by_arrays(view: bevy.View[bevy.Mut[bevy.Transform], bevy.With[root]]) -> None:
        column = view.column_mut(bevy.Transform)
        column.translation.x = column.translation.x + STRIDE

    def leaf_x() -> float:
        found: list[float] = []

        def read(query: bevy.Query[bevy.GlobalTransform]) -> None:
            found.extend(transform.translation().x for transform in query)

        app.run_system_once(read)
        return max(found)

    app = bevy.App().add_plugins(bevy.MinimalPlugins, bevy.TransformPlugin)
    app.add_systems(bevy.Startup, setup).add_systems(bevy.Update, by_objects if style == "objects" else by_arrays)
    app.initialize()
    return Peer(app.update, leaf_x)


def panda3d(trees: int, style: str, stack: ExitStack) -> Peer:
    """It has no batch interface. It composes transforms while it culls, so its traversal is what is timed."""
    from direct.showbase.ShowBase import ShowBase
    from panda3d import core

    settings = "load-display p3headlessgl", "audio-library-name null", "transform-cache false", "win-size 64 64"
    core.load_prc_file_data("", "\n".join(settings))
    base = ShowBase(windowType="offscreen")
    roots = [base.render.attach_new_node("root") for _ in range(trees)]
    for z, root in enumerate(roots):
        root.set_y(z)
        for _ in range(3):
            (child := root.attach_new_node("child")).set_x(CHILD_X)
            for _ in range(2):
                (leaf := child.attach_new_node(core.GeomNode("leaf"))).set_x(LEAF_X)
                leaf.node().set_bounds(core.OmniBoundingVolume())  # or the traversal would skip it

    def frame() -> None:
        for root in roots:
            root.set_x(root.get_x() + STRIDE)
        base.graphicsEngine.render_frame()

    return Peer(frame, lambda: float(leaf.get_x(base.render)))


PEERS = {"emberframe": emberframe, "pybevy": pybevy, "panda3d": panda3d}


def main() -> None:
    parser = argparse.ArgumentParser("hierarchy", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", choices=PEERS, required=True)
    parser.add_argument("--style", choices=("objects", "arrays"), default="objects")
    parser.add_argument("--nodes", type=int, default=10_000)
    parser.add_argument("--frames", type=int, default=100)
    args = parser.parse_args()
    if args.nodes < 10 or args.frames < 1:
        parser.error("--nodes must be at least 10, and --frames at least 1")
    with ExitStack() as stack:
        peer, stopwatch = PEERS[args.peer](args.nodes // 10, args.style, stack), Stopwatch()
        for _ in range(WARM_UP):
            peer.frame()
        for _ in range(args.frames):
            with stopwatch.lap():
                peer.frame()
        leaf_x = peer.leaf_x()
    if leaf_x != (expected := (WARM_UP + args.frames) * STRIDE + CHILD_X + LEAF_X):
        raise SystemExit(f"the last leaf is at x = {leaf_x}, and not at {expected}")
    times = {name: value for name, value in stopwatch.figures().items() if name in ("median_ms", "cpu_median_ms")}
    print(json.dumps(vars(args) | times | {"leaf_x": leaf_x}))


if __name__ == "__main__":
    main()
