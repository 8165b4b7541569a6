"""Starts the Assimp worker on a copy of a file, so that Assimp opens nothing else."""

import json
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from engine.base.errors import ContentError
from engine.base.limits import MODEL_BYTES
from engine.base.packed import is_packed
from engine.content.assimp import worker

Scene = dict[str, Any]
"""As `worker` describes it."""

HAS_BONES = sys.version_info >= (3, 12)
"""assimp-py reads skins and clips from 1.2 on, which needs Python 3.12."""

_LEAST_SECONDS, _SECONDS_PER_BYTE = 60, 5e-6


def import_scene(data: bytes, path: Path, *, smooth: bool = False) -> Scene:
    """`smooth` has normals made for a mesh that has none."""
    kind = path.suffix[1:].upper()
    library = find_spec("assimp_py")
    if library is None or library.origin is None:
        raise ModuleNotFoundError("No module named 'assimp_py'", name="assimp_py")
    program = [worker.FLAG] if is_packed() else ["-I", "-S", worker.__file__]
    try:
        with tempfile.TemporaryDirectory(prefix="emberframe-") as folder:
            copy, result = Path(folder, f"model.{kind.lower()}"), Path(folder, "scene")
            copy.write_bytes(data)
            arguments = [Path(library.origin).parents[1], copy, result, "smooth" if smooth else "flat"]
            subprocess.run(
                [sys.executable, *program, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_LEAST_SECONDS + len(data) * _SECONDS_PER_BYTE,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                check=True,
            )
            MODEL_BYTES.check(result.stat().st_size, path)
            scene = _unpack(result.read_bytes())
    except subprocess.SubprocessError:
        scene = "the importer crashed or hung on it"
    except OSError as error:
        raise ContentError(path, f"cannot be converted: {error.strerror}; make room in the temporary folder") from None
    if isinstance(scene, str):
        raise ContentError(path, f"cannot be read as {kind} ({scene:.200}); export it again")
    return scene


def _unpack(result: bytes) -> Scene | str:
    def with_arrays(members: dict[str, Any]) -> object:
        start, length = members.get("bytes", (0, -1))
        return members if length < 0 else result[start : start + length]

    scene: Scene | str = json.loads(result[result.rindex(b"\n") :], object_hook=with_arrays)
    return scene
