"""Mixer outputs: the audio device, and capture into an array."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.base.arrays import Floats
from engine.base.attributes import StrictAttributes
from engine.base.errors import log
from engine.base.internal import Internal, internal
from engine.base.lifetime import Subscription

if TYPE_CHECKING:
    from engine.managers.sound.mixer import Mixer

_MIN_CHECK_INTERVAL, _MAX_CHECK_INTERVAL = (
    0.5,
    8.0,
)  # seconds between checks of the device, which grow while there is none


class Speakers:
    """Output to the audio device. Silent while there is none, and reconnects after one is lost."""

    def __init__(self) -> None:
        self.mixer: Mixer | None = None
        self._check_interval = self._until_check = _MIN_CHECK_INTERVAL
        if error := self._open():
            log.warning("there is no audio device (%s), so the game is silent", error)
            self._until_check = math.inf  # on a machine with no sound card, each try would print the driver's noise

    def close(self) -> None:
        if self.mixer:
            self._device.close()
            self.mixer.close()
        self.mixer = None

    def check_device(self, dt: float) -> None:
        self._until_check -= dt
        if self._until_check > 0:
            return
        if self.mixer is None:
            self._open()
        elif not self._device.connected:
            log.warning("the audio device is gone, so the game is silent until there is another")
            self.close()
        self._check_interval = self._until_check = (
            _MIN_CHECK_INTERVAL if self.mixer else min(self._check_interval * 2, _MAX_CHECK_INTERVAL)
        )

    def _open(self) -> Exception | None:
        from engine.managers.sound.dsp import RATE
        from engine.managers.sound.mixer import Mixer
        from engine.platform.audio import AudioError, AudioOut  # a headless run never loads pygame

        mixer = Mixer(realtime=True)
        try:
            self._device = AudioOut(RATE, mixer.callback, mixer.userdata)
        except AudioError as error:
            return error
        self.mixer = mixer
        return None


class SoundCapture(StrictAttributes):
    """The mix of every step from `SoundMgr.capture` until `release`, or the end of a `with` block."""

    rate: int
    """Frames a second: 44,100, so a step adds 735."""
    mixer: Internal[Mixer]
    subscription: Internal[Subscription]

    def __init__(self) -> None:
        from engine.managers.sound.dsp import RATE
        from engine.managers.sound.mixer import Mixer

        self.rate, self.mixer = RATE, Mixer(realtime=False)
        self._blocks = [np.empty((0, 2), np.int16)]

    @property
    def samples(self) -> Floats:
        """[frames, 2]: left and right, from -1 to 1, exactly as a device would get them."""
        return np.divide(np.concatenate(self._blocks), 32768, dtype=np.float32)

    def release(self) -> None:
        self.subscription.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    @internal
    def fixed_update(self, dt: float) -> None:
        self._blocks.append(self.mixer.render(round(dt * self.rate)))
