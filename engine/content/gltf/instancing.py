"""EXT_mesh_gpu_instancing: each instance becomes a child node that shows the same mesh."""

from dataclasses import replace

import numpy as np

from engine.base.arrays import unit
from engine.content.gltf.accessors import Accessors
from engine.content.gltf.document import Document
from engine.content.model import Node

# Each attribute's accessor type, its default, and what negating x does to it.
_ATTRIBUTES = {
    "TRANSLATION": ("VEC3", (0, 0, 0), (-1, 1, 1)),
    "ROTATION": ("VEC4", (0, 0, 0, 1), (1, -1, -1, 1)),
    "SCALE": ("VEC3", (1, 1, 1), (1, 1, 1)),
}


def expand_instances(
    document: Document, accessors: Accessors, nodes: tuple[Node, ...], renumbered: list[int]
) -> tuple[Node, ...]:
    expanded = list(nodes)
    for i, described in enumerate(document.gltf.nodes):
        holder = nodes[renumbered[i]]
        if not (attributes := described.extensions.instancing.attributes) or holder.mesh is None:
            continue
        place = f"nodes[{i}].extensions.EXT_mesh_gpu_instancing"
        count = document.pick(document.gltf.accessors, next(iter(attributes.values())), place).count
        columns = []
        for name, (kind, default, mirror) in _ATTRIBUTES.items():
            values = (
                accessors.floats(attributes[name], place, kind) if name in attributes else np.tile(default, (count, 1))
            )
            if len(values) != count:
                document.fail(place, f"{name} has {len(values):,} elements for {count:,} instances")
            values = values * np.array(mirror, np.float32)
            columns.append(map(tuple, (unit(values, default) if name == "ROTATION" else values).tolist()))
        expanded[renumbered[i]] = replace(holder, mesh=None, skin=None, weights=())
        expanded += [
            Node(
                f"{holder.name}.{n:03}",
                renumbered[i],
                at,
                turn,
                scale,
                holder.mesh,
                None,
                holder.weights,
                holder.extras,
            )
            for n, (at, turn, scale) in enumerate(zip(*columns, strict=True))
        ]
    return tuple(expanded)
