"""The animation state machine of one layer: one state at a time, cross-faded, with events on frames."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, field

from engine.base.arrays import Floats
from engine.base.errors import EngineError, suggest
from engine.world import pose_rows
from engine.world.animation import Rig
from engine.world.blend_space import Point, phase_offsets, weights_at
from engine.world.root_motion import RootMotion

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.model import Model

RootMotionUse = Literal["keep", "remove", "apply"]

FRAMES_PER_SECOND = 60
_EPSILON = 1e-4  # more than rounding takes from a sum of steps, or from the length of a clip
_MIN_WEIGHT = 1e-4


class State(Struct, frozen=True):
    clip: str
    """In a blend, the one whose time and frames count."""
    loop: bool = True
    speed: float = 1.0
    fade: float = 0.15
    then: str | None = None
    events: Mapping[int, str] = field(default_factory=dict)
    blend: Mapping[str, Point] = field(default_factory=dict)
    root_motion: RootMotionUse = "keep"


class Track(Struct):
    """A state as it plays."""

    name: str
    state: State
    fade: float
    time: float = 0.0
    age: float = 0.0
    advanced: float = 0.0  # by the last step, for drawing between steps
    weights: list[float] = field(default_factory=list)  # of a blend's clips

    def weight(self) -> float:
        return ease(self.age / self.fade) if self.fade > 0 else 1.0


class StateLibrary:
    """The animation states, blend weights and speed that all the layers of one model share."""

    def __init__(self, model: Asset[Model] | None) -> None:
        self.model = model
        self.states: dict[str, State] = {}
        self.blend_weights: dict[str, list[float]] = {}  # by state: what its tracks' weights follow
        self.speed = 1.0
        self._rig: tuple[Model, Rig] | None = None

    @property
    def rig(self) -> Rig:
        if self.model is None:
            raise EngineError("this character has no model, so it has no clips or joints; give `spawn` a model")
        model = self.model.value
        if self._rig is None or self._rig[0] is not model:
            self._rig = model, Rig.of(model)
        return self._rig[1]

    def define(self, name: str, state: State) -> None:
        last = math.floor(self.rig.duration(state.clip) * FRAMES_PER_SECOND + 1e-3)
        for frame, event in state.events.items():
            if not (0 <= frame <= last or self.rig.is_placeholder):
                raise EngineError(f"the event {event!r} is on frame {frame}, but {state.clip!r} has frames 0 to {last}")
        self.states[name] = state
        self.blend_weights.pop(name, None)
        if state.blend:
            self.set_blend(name, (0.0, 0.0))

    def set_blend(self, name: str, at: Point) -> None:
        if name not in self.states or not self.states[name].blend:
            raise EngineError(f"the character has no blend {name!r}; {suggest(name, self.blend_weights)}")
        self.blend_weights[name] = weights_at(list(self.states[name].blend.values()), at)


class _Fade(Struct):
    rig: Rig
    source: Track
    source_weight: float  # the source's share in what was shown when the fade began
    before: Floats  # what was shown a step ago
    shown: Floats
    ends: tuple[Floats, Floats] | None = None  # the source's pose and the new state's, as of the last step


class Playback:
    """An `additive` one gives each clip's difference from its first frame."""

    def __init__(self, library: StateLibrary, *, additive: bool = False) -> None:
        self.library = library
        self.tracks: list[Track] = []
        """The newest is last. The others stay until its fade is over."""
        self.additive = additive
        self._fade: _Fade | None = None
        self._references: dict[tuple[Rig, str], Floats] = {}

    @property
    def finished(self) -> bool:
        if not self.tracks or (track := self.tracks[-1]).state.loop:
            return False
        return track.time >= self._duration(self.library.rig, track) - _EPSILON

    def play(self, name: str, *, restart: bool = False, fade: float | None = None) -> None:
        if self.tracks and self.tracks[-1].name == name and not restart:
            return
        rig, states = self.library.rig, self.library.states
        if name not in states and name not in rig.clip_names and not rig.is_placeholder:
            known = [*states, *rig.clip_names]
            raise EngineError(f"the character has no animation state or clip {name!r}; {suggest(name, known)}")
        state = states.get(name) or State(name)
        track = Track(name, state, state.fade if fade is None else fade)
        if self.tracks and not self.tracks[-1].age:  # a track that was never stepped was never seen
            self.tracks.pop()
        elif self.tracks and track.fade > 0:
            self._fade = self._begin_fade(rig)
        if not self.tracks or track.fade <= 0:
            self._fade = None
        elif self._fade is None:
            self._fade = self._begin_fade(rig)
        self.tracks = [*{each.state.clip: each for each in self.tracks}.values(), track]

    def advance(self, dt: float) -> tuple[str, ...]:
        """Return the events that the newest state has passed."""
        if (
            len(self.tracks) == 1
            and (state := (track := self.tracks[0]).state).loop
            and not (state.events or state.blend)
        ):
            speed = state.speed * self.library.speed  # the usual case, which hundreds may take on each step
            track.advanced = dt * speed if speed > 0 else 0.0
            track.time += track.advanced
            track.age += dt
            return ()
        if not self.tracks:
            return ()
        if (then := self.tracks[-1].state.then) is not None and self.finished:
            self.play(then, restart=True)
        rig, track, fade = self.library.rig, self.tracks[-1], self._fade
        if fade is None or fade.rig is not rig or (weight := track.weight()) == 1:
            self._fade = None
            del self.tracks[:-1]
            return self._advance_track(rig, track, dt)
        old, new = fade.ends or (self._sample(rig, fade.source), self._sample(rig, track))
        self._advance_track(rig, fade.source, dt)
        events = self._advance_track(rig, track, dt)
        fade.ends = self._sample(rig, fade.source), self._sample(rig, track)
        poses, weights = ((old, fade.ends[0]), (new, fade.ends[1])), (weight, track.weight())
        fade.before, fade.shown = (
            fade.shown,
            pose_rows.fade_step(fade.shown, *poses, rig.node_count, weights, fade.source_weight),
        )
        return events

    def rows(self, rig: Rig, alpha: float) -> Floats:
        """Return a new array: the pose `alpha` of the way through the last step."""
        if not self.tracks:
            return rig.rest_rows.copy()
        if (fade := self._fade) is None or fade.rig is not rig:
            return self._sample(rig, self.tracks[-1], 1 - alpha)
        rows = fade.shown.copy()
        if alpha < 1:
            pose_rows.blend(rows, fade.before, rig.node_count, 1.0 - alpha, pose_rows.UNMASKED)
        return rows

    def root_motion(self) -> tuple[float, float, float]:
        """The last step's displacement (x, z) in model space, and the weight of the states that apply it."""
        x = z = total = 0.0
        if self._fade is None and not (self.tracks and self.tracks[-1].state.root_motion == "apply"):
            return x, z, total
        shares = [(self.tracks[-1], 1.0)] if self.tracks else []
        if shares and self._fade is not None:
            shares = [(self.tracks[-1], weight := self.tracks[-1].weight()), (self._fade.source, 1 - weight)]
        for track, share in shares:
            if track.state.root_motion == "apply":
                rig, loop = self.library.rig, track.state.loop
                total += share
                for (clip, weight, start), (_, _, end) in zip(
                    self._clips(rig, track, 1), self._clips(rig, track), strict=True
                ):
                    (x0, z0), (x1, z1) = (RootMotion.of(rig, clip).travelled(time, loop=loop) for time in (start, end))
                    x, z = x + (x1 - x0) * share * weight, z + (z1 - z0) * share * weight
        return x, z, total

    def _begin_fade(self, rig: Rig) -> _Fade:
        source, source_weight = self.tracks[-1], 1.0
        if (running := self._fade) is not None and running.rig is rig:
            # The motion of the state that shows most goes on under the new fade.
            source_weight = source.weight()
            if (older := running.source_weight * (1 - source_weight)) > source_weight:
                source, source_weight = running.source, older
        return _Fade(rig, source, source_weight, self.rows(rig, 0), self.rows(rig, 1))

    def _advance_track(self, rig: Rig, track: Track, dt: float) -> tuple[str, ...]:
        state = track.state
        rate = max(state.speed * self.library.speed, 0.0)
        if state.blend:
            rate *= self._update_blend_weights(rig, track, dt)
        time = track.time + dt * rate
        if not state.loop:
            time = min(time, self._duration(rig, track))
        events = self._events_until(rig, track, time) if state.events else ()
        track.time, track.advanced, track.age = time, time - track.time, track.age + dt
        return events

    def _update_blend_weights(self, rig: Rig, track: Track, dt: float) -> float:
        """Ease the weights, and return the rate at which a cycle takes the weighted mean of the clips' durations."""
        wanted = self._wanted_weights(track)
        share = min(3 * dt / track.state.fade, 1.0) if track.weights and track.state.fade > 0 else 1.0
        track.weights = [now + (goal - now) * share for now, goal in zip(track.weights or wanted, wanted, strict=True)]
        timed = [
            (rig.seconds.get(clip, 0.0), weight) for clip, weight in zip(track.state.blend, track.weights, strict=True)
        ]
        cycle = sum(seconds * weight for seconds, weight in timed)
        return (
            self._duration(rig, track) * sum(weight for seconds, weight in timed if seconds) / cycle if cycle else 0.0
        )

    def _wanted_weights(self, track: Track) -> list[float]:
        """A state may have been defined anew while it plays."""
        if self.library.states.get(track.name) is track.state:
            return self.library.blend_weights[track.name]
        return track.weights or weights_at(list(track.state.blend.values()), (0.0, 0.0))

    def _clips(self, rig: Rig, track: Track, ago: float = 0.0) -> Iterator[tuple[str, float, float]]:
        """Yield each clip that counts, with its weight and its time. A reloaded model may have lost one."""
        state, time = track.state, track.time - track.advanced * ago
        if not state.blend:
            if state.clip in rig.seconds:
                yield state.clip, 1.0, time
        elif rig.seconds.keys() >= state.blend.keys():
            phase, clips = time / (rig.seconds[state.clip] or 1), tuple(state.blend)
            offsets = phase_offsets(rig, clips) if state.loop else [0.0] * len(clips)
            for clip, weight, offset in zip(clips, track.weights or self._wanted_weights(track), offsets, strict=True):
                if weight > _MIN_WEIGHT:
                    yield clip, weight, (phase + offset) * rig.seconds[clip]

    def _sample(self, rig: Rig, track: Track, ago: float = 0.0) -> Floats:
        state, blended, total = track.state, None, 0.0
        for clip, weight, time in self._clips(rig, track, ago):
            if state.loop and (seconds := rig.seconds[clip]):
                time %= seconds
            rows = rig.sample_rows(clip, time)
            if state.root_motion != "keep":
                RootMotion.of(rig, clip).remove(rows, time, keep_sway=state.loop and state.root_motion == "remove")
            if self.additive:
                pose_rows.subtract(rows, self._reference(rig, clip), rig.node_count)
            total += weight
            if blended is None:
                blended = rows
            else:
                pose_rows.blend(blended, rows, rig.node_count, weight / total, pose_rows.UNMASKED)
        if blended is None:
            blended = rig.rest_rows.copy()
            if self.additive:
                pose_rows.subtract(blended, rig.rest_rows, rig.node_count)
        return blended

    def _reference(self, rig: Rig, clip: str) -> Floats:
        """A clip that is a single pose is measured from the rest pose."""
        if (rig, clip) not in self._references:
            self._references = {key: rows for key, rows in self._references.items() if key[0] is rig}
            self._references[rig, clip] = rig.sample_rows(clip, 0.0) if rig.seconds[clip] else rig.rest_rows
        return self._references[rig, clip]

    def _duration(self, rig: Rig, track: Track) -> float:
        if rig.is_placeholder:  # long enough for every event, since the game's rules wait for them
            return max(rig.duration(0), max(track.state.events, default=0) / FRAMES_PER_SECOND)
        return rig.seconds.get(track.state.clip, 0.0)

    def _events_until(self, rig: Rig, track: Track, time: float) -> tuple[str, ...]:
        """Return the events after the track's time and up to `time`, in order. Frame 0 counts on the first step."""
        start, end = track.time + _EPSILON if track.age else -_EPSILON, time + _EPSILON
        duration = self._duration(rig, track)
        loops = range(int(track.time / duration), int(end / duration) + 1) if track.state.loop and duration else [0]
        events = sorted(track.state.events.items())
        return tuple(
            name
            for loop in loops
            for frame, name in events
            if start < loop * duration + frame / FRAMES_PER_SECOND <= end
        )


def ease(share: float) -> float:
    """Smoothstep."""
    share = min(share, 1.0)
    return share * share * (3 - 2 * share)
