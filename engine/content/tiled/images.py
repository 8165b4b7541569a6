"""The images of one map, each decoded once."""

import binascii
from contextlib import suppress
from pathlib import Path

import numpy as np

from engine.base.errors import ContentError
from engine.base.limits import IMAGE_BYTES, Budget
from engine.content.image_files import decode_image, decoded_size, read_image
from engine.content.search_path import Source
from engine.content.tiled.document import Pixels
from engine.content.tiled.properties import read_color

_Key = tuple[Path | str, str]


class Images:
    """In each method, `transparent` names a colour that is to be seen through."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._reserved: set[_Key] = set()
        self._pixels: dict[_Key, Pixels] = {}

    def reserve(self, source: Source, reference: str, transparent: str) -> None:
        """Count an image by its header, so that too many are refused before any is decoded."""
        size = 0
        with suppress(ContentError):  # `get` reports it
            file, key = _find(source, reference, transparent)
            if key not in self._reserved:
                self._reserved.add(key)
                size = len(data := _embedded(reference) if file is None else file.read(IMAGE_BYTES))
                size = max(size, decoded_size(data, (file or source).path, unpacked=True))
        self._budget.spend(size, IMAGE_BYTES)

    def get(self, source: Source, reference: str, transparent: str, place: str) -> Pixels | None:
        """Return None if a placeholder is to be used."""
        try:
            file, key = _find(source, reference, transparent)
            if key not in self._pixels:
                self.reserve(source, reference, transparent)
                image = decode_image(_embedded(reference), source.path) if file is None else read_image(file)
                self._pixels[key] = _keyed(image.pixels, read_color(transparent, source, place))
        except ContentError as error:
            source.use_placeholder(reference, error)
            return None
        return self._pixels[key]


def _find(source: Source, reference: str, transparent: str) -> tuple[Source | None, _Key]:
    file = None if reference.startswith("data:") else source.follow(reference)
    return file, (reference if file is None else file.path, transparent)


def _keyed(pixels: Pixels, color: tuple[float, ...] | None) -> Pixels:
    if color is None:
        return pixels
    keyed: Pixels = pixels * (pixels[..., :3] != np.round(np.array(color[:3]) * 255)).any(axis=2, keepdims=True)
    return keyed


def _embedded(uri: str) -> bytes:
    try:
        return binascii.a2b_base64(uri.partition(",")[2])
    except ValueError:
        return b"not an image"
