"""Images and meshes that were made in code, as the arrays that a snapshot holds in place of a file's name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from engine.content.image import Image
from engine.content.model import Mesh, Model, Node
from engine.managers.world import values

Arrays = dict[str, Any]


def embed(value: Image | Model) -> Arrays | None:
    """Only what `Image.from_pixels` and `Model.from_triangles` can make again; otherwise `None`."""
    if isinstance(value, Image):
        is_plain = len(value.layers) == value.mip_count == 1 and value.layers[0][0].shape[2:] == (4,)
        return {"pixels": value.layers[0][0]} if is_plain else None
    if value.nodes != (Node(mesh=0),) or len(value.meshes[0].primitives) != 1 or len(value.images) > 1:
        return None
    (primitive,) = value.meshes[0].primitives
    arrays = {"positions": primitive.positions, "triangles": primitive.indices, "normals": primitive.normals}
    arrays |= {"uvs": primitive.uvs[0]} if primitive.uvs else {}
    arrays |= {} if primitive.colors is None else {"linear_colors": primitive.colors}
    image = embed(value.images[0]) if value.images else {}
    return None if image is None else arrays | image


def is_same(first: Mapping[str, Any] | None, second: Mapping[str, Any]) -> bool:
    return (
        first is not None and first.keys() == second.keys() and all(np.array_equal(first[n], second[n]) for n in first)
    )


def rebuild(arrays: Mapping[str, Any]) -> Image | Model:
    image = Image.from_pixels(arrays["pixels"]) if "pixels" in arrays else None
    if image is not None and "positions" not in arrays:
        return image
    positions, triangles, normals = (arrays[name] for name in ("positions", "triangles", "normals"))
    model = Model.from_triangles(positions, triangles, normals=normals, uvs=arrays.get("uvs"), image=image)
    (primitive,) = model.meshes[0].primitives
    exact: dict[str, Any] = {"normals": values.vectors("normals", normals, len(primitive.positions))}
    if "linear_colors" in arrays:
        exact["colors"] = values.batch("colors", arrays["linear_colors"], (len(primitive.positions), 4))
    return replace(model, meshes=(Mesh("", (replace(primitive, **exact),)),))
