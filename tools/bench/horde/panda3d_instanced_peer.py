"""Panda3D at its best: a NumPy update, a shader written by hand, and one instanced draw for all mobs."""

from typing import Any

from panda3d import core

from tools.bench.horde import scene
from tools.bench.horde.arrays import PLACE, Chase
from tools.bench.horde.panda3d_peer import as_peer, box, empty_field
from tools.bench.horde.scene import FLAT, LIT, Horde, Peer

_INSTANCED = f"""{LIT}{PLACE}
uniform mat4 p3d_ModelViewProjectionMatrix; in vec4 p3d_Vertex; in vec3 p3d_Normal;
void main() {{ gl_Position = p3d_ModelViewProjectionMatrix * place(p3d_Vertex.xyz, p3d_Normal); }}"""


def start(horde: Horde) -> Peer:
    def move(task: Any) -> Any:
        vertices = mobs.node().modify_geom(0).modify_vertex_data()
        vertices.modify_array_handle(1).copy_data_from(chase.step(*target))
        return task.cont

    base, chase, target = empty_field(horde.size), Chase(horde.mobs), [0.0, 0.0]
    pose = core.GeomVertexArrayFormat("pose", 4, core.Geom.NT_float32, core.Geom.C_other)
    pose.divisor = 1
    layout = core.GeomVertexFormat(core.GeomVertexFormat.get_v3n3())
    layout.add_array(pose)
    mobs = box(scene.BOX, 0, core.GeomVertexFormat.register_format(layout))
    mobs.reparent_to(base.render)
    mobs.set_shader(core.Shader.make(core.Shader.SL_GLSL, _INSTANCED, FLAT))
    mobs.set_instance_count(horde.mobs)
    mobs.node().set_bounds(core.OmniBoundingVolume())  # nothing is culled
    mobs.node().set_final(True)
    base.taskMgr.add(move, "move")
    return as_peer(base, target, horde.size)
