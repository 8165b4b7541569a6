"""Runs Assimp in a process of its own, since a damaged file can crash it. It imports nothing of the engine's.

The arguments are the folder that holds assimp_py, the model's file, the file for the result, and "smooth" or "flat".
The result is the arrays' bytes, and then one line of JSON that describes the scene or the error.
"""

from __future__ import annotations

import json
import sys

TYPE_CHECKING = False  # importing typing would slow the start
if TYPE_CHECKING:
    from typing import Any

FLAG = "--convert-model"
"""Makes a packed game act as this program."""

_MOST_MEMORY = 8 << 30
_KEYS = ("position", "rotation", "scaling")


def main(library: str, file: str, result: str, normals: str) -> None:
    sys.path.append(library)
    import assimp_py as assimp

    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    steps = assimp.Process_Triangulate | assimp.Process_JoinIdenticalVertices
    described: object
    try:
        described = _describe(assimp.import_file(file, steps | assimp.Process_GenSmoothNormals * (normals == "smooth")))
    except (RuntimeError, ValueError, MemoryError) as error:
        described = str(error).replace(file, "the file") or "it needs too much memory"
    with open(result, "wb") as output:  # noqa: PTH123 - pathlib would slow the start

        def store(array: bytes) -> dict[str, list[int]]:
            return {"bytes": [output.tell(), output.write(array)]}

        text = json.dumps(described, default=store)
        output.write(f"\n{text}".encode())


def _describe(scene: Any) -> dict[str, Any]:
    """The scene as plain data. Before 1.2, assimp_py has neither bones nor animations."""
    nodes: list[object] = []
    pending = [(scene.root_node, -1)]
    while pending:
        node, parent = pending.pop()
        pending += [(child, len(nodes)) for child in reversed(node.children or ())]
        nodes.append((node.name, parent, node.transformation, tuple(node.mesh_indices or ())))
    meshes = [
        {
            "name": mesh.name,
            "material": mesh.material_index,
            "indices": bytes(mesh.indices or b""),
            "positions": bytes(mesh.vertices or b""),
            "normals": bytes(mesh.normals or b""),
            "uvs": [bytes(uvs) for uvs in mesh.texcoords or ()],
            "colors": [bytes(colors) for colors in mesh.colors or ()][:1],
            "bones": [
                (bone.name, bone.offset_matrix, bytes(bone.weight_vertex_ids or b""), bytes(bone.weights or b""))
                for bone in getattr(mesh, "bones", None) or ()
            ],
        }
        for mesh in scene.meshes or ()
    ]
    clips = [
        (clip.name, clip.ticks_per_second, [(each.node_name, _keys(each)) for each in clip.channels or ()])
        for clip in getattr(scene, "animations", None) or ()
    ]
    return {"nodes": nodes, "meshes": meshes, "materials": list(scene.materials or ()), "clips": clips}


def _keys(channel: Any) -> list[list[bytes]]:
    return [[bytes(getattr(channel, f"{part}_key_{what}") or b"") for what in ("times", "values")] for part in _KEYS]


if __name__ == "__main__":
    main(*sys.argv[1:])
