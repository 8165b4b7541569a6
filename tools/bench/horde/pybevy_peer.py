"""PyBevy at its best: one entity a mob, all moved by one expression over the columns of a `View`.

It has no renderer here, since `GALLIUM_NOOP` does not stop Vulkan from drawing. So a frame is only the update and the
transforms, which is less than any PyBevy game pays.
"""

from typing import Any

from pybevy import prelude as bevy
from pybevy.decorators import component

from tools.bench.horde import scene
from tools.bench.horde.scene import STRIDE, Horde, Peer

Mob: Any = component(type("Mob", (bevy.Component,), {}))


def start(horde: Horde) -> Peer:
    def spawn(commands: bevy.Commands) -> None:
        for x, y in scene.start_positions(horde.mobs):
            commands.spawn(bevy.Transform.from_xyz(x, y, 0), Mob())

    def chase(view: bevy.View[bevy.Mut[bevy.Transform], bevy.With[Mob]]) -> None:
        mobs = view.column_mut(bevy.Transform)
        dx, dy = target[0] - mobs.translation.x, target[1] - mobs.translation.y
        distance = (dx * dx + dy * dy).sqrt().max(1e-6)
        # An expression is evaluated when it is assigned, so the rotation comes first, and the move follows from it.
        mobs.rotation.w = ((1 + dy / distance) / 2).max(0.0).sqrt()
        mobs.rotation.z = -dx.sign() * (1 - mobs.rotation.w * mobs.rotation.w).max(0.0).sqrt()
        mobs.translation.x = mobs.translation.x - 2 * STRIDE * mobs.rotation.z * mobs.rotation.w
        mobs.translation.y = mobs.translation.y + STRIDE * (2 * mobs.rotation.w * mobs.rotation.w - 1)

    def frame(x: float, y: float) -> None:
        target[:] = x, y
        app.update()

    app, target = bevy.App().add_plugins(bevy.MinimalPlugins, bevy.TransformPlugin), [0.0, 0.0]
    app.add_systems(bevy.Startup, spawn).add_systems(bevy.Update, chase)
    app.initialize()
    return Peer("none", frame, lambda path: False)
