"""The floor, with no engine: a NumPy update and one instanced draw for all mobs."""

import math
from array import array

import moderngl
import numpy as np

from tools.bench.horde import scene
from tools.bench.horde.arrays import PLACE, Chase
from tools.bench.horde.scene import EYE, FAR, GROUND, NEAR, Horde, Peer, Triple

_INSTANCED = f"""{PLACE}
uniform mat4 camera; in vec3 corner, normal;
void main() {{ gl_Position = camera * place(corner, normal); }}"""


def start(horde: Horde) -> Peer:
    def boxes(size: Triple, bottom: float, poses: moderngl.Buffer) -> moderngl.VertexArray:
        mesh = context.buffer(array("f", scene.box_vertices(size, bottom)))
        return context.vertex_array(program, [(mesh, "3f 3f", "corner", "normal"), (poses, "4f/i", "pose")])

    def frame(target_x: float, target_y: float) -> None:
        poses.write(chase.step(target_x, target_y))
        screen.clear(*scene.SKY)
        for mesh, tint, count in ((ground, scene.GRASS, 1), (mobs, scene.RUST, horde.mobs)):
            program["tint"] = tint
            mesh.render(vertices=scene.BOX_VERTICES, instances=count)
        context.finish()

    def screenshot(path: str) -> None:
        from PIL import Image

        Image.frombytes("RGB", horde.size, screen.read(), "raw", "RGB", 0, -1).save(path)

    context = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
    context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    screen = context.simple_framebuffer(horde.size)
    screen.use()
    program = context.program(vertex_shader=scene.LIT + _INSTANCED, fragment_shader=scene.FLAT)
    program["camera"], program["sun"] = _camera(horde.size), scene.SUN
    chase = Chase(horde.mobs)
    poses = context.buffer(reserve=16 * horde.mobs, dynamic=True)
    at_the_origin = context.buffer(array("f", (0, 0, 0, 1)))
    mobs, ground = boxes(scene.BOX, 0, poses), boxes(GROUND, -GROUND[2], at_the_origin)
    return Peer(context.info["GL_RENDERER"], frame, screenshot)


def _camera(size: tuple[int, int]) -> tuple[float, ...]:
    """Return the matrix from the world to clip space, column by column."""
    distance, zoom = math.hypot(*EYE), 1 / math.tan(math.radians(scene.VERTICAL_FOV / 2))
    view, back = np.eye(4), np.array(EYE) / distance
    view[1, :3], view[2] = np.cross(back, (1, 0, 0)), (*back, -distance)
    lens = np.diag([zoom * size[1] / size[0], zoom, (FAR + NEAR) / (NEAR - FAR), 0])
    lens[2, 3], lens[3, 2] = 2 * FAR * NEAR / (NEAR - FAR), -1
    return tuple((lens @ view).T.flat)
