"""Panda3D, as its manual teaches: one NodePath or one GPU-skinned Actor a mob, all moved by one task."""

import ctypes
import math
import random
import sys
from array import array
from pathlib import Path
from typing import Any

from direct.showbase.ShowBase import ShowBase
from panda3d import core

from tools.bench.horde import scene
from tools.bench.horde.scene import FLAT, LIT, STRIDE, Horde, Peer, Triple

# The transform cache only costs time when every node moves on every frame, so the peers run without it.
CONFIG = "load-display p3headlessgl\naudio-library-name null\nmodel-cache-dir\ntransform-cache false\n"

_NODE = LIT + "uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelMatrix; in vec4 p3d_Vertex; in vec3 p3d_Normal;"
RIGID = f"""{_NODE}
void main() {{
    light(mat3(p3d_ModelMatrix) * p3d_Normal);
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
}}"""
_SKINNED = f"""{_NODE}
uniform mat4 p3d_TransformTable[JOINTS];
in vec4 transform_weight; in uvec4 transform_index; in vec2 p3d_MultiTexCoord0; out vec2 uv;
void main() {{
    mat4 skin = mat4(0);
    for (int i = 0; i < 4; i++) skin += p3d_TransformTable[transform_index[i]] * transform_weight[i];
    uv = p3d_MultiTexCoord0;
    light(mat3(p3d_ModelMatrix) * (mat3(skin) * p3d_Normal));
    gl_Position = p3d_ModelViewProjectionMatrix * (skin * p3d_Vertex);
}}"""
_TEXTURED = """#version 330
uniform sampler2D p3d_Texture0; in vec4 shade; in vec2 uv; out vec4 color;
void main() { color = shade * texture(p3d_Texture0, uv); }"""


def start(horde: Horde) -> Peer:
    def chase(task: Any) -> Any:
        for mob in mobs:
            x, y = mob.get_x(), mob.get_y()
            yaw = math.atan2(x - target[0], target[1] - y)
            mob.set_pos_hpr(x - math.sin(yaw) * STRIDE, y + math.cos(yaw) * STRIDE, 0, math.degrees(yaw), 0, 0)
        return task.cont

    base = empty_field(horde.size)
    parent, model, target = base.render.attach_new_node("horde"), box(scene.BOX, 0), [0.0, 0.0]
    mobs = (
        skinned_actors(parent, horde.model, horde.mobs)
        if horde.model
        else [model.copy_to(parent) for _ in range(horde.mobs)]
    )
    for mob, (x, y) in zip(mobs, scene.start_positions(horde.mobs), strict=True):
        mob.set_pos(x, y, 0)
    base.taskMgr.add(chase, "chase")
    return as_peer(base, target, horde.size)


def empty_field(size: tuple[int, int]) -> Any:
    core.load_prc_file_data("", f"{CONFIG}win-size {size[0]} {size[1]}")
    base = ShowBase(windowType="offscreen")
    base.camera.set_pos(scene.EYE)
    base.camera.look_at(0, 0, 0)
    base.render.set_shader(core.Shader.make(core.Shader.SL_GLSL, RIGID, FLAT))
    base.render.set_shader_inputs(sun=scene.SUN, tint=scene.RUST)
    box(scene.GROUND, -scene.GROUND[2]).copy_to(base.render).set_shader_input("tint", scene.GRASS)
    return base


def as_peer(base: Any, target: list[float], size: tuple[int, int]) -> Peer:
    """Finish a Panda3D or Ursina scene whose own update code reads `target`."""
    base.clock.mode, base.clock.dt = base.clock.M_non_real_time, scene.DT
    base.win.set_clear_color(scene.SKY)
    half_width = math.tan(math.radians(scene.VERTICAL_FOV / 2)) * size[0] / size[1]
    base.camLens.set_fov(2 * math.degrees(math.atan(half_width)), scene.VERTICAL_FOV)
    base.camLens.set_near_far(scene.NEAR, scene.FAR)
    gl = ctypes.CDLL("libGL.so.1")  # Panda3D leaves its context current on this thread

    def frame(x: float, y: float) -> None:
        target[:] = x, y
        base.taskMgr.step()
        gl.glFinish()

    return Peer(base.win.gsg.driver_renderer, frame, base.win.save_screenshot)


def box(size: Triple, bottom: float, layout: Any = None) -> Any:
    data = core.GeomVertexData("box", layout or core.GeomVertexFormat.get_v3n3(), core.Geom.UH_static)
    data.unclean_set_num_rows(scene.BOX_VERTICES)
    data.modify_array_handle(0).copy_data_from(array("f", scene.box_vertices(size, bottom)))
    geom, triangles, node = core.Geom(data), core.GeomTriangles(core.Geom.UH_static), core.GeomNode("box")
    triangles.add_next_vertices(scene.BOX_VERTICES)
    geom.add_primitive(triangles)
    node.add_geom(geom)
    return core.NodePath(node)


def skinned_actors(parent: Any, path: Path, count: int) -> list[Any]:
    """Loop the model's "Walk" or "run" clip, or else its first, on each Actor at its own phase."""
    import gltf
    from direct.actor.Actor import Actor

    model = core.NodePath(gltf.load_model(str(path.resolve()), gltf.GltfSettings(no_srgb=True)))
    if not (character := model.find("**/+Character")):
        sys.exit(f"{path} has no skeleton")
    model.find_all_matches("**/+GeomNode").wrt_reparent_to(character)  # an Actor shows only the meshes under it
    low, high = model.get_tight_bounds()
    model.set_hpr_scale((180, 0, 0), core.Vec3(scene.MODEL_LENGTH / max(high - low)))  # glTF models face south
    model.flatten_light()
    template, rng = Actor(model), random.Random(scene.SEED)
    clips = template.get_anim_names() or sys.exit(f"{path} has no skeletal animation")
    clip = next((name for name in ("Walk", "run") if name in clips), clips[0])
    source = _SKINNED.replace("JOINTS", str(len(template.get_joints())))
    skinning = core.ShaderAttrib.make(core.Shader.make(core.Shader.SL_GLSL, source, _TEXTURED))
    parent.set_attrib(skinning.set_flag(core.ShaderAttrib.F_hardware_skinning, True))
    parent.set_shader_input("tint", (1, 1, 1, 1))
    actors = [Actor(other=template) for _ in range(count)]
    for actor in actors:
        actor.reparent_to(parent)
        actor.pose(clip, rng.random() * template.get_num_frames(clip))
        actor.loop(clip, restart=False)
    return actors
