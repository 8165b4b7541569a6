"""Animation layers: states that play over a part of the body, or are added to what plays below."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from engine.base.arguments import check_finite
from engine.base.arrays import Floats
from engine.base.attributes import FiniteAttributes
from engine.base.internal import internal
from engine.managers.world.playback import Playback, StateLibrary, ease
from engine.world import pose_rows
from engine.world.animation import Rig


class AnimationLayer(FiniteAttributes):
    """Plays a character's states over those below it. `Character.add_layer` makes one.

    It fades in when it starts to play, and out when it is stopped or a state ends that has no `then`.
    """

    weight: float
    """How much it shows, from 0 to 1."""

    def __init__(self, library: StateLibrary, joints: Mapping[str, float], *, additive: bool) -> None:
        self.weight = 1.0
        self._playback, self._joints = Playback(library, additive=additive), dict(joints)
        self._fade = _FadeWeight()
        self._mask: tuple[Rig, Floats] | None = None

    def play(self, state: str, *, restart: bool = False, fade: float | None = None) -> None:
        """As `Character.play`. A state that has ended, or was stopped, starts again."""
        playback, fading = self._playback, self._fade
        playback.play(state, restart=restart or fading.rate < 0, fade=fade and check_finite("fade", fade))
        fading.rate = 1 / max(playback.tracks[-1].fade, 1e-9)

    def stop(self, fade: float = 0.15) -> None:
        self._fade.rate = -1 / max(check_finite("fade", fade), 1e-9)

    @property
    def playing(self) -> str | None:
        """The state, or `None` once it has ended or was stopped."""
        tracks = self._playback.tracks
        return tracks[-1].name if tracks and self._fade.rate > 0 else None

    @property
    @internal
    def is_active(self) -> bool:
        return bool(self._playback.tracks)

    @internal
    def advance(self, dt: float) -> tuple[str, ...]:
        playback, fading = self._playback, self._fade
        if not playback.tracks:
            return ()
        events, state = playback.advance(dt), playback.tracks[-1].state
        if fading.rate < 0:
            events = ()  # it was stopped
        elif state.then is None and playback.finished:
            self.stop(state.fade)
        fading.before, fading.now = fading.now, min(max(fading.now + fading.rate * dt, 0.0), 1.0)
        if fading.before == fading.now == 0 and fading.rate < 0:
            playback.tracks = []
        return events

    @internal
    def apply(self, rig: Rig, rows: Floats, alpha: float) -> None:
        playback, fading = self._playback, self._fade
        shown = fading.now if alpha == 1 else fading.before + (fading.now - fading.before) * alpha
        if playback.tracks and (amount := ease(shown) * min(self.weight, 1.0)) > 0:
            if self._mask is None or self._mask[0] is not rig:
                self._mask = rig, _mask(rig, self._joints)
            combine = pose_rows.add if playback.additive else pose_rows.blend
            combine(rows, playback.rows(rig, alpha), rig.node_count, float(amount), self._mask[1])

    @internal
    def hashed_state(self) -> object:
        return self.weight, self._fade.now, self._fade.rate, self._playback.tracks


class _FadeWeight:
    """How far a layer has faded in, as of the last two steps."""

    __slots__ = ("before", "now", "rate")

    def __init__(self) -> None:
        self.before = self.now = self.rate = 0.0


def _mask(rig: Rig, joints: Mapping[str, float]) -> Floats:
    """The bone mask: a weight for each row. A joint's applies to its subtree, down to the next named joint."""
    if not joints:
        return pose_rows.UNMASKED
    named = {rig.node(name): share for name, share in joints.items() if name in rig.names}
    shares = np.zeros(rig.node_count + 1, np.float32)  # the last is a root's parent's
    for node, parent in enumerate(rig.parents.tolist()):
        shares[node] = named.get(node, shares[parent])
    return np.concatenate([np.tile(shares[:-1], 3), shares[:-1].repeat(np.diff(rig.first_weights))])
