"""Reads glTF 2.0, as .gltf or .glb, into a `Model`.

glTF is right-handed. It is brought into the engine's space by negating x, which keeps a model's front at +z.
"""

import numpy as np

from engine.content.gltf.accessors import Accessors
from engine.content.gltf.budget import check_budget
from engine.content.gltf.clips import read_clips
from engine.content.gltf.document import Document
from engine.content.gltf.materials import read_materials
from engine.content.gltf.meshes import read_meshes
from engine.content.gltf.nodes import read_nodes, read_skins
from engine.content.memo import memoizable
from engine.content.model import Model
from engine.content.search_path import Source

__all__ = ["read_model"]


@memoizable
def read_model(source: Source) -> Model:
    document = Document(source)
    check_budget(document)
    accessors = Accessors(document)
    with np.errstate(all="ignore"):  # a number that overflows is refused or zeroed where it is read
        materials, images = read_materials(document)
        meshes = read_meshes(document, accessors, materials)
        nodes, renumbered = read_nodes(document, meshes)
        skins = read_skins(document, accessors, renumbered)
        clips = read_clips(document, accessors, meshes, renumbered)
    return Model(nodes, meshes, materials, images, skins, clips)
