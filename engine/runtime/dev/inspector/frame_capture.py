"""Captures one frame: each pass with its draws and pictures of what it wrote, and any pixel's history."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import EngineError
from engine.d3d import Context, Device, Texture2D
from engine.d3d.debugger.history import pixel_history
from engine.render.renderer import Renderer
from engine.runtime.redraw import second_renderer

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr

_PICTURE_WIDTH = 640


class Target(NamedTuple):
    description: str
    picture: NDArray[np.uint8] | None


class CapturedPass(NamedTuple):
    name: str
    draws: list[str]
    targets: list[Target]


def capture_frame(owner: cResourceMgr) -> list[CapturedPass]:
    """Render the latest draw list again, and look at the targets after each pass."""
    renderer, device = owner.graphics.renderer, owner.device
    if not isinstance(renderer, Renderer):
        return []
    passes: list[CapturedPass] = []
    draws: list[str] = []

    def finish_pass(name: str, written: Sequence[Texture2D]) -> None:
        passes.append(CapturedPass(name, draws.copy(), [_look_at(device, texture) for texture in written]))
        draws.clear()

    with ExitStack() as hooks:
        hooks.callback(renderer.pass_done.subscribe(finish_pass).release)
        for method in (name for name in dir(Context) if name.startswith(("draw", "dispatch"))):
            hooks.callback(_log_calls(device.context, method, draws))
        hooks.callback(setattr, device.context, "draws_singly", False)
        device.context.draws_singly = True
        owner.graphics.render()
    return passes


def explain_pixel(owner: cResourceMgr, pixel: tuple[int, int]) -> str:
    """The pixel's history, and the shader's trace for the surface that is seen there. Only `soft` can tell."""
    with second_renderer(owner, "soft") as (swap_chain, draw):
        draw()  # what is drawn only once, such as cached shadows, is now out of the way
        history = pixel_history(swap_chain.back_buffer.device, pixel, swap_chain.size, draw)  # type: ignore[arg-type]
        surfaces = [touch for touch in history.drawn if touch.passed_depth] or history.drawn
        return "\n\n".join([str(history), *(str(touch.trace()) for touch in surfaces[-1:])])


def _log_calls(context: Context, method: str, log: list[str]) -> Any:
    """Shadow a method on the instance, and return what undoes that."""
    if not callable(original := getattr(context, method)):
        return lambda: None

    def logged(*arguments: object, **keywords: object) -> None:
        log.append(f"{context.label}: {method}({', '.join(map(str, arguments))})")
        original(*arguments, **keywords)

    vars(context)[method] = logged
    return lambda: vars(context).pop(method)


def _look_at(device: Device, texture: Texture2D) -> Target:
    samples, is_depth = texture.sample_count, texture.format.is_depth
    description = f"{texture.label}: {texture.width} x {texture.height}, {texture.format.name}"
    try:
        with ExitStack() as stack:
            if samples > 1:
                description += f", {samples} samples"
                resolved = device.create_texture2d(replace(texture.desc, sample_count=1))
                stack.callback(resolved.release)
                device.context.resolve_subresource(resolved, 0, texture)
                texture = resolved
            texels = device.context.read(texture)
    except EngineError:  # multisampled depth, or a format that cannot be read
        return Target(description, None)
    stride = -(-texels.shape[1] // _PICTURE_WIDTH)
    return Target(description, _as_picture(texels[::stride, ::stride], is_depth=is_depth))


def _as_picture(texels: NDArray[Any], *, is_depth: bool) -> NDArray[np.uint8]:
    """Depth is stretched over its range, and floats are shown as linear light."""
    channels = np.atleast_3d(texels)[..., : 1 if is_depth else 3].astype(np.float64)
    if is_depth:
        channels = (channels - channels.min()) / max(np.ptp(channels), 1e-12) * 255
    elif texels.dtype != np.uint8:
        channels = np.clip(np.nan_to_num(channels), 0, 1) ** (1 / 2.2) * 255
    picture = np.full((*channels.shape[:2], 4), (0, 0, 0, 255), np.uint8)
    picture[..., : 3 if channels.shape[2] == 1 else channels.shape[2]] = channels
    return picture
