"""The libraries that only some files need. Each is imported on first use, and `pack` leaves out the unused ones."""

import sys

DECODERS = ("DracoPy", "meshopt", "opengl_basisu", "OpenEXR", "assimp_py", "python_calamine")


def unused_decoders() -> list[str]:
    """Those that nothing in this process has needed so far."""
    used = {*sys.modules, *["assimp_py"] * ("engine.content.assimp.process" in sys.modules)}  # which runs in a worker
    return [name for name in DECODERS if name not in used]
