"""The mixer's machine code: resampling, gain smoothing, bus effects and the limiter.

It runs on the audio device's thread, and shares the records below with Python with no lock. Python owns a voice
while it is `FREE`. After that it writes only `target` and `stopping`, where a torn update is harmless.
"""

from collections.abc import Callable
from functools import cache
from operator import add

import numpy as np

from engine.base.arrays import Floats
from engine.native import (
    F32,
    F64,
    I16,
    I32,
    I64,
    PTR,
    MachineCode,
    Module,
    Pointer,
    Record,
    Value,
    Variable,
    break_if,
    clamp,
    continue_if,
    each,
    export,
    join,
    load,
    maximum,
    minimum,
    otherwise,
    repeat,
    rint,
    select,
    shuffle,
    table,
    vector,
    when,
)

RATE = 44_100
MAX_VOICES, MAX_BUSES = 512, 32
FREE, PLAYING = 0, 1
ENDLESS = 1 << 62
TAPS = 16
MAX_STEP = 72  # source frames for each output frame
REVERB_DELAYS = (739, 877, 1019, 1153, 1301, 1447, 1601, 1777, 1949, 2129, 2333, 2543, 2767, 3011, 3271, 3557)  # primes

_BLOCK = 256  # frames
_GROUP = 4  # frames that are computed together, of which those past a block's end are ignored
_PHASE_BITS = 9
_PHASES = 1 << _PHASE_BITS
_TAP_ORDER = (0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15)  # so that doubling each for stereo crosses no lanes
_BAND_STEPS = (1.15, 1.6, 2.3, 3.3)  # above each, a filter with a lower cutoff keeps aliasing down
_SMOOTHING = 1 / (0.005 * RATE)  # every change of a parameter takes a few times 5 ms, and so makes no click
_DECAY = ((1 - _SMOOTHING) ** np.arange(_BLOCK + 1)).astype(np.float32)
_SILENT = 1e-4
_DENORMAL_GUARD = 1e-20  # a filter that decays into denormal numbers is a hundred times slower
_REVERB_FRAMES, _REVERB_DAMPING = 4096, 0.7
_DUCK_THRESHOLD, _DUCK_HOLD = 0.01, RATE // 4
_DUCK_ATTACK, _DUCK_RELEASE = 1 / (0.03 * RATE), 1 / (0.25 * RATE)
_LOOKAHEAD, _CEILING, _LIMITER_RELEASE = 64, 0.99, 1 - 1 / (0.15 * RATE)

_STEREO, _FRAMES, _LINES = F32[2], F32[2 * _GROUP], F32[len(REVERB_DELAYS)]

PROGRESS = np.dtype([("available", "i8"), ("total", "i8"), ("consumed", "i8")])
"""In frames since a sound's start, counting every repeat: how far it is decoded, where it ends, and what is played."""

VOICE = np.dtype(
    [
        ("state", "i8"),
        ("samples", "u8"),  # the address of [end, 2]. After `end` comes `loop_start`, so a ring buffer is a loop too
        ("loop_start", "i8"),
        ("end", "i8"),
        ("progress", "u8"),  # the address of a stream's, or else of `own_progress`
        ("own_progress", PROGRESS),
        ("position", "f8"),
        ("bus", "i4"),
        ("stopping", "i4"),
        ("filtered", "f4", 2),
        ("current", "f4", 4),
        ("target", "f4", 4),  # the left and right gains, the coefficient of the muffling filter, and the step
    ],
    align=True,
)
BUS = np.dtype(
    [
        ("block", "f4", 2 * _BLOCK),
        ("current", "f4", 4),
        ("target", "f4", 4),  # the low-pass's share and its tan(pi * cutoff / RATE), the reverb's send, and a spare
        ("filter_state", "f4", 4),
        ("duck_by", "i4"),
        ("duck_depth", "f4"),
        ("ducked", "f4"),
        ("loud_for", "i4"),
        ("has_reverb", "i4"),
        ("reverb_position", "i4"),
        ("reverb_feedback", "f4", _LINES.lanes),
        ("reverb_state", "f4", _LINES.lanes),
        ("reverb_lines", "f4", _REVERB_FRAMES * _LINES.lanes),
    ],
    align=True,
)
MIXER = np.dtype(
    [
        ("voices", VOICE, MAX_VOICES),
        ("frames", "i8"),
        ("underruns", "i8"),  # blocks that a stream had not decoded in time
        ("filters", "u8"),  # the address of `resampling_filters()`
        ("bus_count", "i4"),
        ("reduction", "f4"),
        ("wanted_reductions", "f4", _LOOKAHEAD),
        ("held_reductions", "f4", _LOOKAHEAD),
        ("delayed", "f4", 2 * _LOOKAHEAD),
        ("window", "f4", 2 * ((_BLOCK + _GROUP) * MAX_STEP + 2 * TAPS)),
        ("resampled", "f4", 2 * _BLOCK),
        ("buses", BUS, MAX_BUSES),  # the first is the master
    ],
    align=True,
)


