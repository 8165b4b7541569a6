"""The animation state machine: one state at a time, cross-faded, with events on frames."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from engine.base.errors import EngineError, suggest
from engine.world.animation import Pose, Rig

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.model import Model

FRAMES_PER_SECOND = 60
_MAX_TRACKS = 4
_EPSILON = 1e-4  # more than rounding takes from a sum of steps, or from the length of a clip


@dataclass(frozen=True, slots=True)
class State:
    clip: str
    loop: bool = True
    speed: float = 1.0
    fade: float = 0.15
    then: str | None = None
    events: Mapping[int, str] = field(default_factory=dict)


@dataclass(slots=True)
class _Track:
    """A state as it plays. Each track fades in over all those before it."""

    name: str
    state: State
    fade: float
    time: float = 0.0
    age: float = 0.0
    advanced: float = 0.0  # by the last step, for drawing between steps

    def weight(self, ago: float = 0.0) -> float:
        part = min(max(self.age - ago, 0.0) / self.fade, 1.0) if self.fade > 0 else 1.0
        return part * part * (3 - 2 * part)


class Animator:
    def __init__(self, model: Asset[Model] | None) -> None:
        self.states: dict[str, State] = {}
        self.tracks: list[_Track] = []
        self.speed = 1.0
        self._model = model
        self._dt = 0.0
        self._cached: tuple[object, Pose] | None = None  # with the moment that it shows

    def use_model(self, model: Asset[Model] | None) -> None:
        """The states go on playing, as far as the model has their clips."""
        self._model = model

    @property
    def rig(self) -> Rig:
        if self._model is None:
            raise EngineError("this character has no model, so it has no clips or joints; give `spawn` a model")
        return Rig.of(self._model.value)

    @property
    def finished(self) -> bool:
        if not self.tracks or (track := self.tracks[-1]).state.loop:
            return False
        return track.time >= self._duration(track) - _EPSILON

    def define(self, name: str, state: State) -> None:
        last = math.floor(self.rig.duration(state.clip) * FRAMES_PER_SECOND + 1e-3)
        for frame, event in state.events.items():
            if not (0 <= frame <= last or self.rig.is_placeholder):
                raise EngineError(f"the event {event!r} is on frame {frame}, but {state.clip!r} has frames 0 to {last}")
        self.states[name] = state

    def play(self, name: str, *, restart: bool = False, fade: float | None = None) -> None:
        if self.tracks and self.tracks[-1].name == name and not restart:
            return
        if name not in self.states and name not in self.rig.clip_names and not self.rig.is_placeholder:
            known = [*self.states, *self.rig.clip_names]
            raise EngineError(f"the character has no animation state or clip {name!r}; {suggest(name, known)}")
        state = self.states.get(name) or State(name)
        # A track that was never stepped was never seen.
        seen = [track for track in self.tracks if track.age > 0]
        self.tracks = [*seen[1 - _MAX_TRACKS :], _Track(name, state, state.fade if fade is None else fade)]

    def advance(self, dt: float) -> tuple[str, ...]:
        """Return the events that the newest state has passed."""
        self._dt = dt
        if len(self.tracks) == 1 and (state := (track := self.tracks[0]).state).loop and not state.events:
            speed = state.speed * self.speed  # the usual case, which hundreds may take on each step
            track.advanced = dt * speed if speed > 0 else 0.0
            track.time += track.advanced
            track.age += dt
            return ()
        events: tuple[str, ...] = ()
        if self.finished and (then := self.tracks[-1].state.then) is not None:
            self.play(then, restart=True)
        while len(self.tracks) > 1 and self.tracks[1].weight() == 1:
            del self.tracks[0]
        for track in self.tracks:
            time = track.time + dt * max(track.state.speed * self.speed, 0.0)
            if not track.state.loop:
                time = min(time, self._duration(track))
            if track is self.tracks[-1]:
                events = self._events_until(track, time)
            track.time, track.advanced, track.age = time, time - track.time, track.age + dt
        return events

    def only_clip(self, alpha: float = 1.0) -> tuple[str, bool, float] | None:
        """Return the clip, whether it loops, and its time, if `pose` is no more than a sample of that."""
        if len(self.tracks) != 1:
            return None
        track = self.tracks[0]
        return track.state.clip, track.state.loop, track.time - track.advanced * (1 - alpha)

    def pose(self, alpha: float = 1.0) -> Pose:
        """Return the pose `alpha` of the way through the last step. Sockets and the picture often ask for the same."""
        rig, ago = self.rig, 1 - alpha
        layers = [
            (track.state.clip, track.state.loop, track.time - track.advanced * ago, track.weight(self._dt * ago))
            for track in self.tracks
            if track.state.clip in rig.clip_names  # a reloaded model may have lost it
        ]
        if self._cached is None or self._cached[0] != (rig, layers):
            pose = None
            for clip, loop, time, weight in layers:
                own = rig.sample(clip, time, loop=loop)
                pose = own if pose is None else pose.blend(own, weight)
            self._cached = (rig, layers), pose or rig.rest
        return self._cached[1]

    def _duration(self, track: _Track) -> float:
        if self.rig.is_placeholder:  # long enough for every event, since the game's rules wait for them
            return max(self.rig.duration(0), max(track.state.events, default=0) / FRAMES_PER_SECOND)
        return self.rig.duration(track.state.clip) if track.state.clip in self.rig.clip_names else 0.0

    def _events_until(self, track: _Track, time: float) -> tuple[str, ...]:
        """Return the events after the track's time and up to `time`, in order. Frame 0 counts on the first step."""
        if not track.state.events:
            return ()
        start, end = track.time + _EPSILON if track.age else -_EPSILON, time + _EPSILON
        duration = self._duration(track)
        loops = range(int(track.time / duration), int(end / duration) + 1) if track.state.loop and duration else [0]
        events = sorted(track.state.events.items())
        return tuple(
            name
            for loop in loops
            for frame, name in events
            if start < loop * duration + frame / FRAMES_PER_SECOND <= end
        )
