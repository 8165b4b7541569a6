"""The shader preview: one full-screen pixel shader in place of the renderer."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from engine.base.errors import EngineError
from engine.base.lifetime import Signal
from engine.d3d import Effect, SwapChain
from engine.d3d.full_screen import full_screen_effect
from engine.d3d.objects import reflect
from engine.render.gpu.textures import upload_image
from engine.render.sprite_batch import SpriteBatch
from engine.runtime.standalone_shader import load
from engine.shader.effect import CompiledEffect

if TYPE_CHECKING:
    from engine.content.image import Image
    from engine.managers.owner import Owner
    from engine.render.draw_list import DrawList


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


class Preview:
    """Also acts as a shader library of one shader, so that hot reload needs no special case."""

    def __init__(
        self,
        key: PixelShaderKey,
        owner: Owner,
        swap_chain: SwapChain,
        shows_sprites: bool,
        constants: Mapping[str, Any],
        images: Mapping[str, Image],
    ) -> None:
        self.shaders = self
        self.quality, self.scale = "", 1.0
        self.pass_seconds: dict[str, float] = {}
        self.failures: dict[PixelShaderKey, EngineError] = {}
        self.version_drawn: Signal[[]] = Signal()
        """Emitted after the first frame of each version that compiles."""
        self.effect: Effect | None = None
        self._key, self._owner, self._swap_chain = key, owner, swap_chain
        self._sprites = SpriteBatch(owner.device) if shows_sprites else None
        self._files = {key.path.absolute()}
        self._is_new = False
        self._constants = constants
        self._textures = {name: upload_image(owner.device, image, name, srgb=False) for name, image in images.items()}
        self._sizes = texture_sizes({name: (each.width, each.height) for name, each in self._textures.items()})
        self._frames, self._last_time = 0, 0.0
        self._drag = (0.0, 0.0, 0.0, 0.0)
        try:
            self.swap(key, key.compile())
        except EngineError as error:
            self.failures[key] = error
            self.watch(key, getattr(error, "files", ()))

    def files(self) -> set[Path]:
        return self._files

    def stale(self, changed: Iterable[Path]) -> list[PixelShaderKey]:
        return [] if self._files.isdisjoint(changed) else [self._key]

    def watch(self, key: PixelShaderKey, files: Iterable[str | Path]) -> None:
        self._files.update(map(Path, files))

    def prepare(self, key: PixelShaderKey, compiled: CompiledEffect) -> bool:
        return True  # a blocking link is fine, since there is no game to stall

    def swap(self, key: PixelShaderKey, compiled: CompiledEffect) -> None:
        """Swap in a new version after a test draw. If the driver or the debug layer rejects it, the old one stays."""
        self.watch(key, compiled.files)
        effect = Effect(self._owner.device, compiled, key.path.name)
        try:
            # A name that the first version lacks is a mistake. One that an edit removes is not.
            effect.update(
                {name: value for name, value in self._user_values().items() if name in effect or not self.effect}
            )
            self._draw_full_screen(effect)
        except BaseException:
            effect.release()
            raise
        if self.effect:
            self.effect.release()
        self.effect, self._is_new = effect, True

    def render(self, draw: DrawList) -> None:
        context = self._owner.device.context
        context.clear_render_target_view(self._swap_chain.back_buffer, (0, 0, 0, 1))
        self._update_imouse()
        if self.effect:
            self._draw_full_screen(self.effect)
        self._frames, self._last_time = self._frames + 1, self._owner.time.now
        if self._is_new:
            self._is_new = False
            self.version_drawn.emit()
        if self._sprites:
            context.om_set_render_targets([self._swap_chain.back_buffer])
            self._sprites.draw(draw.sprites, draw.size)

    def release(self) -> None:
        if self.effect:
            self.effect.release()
        if self._sprites:
            self._sprites.release()
        for texture in self._textures.values():
            texture.release()

    def _user_values(self) -> dict[str, Any]:
        return {**self._constants, **self._textures}

    def _update_imouse(self) -> None:
        """Shadertoy's `iMouse`: the end of the drag, then its start; z > 0 while held, and w > 0 for one frame."""
        x, y = self._owner.key.mouse_position
        *dragged, click_x, click_y = self._drag
        if not self._owner.key.down("left"):
            self._drag = (dragged[0], dragged[1], -abs(click_x), -abs(click_y))
            return
        x, y = max(x, 0.5), self._swap_chain.size[1] - y
        self._drag = (x, y, click_x, -abs(click_y)) if click_x > 0 else (x, y, x, y)

    def _draw_full_screen(self, effect: Effect) -> None:
        context, key = self._owner.device.context, self._owner.key
        now, today, (x, y) = self._owner.time.now, datetime.now(), key.mouse_position
        delta = now - self._last_time or 1 / 60
        if reflect(_pixel_shader(effect)).opengl_origin:
            y = self._swap_chain.size[1] - y
        seconds = today.hour * 3600 + today.minute * 60 + today.second + today.microsecond / 1e6
        inputs = {
            **dict.fromkeys(["time", "iGlobalTime"], (now, 0, 0, 0)),
            "resolution": (*self._swap_chain.size, 1, 1),
            "mouse": (x, y, float(key.down("left")), float(key.down("right"))),
            "iTimeDelta": (delta, 0, 0, 0),
            "iFrameRate": (1 / delta, 0, 0, 0),
            "iFrame": (self._frames, 0, 0, 0),
            "iDate": (today.year, today.month - 1, today.day, seconds),
            **({"iMouse": self._drag} if reflect(_pixel_shader(effect)).opengl_origin else {}),
            **self._sizes,
        }
        set_known_inputs(effect, inputs, exclude=self._constants)
        context.clear_state()
        context.om_set_render_targets([self._swap_chain.back_buffer])
        effect.apply()
        context.draw(3)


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
