"""Models, images, sounds and fonts."""

import io
import json
import math
import struct
import zlib
from pathlib import Path
from typing import Any

import PIL.Image

from engine.base import limits
from engine.platform.glyphs import built_in_face
from tools.bench.limits.case import Content, Padded, case
from tools.fuzz.framing import glb

_FLOAT, _BYTE = 5126, 5121


def _gltf(**parts: Any) -> str:
    return json.dumps({"asset": {"version": "2.0"}} | parts)


def _mesh(vertices: int, corners: int = 3, *, targets: int = 0, nodes: int = 1, primitives: int = 1) -> str:
    """An accessor with no buffer is all zeros, so the file is small however much it claims."""
    accessors = [
        {"componentType": _FLOAT, "count": vertices, "type": "VEC3"},
        {"componentType": _BYTE, "count": corners, "type": "SCALAR"},
    ]
    primitive = {"attributes": {"POSITION": 0}, "indices": 1, "targets": [{}] * targets, "mode": 0}
    return _gltf(accessors=accessors, meshes=[{"primitives": [primitive] * primitives}], nodes=[{"mesh": 0}] * nodes)


def _load_to_pose(path: Path) -> object:
    from engine.content.gltf import read_model
    from engine.content.search_path import Source
    from engine.render.gpu.flatten import FlatModel

    return FlatModel(read_model(Source(path)), str(path), posable=True)


@case(limits.MODEL_BYTES, "a.glb")
def large_model_file(size: int) -> Padded:
    return Padded(glb(_gltf().encode(), b""), size)


@case(limits.MODEL_BYTES, "a.gltf", share=0.95)
def claimed_keys(size: int) -> str:
    accessors = [{"componentType": _FLOAT, "count": count, "type": "SCALAR"} for count in (0, size // 400 + 1)]
    channels = [{"sampler": 0, "target": {"node": 0, "path": "weights"}}] * 100
    animation = {"samplers": [{"input": 0, "output": 1}], "channels": channels}
    return _gltf(accessors=accessors, nodes=[{}], animations=[animation])


@case(limits.MODEL_TEXT_BYTES, "a.gltf")
def large_model_text(size: int) -> str:
    return _gltf().ljust(size)


@case(limits.MODEL_PARTS, "a.gltf")
def many_materials(count: int) -> str:
    return _gltf(materials=[{}] * count)


@case(limits.MODEL_PARTS, "a.gltf", share=0.8)
def many_shown_primitives(count: int) -> str:
    return _mesh(3, primitives=(side := math.isqrt(count) + 1), nodes=side)


@case(limits.MODEL_NODES, "a.gltf")
def many_nodes(count: int) -> str:
    return _gltf(nodes=[{"translation": [n, 0, 0]} for n in range(count)])


@case(limits.MODEL_DEPTH, "a.gltf")
def nested_nodes(depth: int) -> str:
    return _gltf(nodes=[{"children": [n]} for n in range(1, depth)] + [{}])


@case(limits.SHOWN_VERTICES, "a.gltf", share=0.99)
def many_shown_vertices(count: int) -> str:
    return _mesh(count // 10 + 1, nodes=10)


@case(limits.SHOWN_TRIANGLES, "a.gltf", share=0.99)
def many_shown_triangles(count: int) -> str:
    return _mesh(3, corners=3 * (count // 10 + 1), nodes=10)


@case(limits.MORPH_OFFSETS, "a.gltf", share=0.99, read=_load_to_pose)
def many_morph_offsets(count: int) -> str:
    return _mesh(count // 10 + 1, targets=10)


def png(width: int, height: int) -> bytes:
    """Black, at one bit a pixel."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    header = chunk(b"IHDR", struct.pack(">IIB4x", width, height, 1))
    rows = zlib.compress(bytes((1 + (width + 7) // 8) * height), 1)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def square_png(size: int) -> bytes:
    """A little over `size` bytes, once it is decoded."""
    return png(side := math.isqrt(size // 4) + 1, side)


@case(limits.IMAGE_BYTES, "a.png")
def large_image_file(size: int) -> Padded:
    return Padded(png(1, 1), size)


@case(limits.IMAGE_BYTES, "a.png", share=0.9)
def compressed_pixels(size: int) -> bytes:
    return square_png(size)


@case(limits.IMAGE_BYTES, "a.gltf", share=0.7)
def many_model_images(size: int) -> dict[str, Content]:
    materials = [{"emissiveTexture": {"index": n}} for n in range(4)]
    model = _gltf(images=[{"uri": "a.png"}] * 4, textures=[{"source": n} for n in range(4)], materials=materials)
    return {"a.gltf": model, "a.png": square_png(size // 4)}


@case(limits.IMAGE_SIDE, "a.png")
def wide_png(width: int) -> bytes:
    return png(width, 1)


@case(limits.IMAGE_SIDE, "a.gif")
def wide_gif(width: int) -> bytes:
    one_pixel = b"," + struct.pack("<4HB", 0, 0, 1, 1, 0) + b"\x02\x02\x44\x01\x00;"
    return b"GIF89a" + struct.pack("<HHB8x", width, 1, 0x80) + one_pixel


@case(limits.IMAGE_SIDE, "a.gif")
def gif_frame_off_its_canvas(width: int) -> bytes:
    one_pixel = b"," + struct.pack("<4HB", width - 1, 0, 1, 1, 0) + b"\x02\x02\x44\x01\x00;"
    return b"GIF89a" + struct.pack("<HHB8x", 1, 1, 0x80) + b"!\xfe\x01,\x00" + one_pixel


@case(limits.IMAGE_LAYERS, "a.dds")
def many_image_layers(count: int) -> bytes:
    header = struct.pack("<4s4I56xII4s40x5I", b"DDS ", 124, 0, 4, 4, 32, 4, b"DX10", 71, 3, 0, count, 0)
    return header + bytes(8 * count)


@case(limits.IMAGE_SCANS, "a.jpg")
def many_scans(count: int) -> bytes:
    PIL.Image.new("L", (512, 512)).save(file := io.BytesIO(), "JPEG", progressive=True)
    head, *scans = file.getvalue()[:-2].split(b"\xff\xda")
    return b"\xff\xda".join([head, *scans, *scans[-1:] * (count - len(scans))]) + b"\xff\xd9"


def _wav(samples: int, rate: int = 1000) -> bytes:
    """All but the samples themselves, which are bytes."""
    form = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, rate, rate, 1, 8)
    return b"RIFF\0\0\0\0WAVE" + form + struct.pack("<4sI", b"data", samples)


@case(limits.SOUND_BYTES, "a.wav")
def large_sound(size: int) -> Padded:
    return Padded(_wav(1), size)


@case(limits.SOUND_SECONDS, "a.wav")
def long_wav(seconds: int) -> Padded:
    return Padded(head := _wav(1000 * seconds), len(head) + 1000 * seconds)


@case(limits.SOUND_PIECES, "a.wav")
def many_wav_chunks(count: int) -> bytes:
    return _wav(2) + b"\0\0" + b"JUNK\0\0\0\0" * (count - 2)


@case(limits.FONT_BYTES, "a.ttf")
def large_font(size: int) -> Padded:
    source = built_in_face().source
    assert isinstance(source, Path)
    return Padded(source.read_bytes(), size)
