"""Punctual lights and cameras, which a scene that is used as a level may have."""

from engine.content.gltf import schema
from engine.content.gltf.document import Document
from engine.content.model import ModelCamera, ModelLight


def read_light(document: Document, node: schema.Node, place: str) -> ModelLight | None:
    if node.extensions.light is None:
        return None
    light = document.pick(document.gltf.extensions.punctual.lights, node.extensions.light.light, f"{place}.light")
    cones = 2 * light.spot.inner_cone_angle, 2 * light.spot.outer_cone_angle
    return ModelLight(light.type, light.color, light.intensity, light.range, *cones)


def read_camera(document: Document, node: schema.Node, place: str) -> ModelCamera | None:
    if node.camera is None:
        return None
    camera = document.pick(document.gltf.cameras, node.camera, f"{place}.camera")
    if (lens := camera.perspective or camera.orthographic) is None:
        return None
    return ModelCamera(lens.yfov, None if lens.ymag is None else 2 * abs(lens.ymag), lens.znear, lens.zfar)
