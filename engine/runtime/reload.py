"""Hot reload of shaders, assets and options. A broken file leaves the last good version in place."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from engine import shader
from engine.base.errors import ContentError, EngineError, log
from engine.runtime.compile_process import CompileProcess, build_effect
from engine.runtime.watcher import FileWatcher

if TYPE_CHECKING:
    from engine.managers.owner import Owner
    from engine.render.gpu.shader_library import ShaderLibrary, VariantKey
    from engine.runtime.graphics import Graphics
    from engine.shader.effect import CompiledEffect


class Reloader:
    def __init__(self, owner: Owner, graphics: Graphics) -> None:
        self._owner, self._graphics = owner, graphics
        self._errors: dict[Hashable, str] = {}
        self._saved_at: dict[VariantKey, float] = {}
        self._linking: tuple[VariantKey, CompiledEffect] | None = None
        self._watcher = FileWatcher()
        self._polled_at = 0.0
        self._compiler = CompileProcess(warm_up=partial(_warm_up, owner.device.translator))
        self.reloads = 0
        """The number of reloads, failed ones included."""
        self.latest = ""
        """What was reloaded last, and how long that took."""

    @property
    def busy(self) -> bool:
        return bool(self._saved_at)

    @property
    def errors(self) -> list[str]:
        """The current errors, without duplicates from the variants of one shader."""
        return list(dict.fromkeys(self._errors.values()))

    def poll(self, *, check_files: bool) -> None:
        """Call between frames, which is where every swap takes place."""
        if not all(map(self._owner.is_alive, ("data", "option", "device"))):
            return
        shaders = self._graphics.renderer.shaders if self._graphics.renderer else None
        if check_files:
            self._polled_at = perf_counter()
            files = (
                self._owner.data.watched_files() | {self._owner.option.path} | (shaders.files() if shaders else set())
            )
            if changed := self._watcher.poll(files, reading=self.busy):
                self._reload(changed, shaders)
        if shaders:
            self._swap_shaders(shaders)
        # Drop the errors of assets that have been released.
        for name in [name for name in self._errors if isinstance(name, str) and name not in self._owner.data.loaded]:
            del self._errors[name]

    def close(self) -> None:
        self._compiler.close()
        if self._owner.is_alive("device") and self._graphics.renderer:  # no poll follows the last frame
            self._report_failures(self._graphics.renderer.shaders)

    def _reload(self, changed: set[Path], shaders: ShaderLibrary | None) -> None:
        for key in shaders.stale(changed) if shaders else ():
            self._saved_at[key] = self._polled_at
            if self._linking and self._linking[0] == key:
                self._linking = None
            self._compiler.submit(key, partial(build_effect, key.compile, self._owner.device.translator))
        self._owner.option.reload_files(changed)
        for name, error in self._owner.data.reload_files(changed).items():
            self._report(name, name, error, self._polled_at)

    def _report_failures(self, shaders: ShaderLibrary) -> None:
        while shaders.failures:
            key, failure = shaders.failures.popitem()
            self._report(key, key.path.name, failure, self._polled_at)

    def _swap_shaders(self, shaders: ShaderLibrary) -> None:
        self._report_failures(shaders)
        # Starting the links and swapping each cost a few milliseconds, so they never share a frame.
        if self._linking is None and (finished := self._compiler.collect()):
            key, result = finished
            try:
                self._linking = key, result()
                shaders.prepare(*self._linking)
            except EngineError as error:
                self._finish_reload(shaders, key, error)
        elif self._linking and shaders.prepare(*self._linking):
            key, compiled = self._linking
            try:
                shaders.swap(key, compiled)
            except EngineError as error:
                self._finish_reload(shaders, key, error)
            else:
                self._finish_reload(shaders, key, None)

    def _finish_reload(self, shaders: ShaderLibrary, key: VariantKey, error: EngineError | None) -> None:
        self._linking = None
        if isinstance(error, shader.ShaderError):
            shaders.watch(key, error.files)
        elif error is not None and not isinstance(error, ContentError):  # the others name their file
            error = ContentError(key.path, str(error))
        self._report(key, key.path.name, error, self._saved_at.pop(key))

    def _report(self, what: Hashable, name: str, error: EngineError | None, saved_at: float) -> None:
        self.reloads += 1
        self._errors.pop(what, None)
        if error is None:
            self.latest = f"{name} in {(perf_counter() - saved_at) * 1000:.0f} ms"
            if all(waiting.path.name != name for waiting in self._saved_at):  # say it once, for the last variant
                log.info("reloaded %s", self.latest)
            return
        if str(error) not in self._errors.values():
            log.error("%s", error)
        self._errors[what] = str(error)


def _warm_up(translator: object) -> None:
    """Run the imports in the compile process ahead of the first save. Unpickling `translator` imports the driver."""
    import_module("engine.render.gpu.shader_library")
    source = "float4 main(float2 at : TEXCOORD) : SV_Target { return lerp(0, 1, at.x); }"
    shader.to_glsl(shader.compile_source(source, cache=False))  # a hit in the cache would load nothing
