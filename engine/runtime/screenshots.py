"""Writes screenshots as PNG."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING

from engine.base.files import write_output

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def write_png(path: Path, pixels: NDArray[np.uint8]) -> None:
    """Write RGB only, since the display ignores alpha too."""
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray(pixels[..., :3]).save(png, "PNG", compress_level=3)
    write_output(path, png.getvalue())
