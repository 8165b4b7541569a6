"""Shader variants: one effect for each file and set of macros, compiled on first use and hot-reloaded."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from engine import shader
from engine.base.errors import ContentError, EngineError
from engine.d3d import ConstantBuffer, Device, Effect, EffectPass
from engine.d3d.objects import reflect
from engine.d3d.state_block import Inputs, States
from engine.render import STOCK_SHADERS
from engine.render.gpu import precompiled
from engine.render.gpu.glsl import FRAME_INCLUDE, with_vertex_stage
from engine.render.gpu.macros import NO_DEFINES, Defines, is_listed
from engine.shader.effect import CompiledEffect, Pass

SCREEN_TEXTURES = frozenset({"Scene", "_Original", "_Previous", "_Depth", "_Normals"})
"""The textures of screen.hlsli, which the frame graph provides."""

_SHARED_BUFFERS = "Frame", "_View", "_Lights", "_Environment"


class VariantKey(Hashable, Protocol):
    """All that another process needs to compile a variant. It is pickled."""

    @property
    def path(self) -> Path: ...
    def compile(self) -> CompiledEffect: ...


class ShaderKey(NamedTuple):
    """The `VariantKey` of an effect file."""

    path: Path
    defines: tuple[tuple[str, str], ...] = ()
    include_dirs: tuple[Path, ...] = (STOCK_SHADERS,)
    roots: tuple[Path, ...] | None = None  # that a game's shader may include from

    def compile(self) -> CompiledEffect:
        macros = dict(self.defines)
        ready = precompiled.find(self.path, self.defines)
        effect = ready or shader.compile_effect(self.path, macros, self.include_dirs, roots=self.roots)
        return with_vertex_stage(effect, macros)


class PassNeeds(NamedTuple):
    """What reflection says of one pass of a technique."""

    reads: frozenset[str]
    """Those of `SCREEN_TEXTURES` that it samples, or Shadertoy's name for the scene."""
    scale: float
    """Its annotation `Scale`."""
    is_partial: bool
    """Whether it blends or discards, and so shows what its target held."""


class Variant:
    def __init__(self, device: Device, key: VariantKey, compiled: CompiledEffect) -> None:
        _check_techniques(key, compiled)
        self.key = key
        self.effect = Effect(device, compiled, key.path.name)
        self.is_custom = key.path.parent != STOCK_SHADERS
        self._immutable: Mapping[str, Any] | None = None
        self._declares = cache(self.effect.__contains__)

    @property
    def has_include(self) -> bool:
        """Whether it includes emberframe.hlsli. In a shader that does not, the engine's names may mean other things."""
        return str(FRAME_INCLUDE) in self.effect.compiled.files

    @cached_property
    def needs(self) -> tuple[PassNeeds, ...]:
        """For each pass of the first technique."""
        return tuple(_needs(self.key, each) for each in self.effect.compiled.techniques[0].passes)

    @cached_property
    def screen_reads(self) -> frozenset[str]:
        """The screen textures that a material samples. Without the include, those names are the game's own."""
        passes = self.effect.compiled.techniques[0].passes
        return frozenset().union(*map(_screen_reads, passes)) if self.has_include else frozenset()

    @property
    def moves_vertices(self) -> bool:
        """Whether it has a vertex shader of its own, which may put vertices anywhere."""
        technique = self.effect.compiled.techniques[0]
        shaders = (each.shaders.get("vs") for each in technique.passes)
        is_custom = any(code and reflect(code).entry != "StandardVS" for code in shaders)
        return is_custom and not technique.annotations.get("StaysInBounds")

    def set_declared(self, values: Mapping[str, Any]) -> None:
        """Set those of the engine's values that the shader declares."""
        for name, value in values.items():
            if self._declares(name):
                self.effect[name] = value

    def set_immutable(self, values: Mapping[str, Any]) -> None:
        """Set the include's values from an immutable mapping. Setting the same one again is free."""
        if values is not self._immutable and self.has_include:
            self.set_declared(values)
        self._immutable = values

    def assign(self, values: Mapping[str, Any]) -> None:
        """Set a game's values, which win over the engine's. A name that the shader never had is an error.

        All materials of one variant set the same names, so only an overridden sampler has to be restored.
        """
        self.effect.update(values)
        if "BaseSampler" in values:
            self._immutable = None

    def technique(self, name: str | None = None) -> list[EffectPass]:
        """Its passes; by default, those of the first."""
        return self.effect.techniques[name].passes if name else self._first_passes

    @cached_property
    def _first_passes(self) -> list[EffectPass]:
        return next(iter(self.effect.techniques.values())).passes

    def passes(self, inputs: Inputs, states: States, technique: str | None = None) -> Iterator[None]:
        """Apply each pass of a technique in turn. A state that one of them sets holds for those after it."""
        for each in self.technique(technique):
            if each.pass_id[1]:
                each.apply()
            else:
                each.apply_with(inputs, states)
            yield

    def reload(self, compiled: CompiledEffect) -> None:
        _check_techniques(self.key, compiled)
        self.effect.reload(compiled)
        self._immutable = None
        self._declares.cache_clear()
        for derived in ("needs", "screen_reads", "_first_passes"):
            vars(self).pop(derived, None)


