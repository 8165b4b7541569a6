"""Hot reload of a game's Python: watches its modules, has a worker plan each patch, and applies it between steps."""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import perf_counter
from traceback import format_exception
from types import CodeType
from typing import TYPE_CHECKING

from engine.base.errors import EngineError, log
from engine.base.lifetime import Signal
from engine.runtime.compile_process import CompileProcess
from engine.runtime.dev import code_diff, code_patch
from engine.runtime.dev.code_patch import LiveModule
from engine.runtime.watcher import FileWatcher

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr

_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class CodeReloader:
    def __init__(self, owner: cResourceMgr) -> None:
        self._owner = owner
        self._modules: dict[Path, LiveModule] = {}
        self._known: set[str] = set()
        self._saved: set[Path] = set()
        self._watcher = FileWatcher()
        self._worker = CompileProcess(warm_up=partial(code_diff.plan, []))
        self._saved_at = 0.0
        self.patched: Signal[[]] = Signal()
        self.error = ""
        """Why the latest save was not applied."""
        self.unpatchable: dict[str, None] = {}
        """The changes so far that only a restart applies."""
        self.latest = ""
        self._find_modules()

    def is_game_file(self, filename: str) -> bool:
        self._find_modules()
        return Path(filename) in self._modules

    def poll(self, *, check_files: bool) -> None:
        if check_files:
            self._find_modules()
            if changed := set(filter(self._is_edited, self._watcher.poll(self._modules))):
                self._saved |= changed
                self._saved_at = perf_counter()
                self._worker.submit("python", partial(code_diff.plan, list(self._describe_modules())))
        if finished := self._worker.collect():
            try:
                self._apply(finished[1]())
            except EngineError as error:
                self.error = str(error)
                log.error("%s", error)

    def close(self) -> None:
        self._worker.close()

    def _is_edited(self, path: Path) -> bool:
        """A file that was broken counts even if it is back as it was, so that its error goes."""
        try:
            return path in self._saved or path.read_bytes() != self._modules[path].source
        except OSError:  # deleted or renamed, and the module runs on
            return False

    def _find_modules(self) -> None:
        """Watch every source file that is not a library's, in the order of `sys.modules`: dependencies first."""
        if len(sys.modules) == len(self._known):
            return
        modules = sys.modules.copy()
        for name in sorted((name for name in modules if name not in self._known), key="__main__".__eq__):
            file = getattr(modules[name], "__dict__", {}).get("__file__")
            if isinstance(file, str) and _is_game_source(name, file) and Path(file) not in self._modules:
                with suppress(OSError):
                    self._modules[Path(file)] = LiveModule(modules[name], Path(file).read_bytes())
        self._known = set(modules)

    def _describe_modules(self) -> Iterator[code_diff.Module]:
        for path, live in self._modules.items():
            module, source = live.module, live.source if path in self._saved else None
            yield code_diff.Module(module.__name__, module.__package__ or "", str(module.__file__), source)

    def _apply(self, patches: list[code_diff.Patch]) -> None:
        by_name = {live.module.__name__: live for live in self._modules.values()}
        pairs = [(by_name[patch.module], patch) for patch in patches]
        has_run = [reason for live, patch in pairs for reason in self._already_run(live, patch)]
        try:
            unpatchable = code_patch.apply(pairs)
        except Exception as error:
            raise EngineError(self._describe(error)) from None
        self.latest = f"{', '.join(sorted(path.name for path in self._saved))} in {self._milliseconds()} ms"
        self.error, self._saved = "", set()
        log.info("reloaded %s", self.latest)
        for reason in dict.fromkeys([*unpatchable, *has_run]):
            log.warning("%s; press F9 to restart with the new code and replay to this step", reason)
            self.unpatchable[reason] = None
        self.patched.emit()

    def _already_run(self, live: LiveModule, patch: code_diff.Patch) -> Iterator[str]:
        """Changes to functions that have already run and will not be called again, so a patch has no effect."""
        keys = {key for key in patch.changed if key.qualname.endswith((".__init__", ".__post_init__"))}
        for function in self._one_off_functions():
            if code := code_patch.affected_code(live, patch, function):
                keys.add(live.key_of(code))
        for key in sorted(keys):
            yield f"{live.module.__file__}:{key.line}: {key.qualname} has run already"

    def _one_off_functions(self) -> Iterator[Callable[..., object] | CodeType]:
        owner = self._owner
        yield from code_patch.running_code()
        if owner.settings.game.setup:
            yield owner.settings.game.setup
        for scene in owner.scene.scenes if owner.is_alive("scene") else ():
            for kind in type(scene).__mro__:
                yield from (vars(kind)[name] for name in ("__init__", "load", "enter") if name in vars(kind))

    def _describe(self, error: Exception) -> str:
        """The traceback from the game's first frame on, under a line with the error."""
        trace = error.__traceback__
        while trace and not self.is_game_file(trace.tb_frame.f_code.co_filename):
            trace = trace.tb_next
        *frames, summary = format_exception(type(error), error, trace, chain=False)
        return f"{summary}{''.join(frames[1:])}".rstrip()

    def _milliseconds(self) -> int:
        return round((perf_counter() - self._saved_at) * 1000)


def _is_game_source(name: str, file: str) -> bool:
    is_library = file.startswith(_STANDARD_LIBRARY) or any(folder in file for folder in _LIBRARY_FOLDERS)
    return file.endswith(".py") and not is_library and name.partition(".")[0] not in ("engine", "pytest_emberframe")
