"""Ursina, as its manual teaches: one Entity a mob, each with its own `update`. Its y is up and its z is north."""

import math

from panda3d.core import load_prc_file_data
from ursina import Entity, Shader, Ursina, Vec3, camera

from tools.bench.horde import panda3d_peer, scene
from tools.bench.horde.scene import BOX, EYE, GROUND, STRIDE, Horde, Peer


def start(horde: Horde) -> Peer:
    class Mob(Entity):  # type: ignore[misc]
        def update(self) -> None:
            x, z = self.x, self.z
            yaw = math.atan2(target[0] - x, target[1] - z)
            self.rotation = Vec3(0, math.degrees(yaw), 0)
            self.position = Vec3(x + math.sin(yaw) * STRIDE, BOX[2] / 2, z + math.cos(yaw) * STRIDE)

    load_prc_file_data("", panda3d_peer.CONFIG)
    app = Ursina(size=horde.size, window_type="offscreen", development_mode=False, fullscreen=False)
    camera.position, camera.rotation_x = Vec3(*EYE).xzy, math.degrees(math.atan2(EYE[2], -EYE[1]))
    camera.overlay.enabled = False  # an invisible full-screen quad that the other peers do not draw
    app.render.set_shader_inputs(sun=Vec3(*scene.SUN).xzy, tint=scene.RUST)
    shader, target = Shader(vertex=panda3d_peer.RIGID, fragment=scene.FLAT), [0.0, 0.0]
    ground = Entity(model="cube", shader=shader, y=-GROUND[2] / 2, scale=Vec3(*GROUND).xzy)
    ground.set_shader_input("tint", scene.GRASS)
    for x, z in scene.start_positions(horde.mobs):
        Mob(model="cube", shader=shader, position=(x, 0, z), scale=Vec3(*BOX).xzy)
    return panda3d_peer.as_peer(app, target, horde.size)
