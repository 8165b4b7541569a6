"""The shader preview: one full-screen pixel shader as a custom pass."""

from __future__ import annotations

from collections.abc import Container, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from engine.base.errors import EngineError
from engine.base.lifetime import Signal
from engine.content.assets import Asset
from engine.d3d.full_screen import full_screen_effect
from engine.d3d.objects import reflect
from engine.managers.scene import Scene
from engine.render.environment import Environment
from engine.runtime.standalone_shader import load

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from engine.content.image import Image
    from engine.d3d import Effect, Texture2D
    from engine.render.custom_pass import PassInfo
    from engine.render.draw_list import DrawList
    from engine.shader.effect import CompiledEffect

_NO_SCENERY = Environment.plain()


class PixelShaderKey(NamedTuple):
    path: Path
    entry: str
    defines: tuple[tuple[str, str], ...]
    include_dirs: tuple[Path, ...]
    language: str | None = None

    def compile(self) -> CompiledEffect:
        compiled = load(self.path, self.entry, "ps", dict(self.defines), self.include_dirs, language=self.language)
        effect = full_screen_effect(compiled.bytecode, compiled.parameters)
        return msgspec.structs.replace(effect, files=compiled.files)


class Preview(Scene):
    """The shader is a variant in the renderer's library, and so reloads as any other does."""

    def __init__(self, key: PixelShaderKey, constants: Mapping[str, Any], images: Mapping[str, Image]) -> None:
        self.version_drawn: Signal[[NDArray[np.uint8]]] = Signal()
        """Emitted with the first picture of each version that works."""
        self._key, self._constants = key, constants
        self._images = {name: Asset.of(image) for name, image in images.items()}
        self._sizes = texture_sizes({name: image.size for name, image in images.items()})
        self._good: CompiledEffect | None = None
        self._rejected: CompiledEffect | None = None
        self._frames, self._last_time = 0, 0.0
        self._drag = (0.0, 0.0, 0.0, 0.0)

    @property
    def has_drawn(self) -> bool:
        return self._good is not None

    def enter(self) -> None:
        self.owner.key.bind("left", "mouse_left")
        self.owner.key.bind("right", "mouse_right")

    def draw(self, draw: DrawList, alpha: float) -> None:
        draw.environment = _NO_SCENERY
        draw.custom_pass(self._run_pass, stage="screen")

    def _run_pass(self, info: PassInfo) -> None:
        assert info.color
        info.device.context.clear_render_target_view(info.color, (0, 0, 0, 1))
        self._update_imouse(info.color.size)
        variant = info.shaders.loose(self._key)
        if variant and variant.effect.compiled is not self._rejected:
            try:
                self._draw_version(info, info.color, variant.effect)
            except EngineError as error:  # as for a constant that it lacks; the next edit may mend that
                info.shaders.failures[self._key], self._rejected = error, variant.effect.compiled
        self._frames, self._last_time = self._frames + 1, self.owner.time.now

    def _draw_version(self, info: PassInfo, target: Texture2D, effect: Effect) -> None:
        textures = {name: info.texture(image, srgb=False) for name, image in self._images.items()}
        # A name that the first version lacks is a mistake. One that an edit removes is not.
        effect.update({name: each for name, each in textures.items() if name in effect or not self._good})
        if is_new := effect.compiled is not self._good:
            effect.update({name: each for name, each in self._constants.items() if name in effect or not self._good})
        set_known_inputs(effect, self._inputs(effect, target.size), exclude=self._constants)
        effect.apply()
        info.device.context.draw(3)
        if is_new:
            self._good = effect.compiled
            self.version_drawn.emit(info.device.context.read(target))

    def _mouse_position(self, size: tuple[int, int]) -> tuple[float, float]:
        """In the pixels of the picture, which a render scale makes other than the window's."""
        (x, y), (width, height) = self.owner.key.mouse_position, self.owner.camera.size
        return x * size[0] / width, y * size[1] / height

    def _update_imouse(self, size: tuple[int, int]) -> None:
        """Shadertoy's `iMouse`: the end of the drag, then its start; z > 0 while held, and w > 0 for one frame."""
        x, y = self._mouse_position(size)
        *dragged, click_x, click_y = self._drag
        if not self.owner.key.down("left"):
            self._drag = (dragged[0], dragged[1], -abs(click_x), -abs(click_y))
            return
        x, y = max(x, 0.5), size[1] - y
        self._drag = (x, y, click_x, -abs(click_y)) if click_x > 0 else (x, y, x, y)

    def _inputs(self, effect: Effect, size: tuple[int, int]) -> dict[str, tuple[float, ...]]:
        key, now, today = self.owner.key, self.owner.time.now, datetime.now()
        x, y = self._mouse_position(size)
        delta = now - self._last_time or 1 / 60
        is_glsl = reflect(_pixel_shader(effect)).opengl_origin
        seconds = today.hour * 3600 + today.minute * 60 + today.second + today.microsecond / 1e6
        return {
            **dict.fromkeys(["time", "iGlobalTime"], (now, 0, 0, 0)),
            "resolution": (*size, 1, 1),
            "mouse": (x, size[1] - y if is_glsl else y, float(key.down("left")), float(key.down("right"))),
            "iTimeDelta": (delta, 0, 0, 0),
            "iFrameRate": (1 / delta, 0, 0, 0),
            "iFrame": (self._frames, 0, 0, 0),
            "iDate": (today.year, today.month - 1, today.day, seconds),
            **({"iMouse": self._drag} if is_glsl else {}),
            **self._sizes,
        }


def texture_sizes(sizes: Mapping[str, tuple[int, int]]) -> dict[str, tuple[float, ...]]:
    """The inputs that give a texture's size: Shadertoy's `iChannelResolution[0]`, and `u_tex0Resolution`."""
    return {
        f"iChannelResolution[{name[-1]}]" if name[:-1] == "iChannel" else f"{name}Resolution": (*size, 1, 1)
        for name, size in sizes.items()
    }


def set_known_inputs(effect: Effect, inputs: Mapping[str, tuple[float, ...]], exclude: Container[str] = ()) -> None:
    """Set the constants that match an input by name or canonical name, truncating it to the constant's size."""
    for block in reflect(_pixel_shader(effect)).constant_buffers:
        for member in (each for each in block.members if each.scalar and each.name not in exclude):
            shape = member.shape[member.array_rank :]
            names = (
                [f"{member.name}[{at}]" for at in range(min(member.shape[0], 4))]
                if member.array_rank
                else [member.name]
            )
            for name in names if len(shape) <= 1 and member.array_rank <= 1 else ():
                if value := inputs.get(name) or inputs.get(_canonical_name(name)):
                    effect[name] = value[: shape[0]] if shape else value[0]


def _pixel_shader(effect: Effect) -> bytes:
    return effect.compiled.techniques[0].passes[0].shaders["ps"]


def _canonical_name(name: str) -> str:
    """`Time`, `iTime`, `u_time` and `g_Time` all mean the time."""
    name = name.lower().replace("_", "")
    return name[1:] if name.startswith(("i", "u", "g")) else name