@cache
def resampling_filters() -> Floats:
    """[bands, phases + 1, taps]: Kaiser-windowed sincs. The first is the identity, so a plain voice is exact."""
    offsets = np.array(_TAP_ORDER) - (TAPS // 2 - 1) - np.linspace(0, 1, _PHASES + 1)[:, None]
    window = np.i0(7 * np.sqrt(np.maximum(1 - (offsets / (TAPS / 2)) ** 2, 0)))
    filters = np.array([np.sinc(offsets * cutoff) * window for cutoff in (1, *(0.8 / step for step in _BAND_STEPS))])
    return np.ascontiguousarray(filters / filters.sum(axis=2, keepdims=True), np.float32)


@cache
def machine_code() -> MachineCode:
    """Exports `mix`, which is an SDL audio callback, and `publish`, which stores an I64 after all earlier writes."""
    return load(_write, key=__name__, thorough=True)


def _write(module: Module) -> None:
    with export(module, "publish", PTR, I64) as (address, number):
        Pointer(address, I64).update_atomically("xchg", number)
    with export(module, "mix", PTR, PTR, I32) as (address, buffer, size):
        mixer, total = Record(address, MIXER), size // 4
        for first in each(0, total, _BLOCK):
            frames = minimum(total - first, _BLOCK)
            _mix_block(mixer, frames)
            _limit(mixer, Pointer(buffer, I16[2]) + first, frames)


def _mix_block(mixer: Record, frames: Value) -> None:
    bus_count = mixer.bus_count
    for number in each(bus_count):
        mixer.buses[number].block.clear(2 * _BLOCK)
    for number in each(MAX_VOICES):
        voice = mixer.voices[number]
        continue_if(voice.field("state").load_shared() == FREE)
        _mix_voice(mixer, voice, frames)
    master = mixer.buses.block.view(_STEREO)
    for remaining in each(bus_count):
        number = bus_count - 1 - remaining
        bus = mixer.buses[number]
        _apply_effects(mixer, bus, frames)
        with when(number != 0):
            for i in each(frames):
                master[i] += bus.block.view(_STEREO)[i]


def _mix_voice(mixer: Record, voice: Record, frames: Value) -> None:
    progress, stopping = Record(voice.progress, PROGRESS), voice.stopping != 0
    available, total = progress.field("available").load_shared(), progress.total
    before, target = (minimum(field.view(F32[4]).load(), MAX_STEP) for field in (voice.current, voice.target))
    target *= select(stopping, vector(F32, [0, 0, 1, 1]), 1)
    after = _snap_to_target(target + (before - target) * table(_DECAY)[frames], target)
    whole, fastest = voice.position.to(I64), maximum(before.lane(3), after.lane(3))
    first, count = whole - (TAPS // 2 - 1), (fastest * (frames + _GROUP).to(F32)).to(I64) + TAPS + 2
    is_ready = minimum(first + count, total) <= available
    with when(is_ready):
        _read_source(voice, mixer.window.view(_STEREO), first, count, total)
        moved = _resample(mixer, voice.position - whole.to(F64), before.lane(3), after.lane(3), frames)
        with when(after.lane(2) < 1):
            _muffle(voice, mixer.resampled.view(_STEREO), after.lane(2), frames)
        voice.filtered.view(_STEREO).store(mixer.resampled.view(_STEREO)[frames - 1])
        _accumulate(mixer.buses[voice.bus].block, mixer.resampled, before, target, frames)
        voice.current.view(F32[4]).store(after)
        voice.position, progress.consumed = whole.to(F64) + moved, first
    with when(~is_ready & (available > 0)):
        mixer.underruns += 1
    is_silent = maximum(after.lane(0), after.lane(1)) < _SILENT
    with when((stopping & (is_silent | ~is_ready)) | (first >= total)):
        voice.field("state").update_atomically("xchg", FREE)


def _resample(mixer: Record, fraction: Value, first_step: Value, last_step: Value, frames: Value) -> Value:
    """Filter `window` into `resampled`, with a linearly ramped step, and return the position reached."""
    band = sum(((maximum(first_step, last_step) > limit).to(I64) for limit in _BAND_STEPS), I64(0))
    filters, window = Pointer(mixer.filters, F32[TAPS]) + band * (_PHASES + 1), mixer.window.view(_STEREO)
    speed, count = first_step.to(F64), frames.to(F64)
    ramp = (last_step.to(F64) - speed) / count
    position, step = (Variable((number * 2.0**32).to(I64)) for number in (fraction, speed))  # 32.32 fixed point
    step_change = (ramp * 2.0**32).to(I64)
    for i in each(0, frames, _GROUP):
        sums = []
        for _ in range(_GROUP):
            phase = ((position.value & 0xFFFF_FFFF) + (1 << 31 - _PHASE_BITS)) >> (32 - _PHASE_BITS)
            weights = shuffle(filters[phase], [_TAP_ORDER.index(lane // 2) for lane in range(2 * TAPS)])
            sums.append(_reduce_lanes((window + (position.value >> 32)).view(F32[2 * TAPS]).load() * weights, 4))
            position.value += step.value
            step.value += step_change
        pairs = join(*sums)
        halves = [shuffle(pairs, [4 * (lane // 2) + lane % 2 + half for lane in range(2 * _GROUP)]) for half in (0, 2)]
        (mixer.resampled + 2 * i).view(_FRAMES).store(halves[0] + halves[1])
    return fraction + speed * count + ramp * count * (count - 1) / 2


def _muffle(voice: Record, samples: Pointer, coefficient: Value, frames: Value) -> None:
    """A one-pole low-pass."""
    state = Variable(voice.filtered.view(_STEREO).load())
    for i in each(frames):
        samples[i] = state.value = state.value * (1 - coefficient) + (samples[i] + _DENORMAL_GUARD) * coefficient


def _accumulate(block: Pointer, samples: Pointer, before: Value, target: Value, frames: Value) -> None:
    """Add with gains that approach their target exponentially."""
    gains = shuffle(target, [0, 1] * _GROUP)
    remainder = Variable((shuffle(before, [0, 1] * _GROUP) - gains) * vector(F32, _DECAY[:_GROUP].repeat(2).tolist()))
    for i in each(0, 2 * frames, 2 * _GROUP):
        (block + i).view(_FRAMES)[0] += (samples + i).view(_FRAMES).load() * (gains + remainder.value)
        remainder.value *= float(_DECAY[_GROUP])


def _read_source(voice: Record, window: Pointer, first: Value, count: Value, total: Value) -> None:
    """Copy frames with the loop unrolled and silence outside the sound, so that the filter meets no seam."""
    done, start, end = Variable(I64(0)), voice.loop_start, voice.end
    with repeat():
        frame, left, into = first + done.value, count - done.value, window + done.value
        break_if(left <= 0)
        with when((frame < 0) | (frame >= total)):
            run = select(frame < 0, minimum(-frame, left), left)
            into.clear(run)
            done.value += run
        with otherwise():
            index = select(frame < end, frame, start + (frame - start) % (end - start))
            run = minimum(minimum(end - index, total - frame), left)
            into.copy_from(Pointer(voice.samples, _STEREO) + index, run)
            done.value += run


def _apply_effects(mixer: Record, bus: Record, frames: Value) -> None:
    block, target = bus.block.view(_STEREO), bus.target.view(F32[4]).load()
    current, peak, ducked = Variable(bus.current.view(F32[4]).load()), Variable(_STEREO(0)), Variable(bus.ducked)
    depth = select(mixer.buses[bus.duck_by].loud_for > 0, bus.duck_depth, 0)
    duck_rate = select(depth > ducked.value, F32(_DUCK_ATTACK), _DUCK_RELEASE)
    states = [Variable(bus.filter_state.view(_STEREO)[index]) for index in range(2)]
    is_filtered = maximum(current.value.lane(0), target.lane(0)) > 0
    for i in each(frames):
        now, dry = current.value, block[i]
        peak.value, sample = maximum(peak.value, abs(dry)), Variable(dry)
        with when(is_filtered):
            sample.value += (_low_pass(dry, now.lane(1), *states) - dry) * now.lane(0)
        with when(bus.has_reverb != 0):
            sample.value += _reverberate(bus, _reduce_lanes(sample.value, 1) * now.lane(2))
        block[i] = sample.value * (1 - ducked.value)
        ducked.value += (depth - ducked.value) * duck_rate
        current.value = now + (target - now) * _SMOOTHING
    for index, state in enumerate(states):
        bus.filter_state.view(_STEREO)[index] = select(is_filtered, state.value, 0)
    bus.current.view(F32[4]).store(_snap_to_target(current.value, target))
    bus.ducked = _snap_to_target(ducked.value, depth)
    is_loud = maximum(peak.value.lane(0), peak.value.lane(1)) > _DUCK_THRESHOLD
    bus.loud_for = select(is_loud, I32(_DUCK_HOLD), maximum(bus.loud_for - frames, 0))


def _low_pass(sample: Value, g: Value, band_state: Variable, low_state: Variable) -> Value:
    """A two-pole Butterworth state-variable filter, which stays stable while its cutoff moves."""
    band = (band_state.value + (sample + _DENORMAL_GUARD - low_state.value) * g) / (1 + g * (g + 2**0.5))
    low = low_state.value + band * g
    band_state.value, low_state.value = 2 * band - band_state.value + _DENORMAL_GUARD, 2 * low - low_state.value
    return low


def _reverberate(bus: Record, sample: Value) -> Value:
    """A feedback delay network: damped delay lines, mixed by a Hadamard matrix."""
    lanes, position = range(_LINES.lanes), bus.reverb_position
    rows = (position - vector(I32, REVERB_DELAYS)) & (_REVERB_FRAMES - 1)
    delayed, state = bus.reverb_lines[rows * _LINES.lanes + vector(I32, lanes)], bus.reverb_state.view(_LINES)
    mixed = state.load() + (delayed - state.load()) * _REVERB_DAMPING
    state.store(mixed)
    mixed *= bus.reverb_feedback.view(_LINES).load() * _LINES.lanes**-0.5
    for bit in 1, 2, 4, 8:
        mixed = shuffle(mixed, [n ^ bit for n in lanes]) + mixed * vector(F32, [-1 if n & bit else 1 for n in lanes])
    signs = vector(F32, [(-1) ** (n * (n + 1) // 2 + n // 5) for n in lanes])
    bus.reverb_lines.view(_LINES)[position] = mixed + signs * (sample * 0.25 + _DENORMAL_GUARD)
    bus.reverb_position = (position + 1) & (_REVERB_FRAMES - 1)
    return _reduce_lanes(delayed, 2) * 0.5


def _limit(mixer: Record, output: Pointer, frames: Value) -> None:
    """A look-ahead limiter. The gain is a moving average of the lowest needed, so it is down before a peak arrives."""
    block, delayed, reduction = mixer.buses.block.view(_STEREO), mixer.delayed.view(_STEREO), Variable(mixer.reduction)
    for i in each(frames):
        slot, sample = (mixer.frames + i.to(I64)) & (_LOOKAHEAD - 1), block[i]
        peak = maximum(abs(sample.lane(0)), abs(sample.lane(1)))
        mixer.wanted_reductions[slot], delayed[slot] = 1 - _CEILING / maximum(peak, _CEILING), sample
        wanted = _reduce_lanes(mixer.wanted_reductions.view(F32[_LOOKAHEAD]).load(), 1, maximum)
        mixer.held_reductions[slot] = reduction.value = maximum(wanted, reduction.value * _LIMITER_RELEASE)
        gain = 1 - _reduce_lanes(mixer.held_reductions.view(F32[_LOOKAHEAD]).load(), 1) / _LOOKAHEAD
        output[i] = rint(clamp(delayed[(slot + 1) & (_LOOKAHEAD - 1)] * gain * 32768, -32767, 32767)).to(I16)
    mixer.reduction = _snap_to_target(reduction.value, F32(0))
    mixer.frames += frames.to(I64)


def _snap_to_target(value: Value, target: Value) -> Value:
    """Smoothing in 32-bit floats stalls just short of its target."""
    return select(abs(value - target) < _SILENT * maximum(abs(target), 0.1), target, value)


def _reduce_lanes(value: Value, lanes: int, combine: Callable[[Value, Value], Value] = add) -> Value:
    """Combine a vector's halves until `lanes` are left."""
    while value.lanes > lanes:
        half = value.lanes // 2
        halves = (range(half), range(half, value.lanes))
        value = combine(*(shuffle(value, part) if half > 1 else value.lane(part[0]) for part in halves))
    return value
