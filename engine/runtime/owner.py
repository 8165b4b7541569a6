"""`cResourceMgr`: the one owner of the managers and the device."""

from __future__ import annotations

import atexit
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, Unpack, overload

from engine.base.attributes import StrictAttributes
from engine.base.errors import EngineError, FreedError, suggest
from engine.base.internal import internal
from engine.base.lifetime import Scope, Scopes, mark_freed, run_all
from engine.base.state import StateHash
from engine.managers import character as characters
from engine.managers import mob as mobs
from engine.managers.camera import CameraMgr
from engine.managers.data import DataMgr
from engine.managers.key import KeyMgr
from engine.managers.manager import Manager
from engine.managers.map import MapMgr
from engine.managers.option import OptionMgr
from engine.managers.scene import Scene, SceneMgr
from engine.managers.sound import SoundMgr
from engine.managers.text import TextMgr
from engine.managers.time import TimeMgr
from engine.runtime.crash_log import CrashLog
from engine.runtime.graphics import Graphics
from engine.runtime.loop import Loop
from engine.runtime.notices import Notices
from engine.runtime.screens.words import STOCK_STRINGS
from engine.runtime.settings import Settings, SettingsArguments
from engine.runtime.signals import exit_on_sigterm, postponed_signals
from engine.runtime.warm_up import warm_up

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from pyglm import glm

    from engine.d3d import Device
    from engine.managers.character import CharacterMgr  # noqa: F401 - named in a string
    from engine.managers.mob import MobMgr  # noqa: F401
    from engine.managers.world import World
    from engine.managers.world.ray_hit import RayHit
    from engine.render.draw_list import DrawList
    from engine.runtime.dev.tools import DevTools

# This is not the reverse of start-up, so while it is being freed a manager may use only those after it.
FREE_ORDER = ("key", "scene", "time", "camera", "character", "map", "mob", "text", "data", "option", "sound", "device")

M = TypeVar("M", bound=Manager)


class _ManagerAttribute(Generic[M]):
    """A non-data descriptor, reached only while the manager is not there: before its first use, or once it is freed."""

    def __set_name__(self, holder: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, owner: None, holder: type) -> Self: ...
    @overload
    def __get__(self, owner: cResourceMgr, holder: type) -> M: ...
    def __get__(self, owner: cResourceMgr | None, holder: type) -> Any:
        if owner is None:
            return self
        return owner.create_manager(self._name)


