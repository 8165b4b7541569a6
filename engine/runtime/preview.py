"""The shader preview: one full-screen pixel shader in place of the renderer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from engine.base.errors import EngineError
from engine.base.lifetime import Signal
from engine.d3d import Effect, SwapChain
from engine.d3d.full_screen import full_screen_effect
from engine.d3d.objects import reflect
from engine.render.sprite_batch import SpriteBatch
from engine.shader import api
from engine.shader.effect import CompiledEffect

if TYPE_CHECKING:
    from engine.managers.owner import Owner
    from engine.render.draw_list import DrawList


class PixelShaderKey(NamedTuple):
    path: Path
    entry: str
    defines: tuple[tuple[str, str], ...]
    include_dirs: tuple[Path, ...]

    def compile(self) -> CompiledEffect:
        compiled = api.compile_shader(self.path, self.entry, "ps", dict(self.defines), self.include_dirs)
        effect = full_screen_effect(compiled.bytecode, compiled.parameters)
        return msgspec.structs.replace(effect, files=compiled.files)


class Preview:
    """Also acts as a shader library of one shader, so that hot reload needs no special case."""

    def __init__(self, key: PixelShaderKey, owner: Owner, swap_chain: SwapChain, shows_sprites: bool) -> None:
        self.shaders = self
        self.quality = ""
        self.pass_seconds: dict[str, float] = {}
        self.failures: dict[PixelShaderKey, EngineError] = {}
        self.version_drawn: Signal[[]] = Signal()
        """Emitted after the first frame of each version that compiles."""
        self.effect: Effect | None = None
        self._key, self._owner, self._swap_chain = key, owner, swap_chain
        self._sprites = SpriteBatch(owner.device) if shows_sprites else None
        self._files = {key.path.absolute()}
        self._is_new = False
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
        return True  # there is no game here for a link to hold up

    def swap(self, key: PixelShaderKey, compiled: CompiledEffect) -> None:
        """A trial draw decides, so a version that the driver or the debug layer refuses leaves the old one in place."""
        self.watch(key, compiled.files)
        effect = Effect(self._owner.device, compiled, key.path.name)
        try:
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
        if self.effect:
            self._draw_full_screen(self.effect)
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

    def _draw_full_screen(self, effect: Effect) -> None:
        context, key = self._owner.device.context, self._owner.key
        inputs = {
            "time": (self._owner.time.now, 0, 0, 0),
            "resolution": (*self._swap_chain.size, 1, 1),
            "mouse": (*key.mouse_position, float(key.down("left")), float(key.down("right"))),
        }
        offer_inputs(effect, inputs)
        context.clear_state()
        context.om_set_render_targets([self._swap_chain.back_buffer])
        effect.apply()
        context.draw(3)


def offer_inputs(effect: Effect, inputs: Mapping[str, tuple[float, ...]]) -> None:
    """Set the constants whose names mean these things. Each input has four numbers, of which they take the first."""
    for block in reflect(effect.compiled.techniques[0].passes[0].shaders["ps"]).constant_buffers:
        for member in block.members:
            value = inputs.get(_plain_name(member.name))
            if value and member.scalar and len(member.shape) <= 1 and not member.array_rank:
                effect[member.name] = value[: member.shape[0]] if member.shape else value[0]


def _plain_name(name: str) -> str:
    """`Time`, `iTime`, `u_time` and `g_Time` all mean the time."""
    name = name.lower().replace("_", "")
    return name[1:] if name.startswith(("i", "u", "g")) else name
