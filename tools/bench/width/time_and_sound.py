"""Timers, tweens, coroutines and sounds."""

from itertools import count

from tools.bench.width.case import EachFrame, Owner, per_frame
from tools.bench.width.props import points, spots


@per_frame(1000, 10000)
def timers_waiting(owner: Owner, n: int) -> None:
    for _ in range(n):
        owner.time.after(1000, int)


@per_frame(100, 1000)
def tweens(owner: Owner, n: int) -> None:
    for _ in range(n):
        owner.time.tween((0, 0, 0), (1, 1, 1), 1000, len)


@per_frame(1000, 10000)
def coroutines(owner: Owner, n: int) -> None:
    for _ in range(n):
        owner.time.start(None for _ in count())


@per_frame(10, 100)
def sounds_started(owner: Owner, n: int) -> EachFrame:
    sound = owner.sound.load("hit")
    return lambda draw: [owner.sound.play(sound, at=(x, 0, z)) for x, z in spots(n)]


@per_frame(6, 60, speedup=None)
def sounds_following(owner: Owner, n: int) -> EachFrame:
    voices = [
        owner.sound.play("hit", at=owner.world.spawn(None, at, velocity=(1, 0, 0)), loop=True) for at in points(n)
    ]
    return lambda draw: [voice.set_pitch(1 + draw.time % 1) for voice in voices]