class cResourceMgr(StrictAttributes):  # noqa: N801
    """Get it from `instance()`. All is freed by `all_free()`, at the end of a `with` block, or when Python exits."""

    key = _ManagerAttribute[KeyMgr]()
    scene = _ManagerAttribute[SceneMgr]()
    time = _ManagerAttribute[TimeMgr]()
    camera = _ManagerAttribute[CameraMgr]()
    character = _ManagerAttribute["CharacterMgr"]()
    map = _ManagerAttribute[MapMgr]()
    mob = _ManagerAttribute["MobMgr"]()
    text = _ManagerAttribute[TextMgr]()
    data = _ManagerAttribute[DataMgr]()
    option = _ManagerAttribute[OptionMgr]()
    sound = _ManagerAttribute[SoundMgr]()

    _instance: ClassVar[cResourceMgr | None] = None
    _KEY: ClassVar[object] = object()

    @classmethod
    def instance(cls, **settings: Unpack[SettingsArguments]) -> cResourceMgr:
        """Return the singleton. The call that creates it takes the settings, all of them optional."""
        if (existing := cResourceMgr._instance) is None:
            return cls(cls._KEY, settings)
        existing.check_reuse(settings)
        return existing

    def __init__(self, key: object = None, given: SettingsArguments | None = None) -> None:
        if key is not self._KEY or given is None:
            raise TypeError("there is only one cResourceMgr; get it from cResourceMgr.instance()")
        self._given = given
        self._scopes = Scopes()
        self._managers: dict[str, Manager] = {}
        self._deferred: dict[str, Callable[[], Manager]] = {}  # how to create those that wait for their first use
        self._releases: dict[str, Callable[[], None]] = {}  # for each manager that exists, and the device
        self._services = Scope()  # the file watcher, the compile process, the recorder
        self._freeing: set[str] = set()
        self._freed: list[str] = []
        self._leaks: list[str] = []
        self._crash_log = CrashLog(self)
        self._sigterm = exit_on_sigterm()
        cResourceMgr._instance = self
        try:
            with self._crash_log:
                self._start()
        except BaseException as error:
            run_all([partial(_raise, error), self.all_free], "starting")
        atexit.register(self.all_free)  # only now, so that it runs before pygame's own hook closes the window

    def __setattr__(self, name: str, value: object) -> None:
        if isinstance(getattr(type(self), name, None), _ManagerAttribute):
            raise AttributeError(f"the {name} manager cannot be replaced; to reuse it, call its clear()")
        super().__setattr__(name, value)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._crash_log.record(error)
        self.all_free()

    @property
    def device(self) -> Device:
        return self._checked_graphics.device

    @property
    def world(self) -> World:
        """The running scene's entities and physics; outside a scene's code, the top scene's."""
        return self.map.world

    @property
    def draw(self) -> DrawList:
        """The latest frame's draw list. Its `environment` is kept from frame to frame."""
        return self._checked_graphics.draw_list

    def start(self, scene: Scene | str | None = None) -> None:
        """Put a scene, by default the game's first, in place of the top one: now, fully loaded, and with no fade."""
        if scene is None and not self._settings.first_scene:
            raise EngineError("there is no scene to start; pass one, or give instance() a game that has scenes")
        self._checked_loop.stopping = self.scene.status.quitting = False
        self.scene.replace(scene or self._settings.first_scene)
        self.scene.apply_changes()
        while self.scene.progress is not None:
            self.data.finish_loads()
            self.scene.apply_changes()

    def run(self, scene: Scene | str | None = None, *, frames: int | None = None) -> None:
        """Play until the game ends or the window closes. With no scene given or running, start the game's first.

        A script that has used `world`, and has no scenes, needs none.
        """
        self._scopes.affinity.check()
        with self._crash_log:
            is_script = not self._settings.first_scene and self.map.worlds.find(self._scopes.program)
            if scene is not None or not (self.scene.current or self.scene.changing or is_script):
                self._checked_loop.guard(self.start, scene, changing_scenes=True)
            self._checked_loop.run(frames)

    def step(self, steps: int = 1) -> None:
        """Run fixed steps and draw nothing."""
        for _ in range(steps):
            self._checked_loop.poll()
            self._checked_loop.step()

    def frame(self) -> None:
        """Run one fixed step and draw it."""
        self._checked_loop.frame()

    def screenshot(self) -> NDArray[np.uint8]:
        """Draw the current state, and return the picture as [height, width, RGBA], with row 0 on top."""
        graphics = self._checked_graphics
        self._loop.draw()
        return graphics.swap_chain.read()

    def state_hash(self) -> str:
        """Two runs that give the same hash are in the same state of simulation."""
        state = StateHash()
        state.add(self._checked_loop.hashes())
        return state.hexdigest()

    def is_alive(self, name: str) -> bool:
        return _check_name(name) in self._releases or name in self._deferred

    def free(self, name: str) -> None:
        """Free one manager, or the device, for good. Freeing it again does nothing."""
        if not self.is_alive(name) or name in self._freeing:
            return
        self._scopes.affinity.check()
        if "all" not in self._freeing:  # they may be used later, when what they are made from is gone
            for waiting in list(self._deferred):
                self.create_manager(waiting)
        elif self._deferred.pop(name, None):
            self._freed.append(name)
            return
        self._freeing.add(name)
        try:
            self._releases[name]()
        finally:
            del self._releases[name]
            self._freed.append(name)
            if name in self._managers:
                delattr(self, name)
                mark_freed(self._managers.pop(name), f"the {name} manager")

    def all_free(self) -> None:
        """Free everything in order. One failure does not stop the rest, and the errors come out together."""
        affinity = self._scopes.affinity
        # In a forked child the window, the files and the compile process are still the parent's.
        if cResourceMgr._instance is not self or "all" in self._freeing or affinity.forked:
            return
        if not affinity.thread.is_alive():
            affinity.move_here()
        affinity.check()
        self._freeing.add("all")
        try:
            with postponed_signals(), self._crash_log:
                frees = [partial(self.free, name) for name in FREE_ORDER]
                run_all([self._services.close, *frees, self._scopes.program.close], "freeing the managers")
        finally:
            cResourceMgr._instance = None
            atexit.unregister(self.all_free)
            self._sigterm.release()

    @property
    def freed(self) -> tuple[str, ...]:
        """The names of what has been freed, in the order in which that happened."""
        return tuple(self._freed)

    @property
    def leaks(self) -> tuple[str, ...]:
        """The labels of the objects that nobody had released when the device was freed."""
        return tuple(self._leaks)

    @classmethod
    @internal
    def existing(cls) -> cResourceMgr | None:
        return cResourceMgr._instance

    @property
    @internal
    def settings(self) -> Settings:
        return self._settings

    @property
    @internal
    def loop(self) -> Loop:
        return self._loop

    @property
    @internal
    def dev_tools(self) -> DevTools:
        return self._dev

    @property
    @internal
    def graphics(self) -> Graphics:
        return self._graphics

    @internal
    def create_manager(self, name: str) -> Manager:
        if name not in self._deferred:
            raise FreedError(f"the {name} manager was freed and cannot be used any more")
        self._scopes.affinity.check()
        manager = self._register(name, self._deferred[name]())
        del self._deferred[name]
        return manager

    @internal
    def check_reuse(self, settings: Mapping[str, object]) -> None:
        self._scopes.affinity.check()
        if others := [name for name, value in settings.items() if self._given.get(name) != value]:
            raise EngineError(f"a cResourceMgr exists already, so {others[0]} cannot be set; call all_free() first")

    def _start(self) -> None:
        self._settings = self._crash_log.settings = settings = Settings.resolve(self._given, self._scopes.program)
        game, scopes = settings.game, self._scopes
        option = self._register("option", OptionMgr(scopes, settings.user_dir, settings.overrides))
        self._graphics = graphics = Graphics(settings, option, self._find)
        self._leaks, self._releases["device"] = graphics.leaks, graphics.release
        self._crash_log.driver = f"{graphics.device.driver} ({graphics.device.renderer})"
        if settings.warm_up and graphics.device.driver != "null":
            warm_up(graphics.device, graphics.preset, self._services)
        roots, folder = settings.asset_roots, settings.user_dir
        data = self._register(
            "data",
            DataMgr(
                scopes, roots, game.schemas, folder, settings.deterministic, settings.placeholders, game.text_encoding
            ),
        )
        self._register("sound", SoundMgr(scopes, option, data, audible=not settings.headless, raycast=self._raycast))
        time = self._register("time", TimeMgr(scopes, settings.seed))
        text = self._register("text", TextMgr(scopes, option, data))
        text.add_defaults(STOCK_STRINGS)
        self._register("key", KeyMgr(scopes, option, text, graphics.window))
        level = self._register("map", MapMgr(scopes, data))
        self._register("camera", CameraMgr(scopes, level)).resize(graphics.draw_list.size)
        # Many games never use these. A step changes nothing in an empty one, so it does not matter when it is created.
        self._deferred["mob"] = lambda: mobs.MobMgr(scopes, time, data, level)
        self._deferred["character"] = lambda: characters.CharacterMgr(scopes, level)
        self._register("scene", SceneMgr(scopes, self, game.scenes))
        self._loop = Loop(self, self._managers, graphics)
        self._attach_services()
        level.declare(*game.object_classes)
        if game.setup:
            game.setup(self)

    def _attach_services(self) -> None:
        settings = self._settings
        Notices(self, self._loop)
        if settings.dev or settings.replay:
            from engine.runtime.object_tree import Editor

            Editor(self)
        if settings.autopilot and settings.game.autopilot:  # first, so that a recording holds its input
            self._loop.attach_autopilot(settings.game.autopilot(self))
            if settings.headless and settings.driver == "null":
                # Nothing can be seen, and validating a frame costs several steps. Sampling still covers each screen.
                self._loop.draw_interval = 30
        if settings.replay:
            from engine.runtime.recording import Replayer

            Replayer(settings.replay, self)
        if settings.dev:  # it may replay too, so it comes before the recorder
            from engine.runtime.dev.timeline import Timeline

            timeline = Timeline(self)
            self._scopes.program.adopt(timeline.close)  # after the scenes and the options, which may save
        if settings.record:
            from engine.runtime.recording import Recorder

            self._services.adopt(Recorder.to_file(settings.record, self).close)
        if settings.dev:
            from engine.runtime.dev.tools import DevTools

            self._dev = DevTools(self, timeline)
            self._services.adopt(self._dev.close)

    def _register(self, name: str, manager: M) -> M:
        self._managers[name], self._releases[name] = manager, manager.shut_down
        vars(self)[name] = manager
        return manager

    def _raycast(self, origin: glm.vec3, direction: glm.vec3, distance: float) -> RayHit | None:
        return self.map.raycast(origin, direction, distance) if self.is_alive("map") else None

    def _find(self, name: str) -> Path:
        return self.data.find(name)

    @property
    def _checked_graphics(self) -> Graphics:
        self._scopes.affinity.check()
        if not self.is_alive("device"):
            raise FreedError("the device was freed and cannot be used any more")
        return self._graphics

    @property
    def _checked_loop(self) -> Loop:
        self._scopes.affinity.check()
        if self._freeing - set(self._freed):
            raise FreedError("the cResourceMgr was freed, or is being freed, and runs no more steps")
        return self._loop


def _check_name(name: str) -> str:
    if name not in FREE_ORDER:
        raise EngineError(f"a cResourceMgr owns nothing called {name!r}; {suggest(name, FREE_ORDER)}")
    return name


def _raise(error: BaseException) -> None:
    raise error
