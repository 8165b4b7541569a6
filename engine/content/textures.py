"""What the model readers share about textures: finding a moved file, and matching two images' sizes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import ContentError
from engine.base.paths import absolute
from engine.content.letter_case import name_on_disk
from engine.content.search_path import Source

_USUAL_FOLDERS = (".", "textures", "texture", "../textures", "../texture")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:|file:")


def find_texture(source: Source, *spellings: str, other_suffix: str = ".png") -> Source:
    """Follow a reference that may be in another letter case, or a path on the artist's own drive."""
    try:
        return source.follow(*spellings)
    except ContentError:
        for reference in _other_places(spellings[0].replace("\\", "/"), source, other_suffix):
            with suppress(ContentError):
                return source.follow(_as_on_disk(reference, source))
        source.files.add(absolute(source.path.parent))  # the file may yet arrive in any letter case
        raise


def _other_places(reference: str, source: Source, other_suffix: str) -> Iterator[str]:
    if not _ABSOLUTE.match(reference):
        yield reference
    path = PurePosixPath(reference)
    if path.stem.strip("."):
        # An export often names the painter's .psd or .tif, and ships a .png.
        names = dict.fromkeys([path.name, path.stem + (other_suffix or path.suffix)])
        folders = dict.fromkeys([*_USUAL_FOLDERS, f"{source.path.stem}.fbm", path.parent.name.rstrip(":") or "."])
        yield from (f"{folder}/{name}" for name in names for folder in folders)


def _as_on_disk(reference: str, source: Source) -> str:
    parts: list[str] = []
    for part in PurePosixPath(reference).parts:
        parts.append(name_on_disk(source.path.parent.joinpath(*parts), part) or part)
    return "/".join(parts)


def common_size(*pixels: NDArray[np.uint8]) -> tuple[int, int]:
    """The width and height of the largest."""
    height, width = max((each.shape[:2] for each in pixels), key=lambda shape: shape[0] * shape[1])
    return width, height


def resized(pixels: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    """Each channel is filtered alone, since alpha may hold other data than opacity."""
    if pixels.shape[:2] in ((1, 1), size[::-1]):
        return np.broadcast_to(pixels, (size[1], size[0], pixels.shape[2]))
    import PIL.Image

    bands = (PIL.Image.fromarray(np.ascontiguousarray(band)) for band in np.moveaxis(pixels, 2, 0))
    return np.dstack([np.asarray(band.resize(size, PIL.Image.Resampling.BILINEAR)) for band in bands])