class ShaderLibrary:
    def __init__(self, device: Device, find: Callable[[str], Path]) -> None:
        self.skip_broken = False
        """Whether a game's shader that fails to compile is reported and skipped, rather than raised."""
        self.failures: dict[VariantKey, EngineError] = {}
        """The errors of skipped shaders, for hot reload to show."""
        self.version = 0
        """Incremented whenever a shader is replaced."""
        self._device = device
        self._find = find
        self._variants: dict[tuple[object, ...], Variant] = {}
        self._broken: dict[tuple[object, ...], VariantKey] = {}
        self._files: dict[VariantKey, frozenset[Path]] = {}
        self._buffers: dict[str, ConstantBuffer] = {}
        self._buffer_values: dict[str, dict[str, Any]] = {name: {} for name in _SHARED_BUFFERS}
        self._shared: dict[str, Any] = {}

    def stock(self, name: str, macros: Defines = NO_DEFINES, names: frozenset[str] = frozenset()) -> Variant:
        """A stock shader's variant. Materials that set different `names` get separate effects, so no value leaks."""
        wanted = ("stock", name, macros, names)
        if wanted not in self._variants:
            assert is_listed(name, macros), f"macros.py does not list {sorted(macros)} for {name}"
            self._add(wanted, ShaderKey(STOCK_SHADERS / name, tuple(sorted(macros))))
        return self._variants[wanted]

    def custom(self, name: str, macros: Defines, names: frozenset[str]) -> Variant | None:
        """The same for a game's shader. `None` means that it failed to compile and is skipped."""
        wanted = ("own", name, macros, names)
        if wanted not in self._variants and wanted not in self._broken:
            path = self._find(name)
            root = path.parents[posixpath.normpath(name.replace("\\", "/")).count("/")]  # the asset folder it is in
            self._add_or_skip(wanted, ShaderKey(path, tuple(sorted(macros)), roots=(root,)))
        return self._variants.get(wanted)

    def loose(self, key: VariantKey) -> Variant | None:
        """The same for a shader that is no asset."""
        wanted = ("loose", key)
        if wanted not in self._variants and wanted not in self._broken:
            self._add_or_skip(wanted, key)
        return self._variants.get(wanted)

    def set_constants(self, buffer: str, values: Mapping[str, Any]) -> None:
        """Set members of one of the include's constant buffers, which all effects share."""
        self._buffer_values[buffer].update(values)
        if buffer in self._buffers:
            self._buffers[buffer].update(values)

    def share(self, name: str, value: object) -> None:
        """Give a texture or sampler to every effect that has the engine's include, now and later."""
        if self._shared.get(name) is not value:
            self._shared[name] = value
            for variant in self._variants.values():
                if variant.has_include:
                    variant.set_declared({name: value})

    def keys(self) -> list[ShaderKey]:
        """Those of effect files, in the order of their first use."""
        return [key for key in self._files if isinstance(key, ShaderKey)]

    def files(self) -> set[Path]:
        """Every file whose change would change an effect."""
        return set().union(*self._files.values())

    def stale(self, changed: Iterable[Path]) -> list[VariantKey]:
        paths = set(changed)
        return [key for key, files in self._files.items() if not paths.isdisjoint(files)]

    def watch(self, key: VariantKey, files: Iterable[str | Path]) -> None:
        """Add dependencies to a variant: the files that a failed compilation read or looked for."""
        self._files[key] = self._files.get(key, frozenset()) | {Path(file) for file in files}

    def prepare(self, key: VariantKey, compiled: CompiledEffect) -> bool:
        """Start linking a new version in the background, and return whether it is ready for `swap`."""
        ready = [variant.effect.prepare(compiled) for variant in self._variants_of(key)]
        return all(ready)

    def swap(self, key: VariantKey, compiled: CompiledEffect) -> None:
        """Put a new version in place. If it does not fit its meshes or link, this raises and the old one stays."""
        self.watch(key, compiled.files)
        variants = self._variants_of(key)
        for variant in variants:
            variant.reload(compiled)
        self.version += 1
        self._files[key] = frozenset(map(Path, compiled.files))
        for variant in variants:
            self._connect(variant)
        self._broken = {wanted: broken for wanted, broken in self._broken.items() if broken != key}

    def release(self) -> None:
        while self._variants:
            self._variants.popitem()[1].effect.release()
        while self._buffers:
            self._buffers.popitem()[1].release()

    def _variants_of(self, key: VariantKey) -> list[Variant]:
        return [variant for variant in self._variants.values() if variant.key == key]

    def _add(self, wanted: tuple[object, ...], key: VariantKey) -> None:
        compiled = key.compile()
        variant = self._variants[wanted] = Variant(self._device, key, compiled)
        self.watch(key, compiled.files)
        self._connect(variant)

    def _add_or_skip(self, wanted: tuple[object, ...], key: VariantKey) -> None:
        try:
            self._add(wanted, key)
        except EngineError as error:
            if not self.skip_broken:
                raise
            self.failures[key] = error
            self._broken[wanted] = key
            self.watch(key, [key.path, *getattr(error, "files", ())])

    def _connect(self, variant: Variant) -> None:
        if not variant.has_include:
            return
        variant.set_declared(self._shared)
        for name in _SHARED_BUFFERS:
            if name in variant.effect:
                if name not in self._buffers:
                    self._buffers[name] = ConstantBuffer(self._device, variant.effect.layout(name))
                    self._buffers[name].update(self._buffer_values[name])
                variant.effect[name] = self._buffers[name]


def _screen_reads(source: Pass, names: frozenset[str] = SCREEN_TEXTURES) -> frozenset[str]:
    textures = (texture for code in source.shaders.values() for texture in reflect(code).textures)
    return names.intersection(texture.name for texture in textures if texture.used)


def _needs(key: VariantKey, source: Pass) -> PassNeeds:
    scale = source.annotations.get("Scale", 1.0)
    if not isinstance(scale, int | float) or not 0 < scale <= 2:
        raise ContentError(key.path, f"a pass has the Scale {scale!r}; give a number above 0, and up to 2")
    discards = "ps" in source.shaders and re.search("OpKill|OpDemote", shader.disassemble(source.shaders["ps"]))
    return PassNeeds(_screen_reads(source, SCREEN_TEXTURES | {"iChannel0"}), scale, bool(discards or source.blend))


def _check_techniques(key: VariantKey, compiled: CompiledEffect) -> None:
    if not compiled.techniques:
        raise ContentError(key.path, "has no technique; add one whose pass compiles a vertex shader and a pixel shader")
