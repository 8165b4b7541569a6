"""Reads glTF 2.0, as .gltf or .glb, into a `Model`.

glTF is right-handed. It is brought into the engine's space by negating x, which keeps a model's front at +z.
"""

import numpy as np

from engine.content.gltf.accessors import Accessors
from engine.content.gltf.budget import check_budget
from engine.content.gltf.clips import read_clips
from engine.content.gltf.document import Document
from engine.content.gltf.instancing import expand_instances
from engine.content.gltf.materials import read_materials
from engine.content.gltf.meshes import read_meshes
from engine.content.gltf.nodes import custom_properties, read_nodes, read_skins
from engine.content.gltf.units import without_rig_scale
from engine.content.image import Image
from engine.content.model import Model, ModelMaterial
from engine.content.search_path import Source

__all__ = ["build_model", "read_model"]


def read_model(source: Source) -> Model:
    return build_model(Document(source))


def build_model(
    document: Document, surfaces: tuple[tuple[ModelMaterial, ...], tuple[Image, ...]] | None = None
) -> Model:
    """`surfaces` are the materials and the images of a document that was converted from another format."""
    gltf = document.gltf
    check_budget(document)
    accessors = Accessors(document)
    with np.errstate(all="ignore"):  # a number that overflows is refused or zeroed where it is read
        materials, images = surfaces or read_materials(document)
        meshes = read_meshes(document, accessors, materials)
        nodes, renumbered = read_nodes(document, meshes)
        skins = read_skins(document, accessors, renumbered)
        clips = read_clips(document, accessors, meshes, renumbered)
        nodes = expand_instances(document, accessors, nodes, renumbered)
    variants = tuple(variant.name for variant in gltf.extensions.variants.variants)
    extras = custom_properties(gltf.scenes[gltf.scene].extras) if gltf.scene < len(gltf.scenes) else {}
    with np.errstate(all="ignore"):
        return without_rig_scale(
            Model(nodes, meshes, materials, images, skins, clips, variants=variants, extras=extras)
        )
