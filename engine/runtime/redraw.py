"""Redraws the current frame on a second device: for screenshots under `null`, or for the `soft` debugger."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from engine.d3d import Device, SwapChain
from engine.render.renderer import Renderer

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr


@contextmanager
def second_renderer(owner: cResourceMgr, driver: str) -> Iterator[tuple[SwapChain, Callable[[], None]]]:
    """Yield a swap chain, and a function that draws the latest draw list into it."""
    graphics = owner.graphics
    with Device(driver, debug=False) as device, SwapChain(device, graphics.swap_chain.size) as swap_chain:
        renderer = Renderer(device, swap_chain, owner.data.find, graphics.preset)
        try:
            yield swap_chain, lambda: renderer.render(graphics.draw_list)
        finally:
            renderer.release()
