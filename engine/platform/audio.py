"""The sound card: channels that each play one decoded buffer."""

from io import BytesIO
from typing import TypeAlias

import numpy as np

from engine.platform.sdl import library, pygame, set_hints

Buffer: TypeAlias = pygame.mixer.Sound
Channel: TypeAlias = pygame.mixer.Channel

_RATE = 44_100
_FRAMES_PER_MIX = 512  # 12 ms
_DEVICE_IDS = range(1, 17)  # all that SDL hands out; the mixer does not say which is its own


class AudioError(Exception):
    """There is no device, or a file cannot be decoded."""


class AudioOut:
    def __init__(self) -> None:
        set_hints()
        try:
            # SDL converts to whatever the device wants, so buffers are always 16-bit stereo.
            pygame.mixer.init(_RATE, -16, 2, _FRAMES_PER_MIX, allowedchanges=0)
        except (pygame.error, NotImplementedError) as error:  # the latter where pygame was built with no mixer
            raise AudioError(str(error)) from None
        self._taken: dict[Channel, int] = {}

    @property
    def connected(self) -> bool:
        """SDL goes on mixing for a device that was unplugged, but reports it as stopped."""
        return any(map(library().SDL_GetAudioDeviceStatus, _DEVICE_IDS))

    def close(self) -> None:
        self._taken.clear()
        pygame.mixer.quit()

    def decode(self, encoded: bytes) -> Buffer:
        """Safe on another thread, provided that it ends before `close`."""
        try:
            return Buffer(file=BytesIO(encoded))
        except pygame.error as error:
            raise AudioError(str(error)) from None

    def repitch(self, buffer: Buffer, pitch: float) -> Buffer:
        """A copy that plays `pitch` times as fast, since a channel cannot."""
        frames = np.frombuffer(buffer.get_raw(), np.int16).reshape(-1, 2)
        old, new = np.arange(len(frames)), np.arange(0, len(frames), pitch)
        resampled = np.column_stack([np.interp(new, old, side) for side in frames.T])
        return Buffer(buffer=resampled.astype(np.int16).tobytes())

    def play(self, buffer: Buffer, gains: tuple[float, float], *, loop: bool) -> Channel:
        """The channel is the caller's until it is passed to `stop` or `leave`."""
        number = self._free_channel()
        channel = pygame.mixer.Channel(number)
        self._taken[channel] = number
        channel.set_volume(*gains)  # first, or the start would be mixed at full volume
        channel.play(buffer, loops=-1 if loop else 0)
        channel.set_volume(*gains)
        return channel

    def set_gains(self, channel: Channel, gains: tuple[float, float]) -> None:
        channel.set_volume(*gains)

    def stop(self, channel: Channel) -> None:
        channel.stop()
        self.leave(channel)

    def leave(self, channel: Channel) -> None:
        """Let what is playing ring out."""
        del self._taken[channel]

    def _free_channel(self) -> int:
        count, taken = pygame.mixer.get_num_channels(), set(self._taken.values())
        for number in range(count):
            if number not in taken and not pygame.mixer.Channel(number).get_busy():
                return number
        pygame.mixer.set_num_channels(count * 2)
        return count
