"""A model's whole animation: its base state machine, the layers over that, and the controls of single joints."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.arrays import Floats
from engine.managers.world.playback import Playback, StateLibrary
from engine.world.animation import Pose, Rig

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.model import Model
    from engine.managers.world.joint_controls import JointControl
    from engine.managers.world.layers import AnimationLayer


class Animator(Playback):
    def __init__(self, model: Asset[Model] | None, to_world: Callable[[float], glm.mat4] | None = None) -> None:
        """`to_world` gives the model's matrix at a part of the last step, which the controls need."""
        super().__init__(StateLibrary(model))
        self.layers: list[AnimationLayer] = []
        self.controls: list[JointControl] = []
        self._to_world = to_world
        self._cached: tuple[object, Floats] | None = None  # with all that it depends on

    @property
    def rig(self) -> Rig:
        return self.library.rig

    def advance(self, dt: float) -> tuple[str, ...]:
        self._cached = None
        events = super().advance(dt)
        for layer in self.layers:
            events += layer.advance(dt)
        return events

    def only_clip(self, alpha: float = 1.0) -> tuple[str, bool, float] | None:
        """Return the clip, whether it loops, and its time, if `pose` is no more than a sample of that."""
        if len(self.tracks) != 1 or self.controls or (self.layers and any(layer.is_active for layer in self.layers)):
            return None
        state = (track := self.tracks[0]).state
        if state.blend or state.root_motion != "keep":
            return None
        return state.clip, state.loop, track.time - track.advanced * (1 - alpha)

    def pose(self, alpha: float = 1.0) -> Pose:
        """Return the pose `alpha` of the way through the last step."""
        return self.rig.pose_of(self.finished_rows(alpha))

    def finished_rows(self, alpha: float = 1.0) -> Floats:
        """The same as rows, which must not be changed. Sockets and the picture often ask for the same."""
        rig, newest = self.rig, self.tracks[-1] if self.tracks else None
        controls = self._active_controls(rig, alpha) if self.controls else ()
        moment = newest and (newest.state, newest.time, newest.fade)
        key = rig, alpha, moment, [layer.weight for layer in self.layers], controls
        if self._cached is None or self._cached[0] != key:
            rows = self.rows(rig, alpha)
            for layer in self.layers:
                layer.apply(rig, rows, alpha)
            for control, _, settings in controls:
                control.apply(rig, rows, settings)
            self._cached = key, rows
        return self._cached[1]

    def hashed_state(self) -> object:
        shared, layers = self.library, [layer.hashed_state() for layer in self.layers]
        return shared.states, shared.blend_weights, shared.speed, self.tracks, layers

    def _active_controls(self, rig: Rig, alpha: float) -> list[tuple[JointControl, float, tuple[float, ...]]]:
        assert self._to_world is not None
        # A target may be one of this model's own sockets, which is then found without the controls.
        controls, self.controls = [control for control in self.controls if not control.is_released], []
        try:
            to_model = glm.affineInverse(self._to_world(alpha))
            acting = ((each, each.weight, each.settings(rig, to_model)) for each in controls if each.weight > 0)
            return [(control, weight, settings) for control, weight, settings in acting if settings is not None]
        finally:
            self.controls = controls
