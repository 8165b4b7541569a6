"""The game loop: events, fixed steps, the draw list, rendering, presenting."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from time import perf_counter
from typing import TYPE_CHECKING, Protocol

from engine.base.heap import trim_heap
from engine.base.lifetime import Signal
from engine.base.state import StateHash
from engine.managers.time import STEP
from engine.platform.events import Edited, Event, Quit, Resized
from engine.runtime.pacing import Pacer
from engine.runtime.signals import postponed_signals

if TYPE_CHECKING:
    from engine.managers.manager import Manager
    from engine.managers.owner import Owner
    from engine.render.draw_list import DrawList
    from engine.runtime.graphics import Graphics

STEP_ORDER = ("key", "time", "scene", "character", "mob", "map", "camera", "text", "sound", "data", "option")
DRAW_ORDER = ("camera", "map", "character", "mob", "scene", "text")
_WORLD_MANAGERS = frozenset(("character", "mob", "map"))  # these run on game time, and pause with it
_BACKGROUND_FPS = 30


class ErrorHandler(Protocol):
    def __call__(self, error: Exception, *, changing_scenes: bool) -> bool:
        """Return whether the loop may go on."""


class Loop:
    """Recording, replaying and the developer's tools attach to it through its signals."""

    def __init__(self, owner: Owner, managers: Mapping[str, Manager], graphics: Graphics) -> None:
        """`managers` is a live view: a manager joins it when it is created, and drops out when it is freed."""
        self._owner, self._managers, self._graphics = owner, managers, graphics
        self._scenes = owner.scene.status
        self.before_frame: Signal[[]] = Signal()
        self.before_step: Signal[[]] = Signal()
        self.after_step: Signal[[]] = Signal()
        self.after_draw: Signal[[DrawList]] = Signal()
        self.after_render: Signal[[]] = Signal()
        self.edited: Signal[[Edited]] = Signal()
        self.event_filters: list[Callable[[Event], bool]] = []
        """Each may keep an event from the game by returning False."""
        self.steps_while_paused: int | None = None
        """The single steps still to run while paused by the developer, or `None` if not paused."""
        self.error_handler: ErrorHandler | None = None
        self.error: Exception | None = None
        """The game's exception that `error_handler` has paused it on."""
        self.running = False
        self.draw_interval = 1
        """One frame in this many is drawn."""
        self.stopping = False
        self.frames = 0
        self.draw_calls = 0
        self.frame_seconds: deque[float] = deque(maxlen=20_000)
        self.first_frame_at: float | None = None
        self.manager_seconds: dict[str, float] = {}
        """The time that each manager took in the previous frame."""
        self._manager_seconds = dict.fromkeys(STEP_ORDER, 0.0)
        self._world_moved = False

    def run(self, frames: int | None = None) -> None:
        """Play until the game ends, the window closes, or `frames` frames have been drawn."""
        pacer, last_frame = Pacer(), None if frames is None else self.frames + frames
        self.stopping, self.running = False, True
        with postponed_signals() as signals, ExitStack() as stack:
            stack.callback(setattr, self, "running", False)
            while not (signals or self.finished or self.frames == last_frame):
                if self._graphics.window is None:
                    self.frame()
                    if self.is_paused:  # waiting for a person is no reason to use a whole core
                        pacer.limit(round(1 / STEP))
                    continue
                steps = pacer.steps_due()
                self.frame(steps, pacer.alpha)
                pacer.limit(self._owner.option["video.max_fps"] if self._owner.key.focused else _BACKGROUND_FPS)
        if self.error and not self.stopping:  # the frames ran out, and the status must not say that all went well
            raise self.error
        if self._scenes.quitting:  # this run has honoured it, so the next one plays
            self.stopping, self._scenes.quitting = True, False

    def attach_autopilot(self, pilot: Iterator[object]) -> None:
        """Advance `pilot` before each step, and stop when it is exhausted."""

        def advance() -> None:
            try:
                next(pilot)
            except StopIteration:
                self.stopping = True

        self.before_step.subscribe(advance)

    @property
    def size(self) -> tuple[int, int]:
        return self._graphics.draw_list.size

    @property
    def finished(self) -> bool:
        return self.stopping or (self.error is None and (self._scenes.quitting or self._scenes.emptied))

    @property
    def is_paused(self) -> bool:
        return self.steps_while_paused is not None or self.error is not None

    def guard(self, action: Callable[..., object], *arguments: object, changing_scenes: bool = False) -> None:
        """Call code that may be the game's. In development mode its exception pauses the game, and is not raised."""
        try:
            action(*arguments)
        except Exception as error:
            if not (self.error_handler and self.error_handler(error, changing_scenes=changing_scenes)):
                raise

    def frame(self, steps: int = 1, alpha: float = 1.0) -> None:
        start, draw_calls = perf_counter(), self._owner.device.context.draw_calls
        self.poll()
        for _ in range(steps):
            if not self.finished:
                self.step()
        due = self.finished or self.frames % self.draw_interval == 0
        if due and (self.error or not self._scenes.emptied):  # keep the last scene on screen
            self.draw(alpha)
            self._graphics.present()
            self.draw_calls = self._owner.device.context.draw_calls - draw_calls
            if self._scenes.has_freed_a_scene:  # only now has it left the device too
                self._scenes.has_freed_a_scene = False
                trim_heap()
        self.frames += 1
        self.frame_seconds.append(perf_counter() - start)
        self.first_frame_at = self.first_frame_at or perf_counter()

    def poll(self) -> None:
        self.manager_seconds, self._manager_seconds = self._manager_seconds, dict.fromkeys(STEP_ORDER, 0.0)
        self.before_frame.emit()
        if self._owner.is_alive("device"):
            self.deliver([event for event in self._graphics.poll() if all(f(event) for f in self.event_filters)])

    def deliver(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Quit):
                self.stopping = True
            elif isinstance(event, Resized):
                self._graphics.resize(event.size)
                self._owner.camera.resize(event.size)
            elif isinstance(event, Edited):
                self.edited.emit(event)
            self._owner.key.feed([event])

    def step(self) -> None:
        if self.steps_while_paused == 0 or self.error:
            self._world_moved = False
            return
        if self.steps_while_paused:
            self.steps_while_paused -= 1
        self._change_scenes()
        self.before_step.emit()
        for name in STEP_ORDER:
            if name in self._managers and (dt := self._dt(name)) is not None:
                start = perf_counter()
                self.guard(self._managers[name].fixed_update, dt)
                if name == "scene":  # only now is it known whether a scene's UI is under the pointer
                    self.guard(self._point_at_entities)
                self._add_time(name, start)
            elif name == "map" and name in self._managers:
                self._owner.map.worlds.stand_still()
        if "sound" in self._managers and "camera" in self._managers:
            self._owner.sound.set_listeners([(each.position, each.right) for each in self._owner.camera.on_screen])
        self._change_scenes()
        self.after_step.emit()

    def draw(self, alpha: float = 1.0, *, with_tools: bool = True) -> None:
        draw = self._graphics.draw_list
        draw.clear()
        world_alpha = alpha if self._world_moved else 1.0
        if "time" in self._managers:
            draw.time = self._owner.time.now - (1 - world_alpha) * self._owner.time.dt
        for name in DRAW_ORDER:
            if name in self._managers:
                start = perf_counter()
                self.guard(self._managers[name].submit_draws, draw, alpha if name == "camera" else world_alpha)
                self._add_time(name, start)
        for manager in self._managers.values():
            manager.submit_overlay(draw)
        if with_tools:
            self.after_draw.emit(draw)
        self._graphics.render()
        if with_tools:
            self.after_render.emit()

    @property
    def stepped_managers(self) -> list[str]:
        return [name for name in STEP_ORDER if self._owner.is_alive(name)]

    def hashes(self) -> dict[str, str]:
        """The state hash of each manager."""
        states = {name: StateHash() for name in self.stepped_managers}
        for name, state in states.items():
            getattr(self._owner, name).hash_state(state)
        return {name: state.hexdigest() for name, state in states.items()}

    def _point_at_entities(self) -> None:
        owner = self._owner
        if self._managers.keys() >= {"key", "camera", "map"} and owner.map.worlds.wants_pointer:
            owner.map.worlds.point(owner.camera.ray, *owner.key.world_pointer(owner.camera.size))

    def _dt(self, name: str) -> float | None:
        """The time by which a manager advances in this step, or `None` if it stands still."""
        if name not in _WORLD_MANAGERS and name != "text":
            return STEP
        game_dt = self._owner.time.dt if "time" in self._managers else STEP
        if name == "text":
            return game_dt
        self._world_moved = game_dt > 0 and not self._scenes.world_paused
        return game_dt if self._world_moved else None

    def _change_scenes(self) -> None:
        if "scene" in self._managers:
            self.guard(self._owner.scene.apply_changes, changing_scenes=True)

    def _add_time(self, name: str, start: float) -> None:
        self._manager_seconds[name] += perf_counter() - start
