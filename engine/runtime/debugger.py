"""Shader debugging: a trace of one shader at one pixel, and the pixel history of a frame."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.base import limits
from engine.base.errors import EngineError
from engine.base.files import read_bytes
from engine.base.text import decode_lossy
from engine.d3d import Device, RasterizerDesc, Rect
from engine.d3d.debugger.history import History, check_pixel
from engine.d3d.debugger.history import pixel_history as history_of_draws
from engine.d3d.debugger.tracing import trace_draw
from engine.runtime.standalone_shader import File, FullScreenPass, load
from engine.shader.api import Defines
from engine.shader.guard import guarded
from engine.shader.trace import Listing, Trace

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr


def trace_file(
    path: Path,
    pixel: tuple[int, int],
    entry: str,
    size: tuple[int, int],
    values: Iterable[Mapping[str, Any] | None],
    defines: Defines | None = None,
    include_dirs: Iterable[File] = (),
    defaults: Mapping[str, tuple[float, ...]] | None = None,
    language: str | None = None,
) -> Trace:
    """Trace one pixel of a full-screen shader. `defaults` are the built-in inputs that a preview would set."""
    from engine.runtime.preview import set_known_inputs

    check_pixel(pixel, size)
    compiled = load(path, entry, "ps", defines, include_dirs, optimize=False, language=language)
    assembly = decode_lossy(read_bytes(path, limits.SPIRV_BYTES)) if path.suffix.lower() == ".spvasm" else None
    with guarded(str(path)):
        listing = Listing(compiled.bytecode, str(path), assembly)
    with Device("soft") as device:
        screen = FullScreenPass(device, compiled, str(path), size)
        set_known_inputs(screen.effect, defaults or {})
        screen.set(*values)
        x, y = pixel
        device.context.rs_set_state(device.create_rasterizer_state(RasterizerDesc(scissor_enable=True)))
        device.context.rs_set_scissor_rects([Rect(x, y, x + 1, y + 1)])
        trace = trace_draw(device, pixel, screen.draw, listing=listing)
    assert trace
    return trace


def pixel_history(owner: cResourceMgr, pixel: tuple[int, int]) -> History:
    """Record the draws that touch one pixel. Tracing redraws the frame, so the game must not step in between."""
    device, state = owner.device, owner.state_hash()
    if device.driver != "soft":
        raise EngineError(f'a pixel\'s history needs the soft driver, not {device.driver}; pass driver="soft"')
    height, width, _ = owner.screenshot().shape  # also fills the caches, such as static shadows

    def draw() -> None:
        if owner.state_hash() != state:
            raise EngineError("the game has moved on since this pixel's history was taken; take it again")
        device.context.label = ""
        owner.screenshot()

    return history_of_draws(device, pixel, (width, height), draw)
