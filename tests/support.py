"""What tests of many layers share: an owner that shows nothing, scenes made on the spot, and small files."""

import io
import struct
import wave
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from engine import Scene, cResourceMgr
from engine.content.sound_headers import ogg_checksum


def slow(*values, **options):
    """A case of a test that only `--slow` runs."""
    return pytest.param(*values, marks=pytest.mark.slow, **options)


def headless(**settings):
    return cResourceMgr.instance(**{"headless": True, "driver": "null"} | settings)


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image).astype(int)


def floats(*rows):
    return np.array(rows, np.float32)


def enter(owner, setup, **attributes):
    """Push a scene that calls `setup` as it enters, and return what that returns."""
    results = []
    owner.scene.push(type("Stage", (Scene,), {"enter": lambda self: results.append(setup()), **attributes})())
    owner.step()
    return results[0]


def leave(owner):
    owner.scene.pop()
    owner.step()


def shown(owner):
    """The texts of the next frame. Even on the null driver, rendering it would cost more than most tests do."""
    with patch.object(owner._graphics, "render"):
        owner.frame()
    return owner.draw.sprites.texts()


def wav(samples, rate=44_100):
    """A mono file of 16-bit samples."""
    with wave.open(data := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(np.asarray(samples, np.int16).tobytes())
    return data.getvalue()


def steady(seconds, level=10_000):
    """A constant level, so that any sample of a mix shows the gain."""
    return wav(np.full(round(seconds * 44_100), level))


def with_loop_chunk(data, start, end):
    """A WAV file with a sampler's loop, from the frame `start` up to `end`."""
    body = data[8:] + struct.pack("<4s16I", b"smpl", 60, 0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, start, end - 1, 0, 0)
    return b"RIFF" + struct.pack("<I", len(body)) + body


def with_tags(data, tags):
    """An Ogg or FLAC file, as libsndfile writes them, with these Vorbis comments in place of its own."""
    block = struct.pack("<II", 0, len(tags)) + b"".join(struct.pack("<I", len(tag)) + tag.encode() for tag in tags)
    if data.startswith(b"fLaC"):  # the comments are the second block
        rest = data[46 + int.from_bytes(data[43:46]) :]
        return data[:43] + len(block).to_bytes(3) + block + rest
    page = data.index(b"OggS", 4)
    body = page + 27 + data[page + 26]
    segments = data[page + 27 : body]
    count, end = len(segments) - len(segments.lstrip(b"\xff")) + 1, body + sum(segments)
    packet = b"OpusTags" + block if b"OpusHead" in data[:page] else b"\x03vorbis" + block + b"\x01"
    table = bytes([len(packet)]) + segments[count:]
    new = data[page : page + 26] + bytes([len(table)]) + table + packet + data[body + sum(segments[:count]) : end]
    return data[:page] + new[:22] + struct.pack("<I", ogg_checksum(new)) + new[26:] + data[end:]
