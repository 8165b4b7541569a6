"""Render targets: images that the renderer draws into."""

from __future__ import annotations

from collections.abc import Callable
from operator import index
from weakref import finalize

import numpy as np

from engine.base.internal import Internal
from engine.base.lifetime import Subscription
from engine.base.limits import IMAGE_SIDE
from engine.content.assets import Asset, AssetKey, Claim
from engine.content.image import Image


class RenderTarget(Asset[Image]):
    """An image that cameras, post passes and sprites draw into. It is accepted wherever an image asset is.

    It keeps its picture until it is drawn into again, and is freed by `release` or when nothing holds it.
    """

    def __init__(self, size: tuple[int, int], *, hdr: bool = False, name: str = "render target") -> None:
        """With `hdr` it holds linear half floats, and a camera leaves out tone mapping."""
        try:
            width, height = map(index, size)
        except (TypeError, ValueError):
            raise TypeError(f"a render target's size is two whole numbers, as in (512, 512), not {size!r}") from None
        if not 1 <= min(width, height) <= max(width, height) <= IMAGE_SIDE.most:
            raise ValueError(f"a render target's sides must be from 1 to {IMAGE_SIDE.most} pixels, not {size}")
        key: AssetKey[Image] = AssetKey(name)
        key.set(Image(width, height, "rgba8", ((np.broadcast_to(np.uint8(0), (height, width, 4)),),)))
        claim = Claim(Subscription(key.drop))
        finalize(claim, key.drop)
        super().__init__(key, claim)
        self._size, self._hdr = (width, height), hdr
        self.read_back: Internal[Callable[[], Image | None]] = lambda: None

    @property
    def size(self) -> tuple[int, int]:
        return self._size

    @property
    def hdr(self) -> bool:
        return self._hdr

    @property
    def value(self) -> Image:
        """The picture as last drawn. Reading it waits for the GPU, so keep it out of game rules."""
        blank = super().value
        return self.read_back() or blank
