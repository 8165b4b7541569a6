"""The files that fuzzing starts from: small, valid, and between them using all that a format has."""

import base64
import io
import json
import struct
import wave
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from tools.fuzz.fbx_files import FbxBuilder
from tools.fuzz.framing import glb, ogg_page
from tools.fuzz.workbooks import workbook, worksheet

Seeds = dict[str, bytes]

_HERE = Path(__file__).resolve().parent
_TESTS = _HERE.parents[1] / "tests"
_PIXELS = np.random.default_rng(0).integers(0, 256, (8, 12, 4), np.uint8)


def written(target: str, *others: Path) -> Seeds:
    return {path.name: path.read_bytes() for path in [*sorted((_HERE / "samples" / target).iterdir()), *others]}


def hlsl() -> Seeds:
    return written("hlsl")


def glsl() -> Seeds:
    return written("glsl")


def effect() -> Seeds:
    return written("effect", _TESTS / "shader/hlsl/tour.fx")


def table() -> Seeds:
    rows: list[list[object]] = [
        ["id", "max_hp", "speed", "flies"],
        ["wolf", 12, b"><f>9/2</f><v>4.5</v>", False],
        ["bat", 3, 1.5, True],
    ]
    return written("table") | {"creatures.xlsx": workbook({"a": worksheet(rows)})}


def spirv_text() -> Seeds:
    return written("spirv-text", _TESTS / "shader/spirv/tour.spvasm")


def spirv() -> Seeds:
    from engine import shader

    seeds = {f"{name[:-7]}.spv": shader.assemble(text.decode()) for name, text in written("spirv-text").items()}
    for index, path in enumerate(sorted(_HERE.glob("samples/hlsl/*.hlsl"))):
        seeds[f"{path.stem}.spv"] = shader.compile_file(path, stage=path.name[:2], optimize=index % 2 == 0)
    return seeds


def gltf() -> Seeds:
    """The sample's buffer views lie in this order, each on a multiple of 64 bytes."""
    views = [
        np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 1]], "<f4").tobytes(),
        np.array([0, 1, 2, 3, 2, 1], "<u2").tobytes(),
        np.linspace(0, 1, 16, dtype="<f4").tobytes(),
        bytes([0, 1] * 8),
        np.eye(4, dtype="<f4").tobytes() * 2,
        _saved(PIL.Image.fromarray(_PIXELS[:1, :1]), "PNG").ljust(128, b"\0"),
    ]
    buffer = b"".join(view + bytes(-len(view) % 64) for view in views)
    tree = json.loads(written("gltf")["model.json"])
    seeds = {"model.glb": glb(json.dumps(tree).encode(), buffer)}
    tree["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
    return seeds | {"model.gltf": json.dumps(tree).encode()}


def fbx() -> Seeds:
    file = FbxBuilder(UnitScaleFactor=2.54, UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
    node = file.node("crate", "Mesh", Translation=(1, 2, 3), PreRotation=(90, 0, 0))
    file.triangle(node, np.eye(3).tolist())
    file.texture(node, "C:\\skin.png", _saved(PIL.Image.fromarray(_PIXELS[:1, :1]), "PNG"))
    file.clip("slide", node, "Translation", "X", {0: 1, 1: 2})
    return {"text.fbx": file.text(), "binary.fbx": file.binary()}


def obj() -> Seeds:
    return written("obj") | {"skin.png": _saved(PIL.Image.fromarray(_PIXELS), "PNG")}


def image() -> Seeds:
    colour = PIL.Image.fromarray(_PIXELS)
    plain, grey, indexed = colour.convert("RGB"), colour.convert("L"), colour.convert("RGB").quantize(4)
    deep = PIL.Image.fromarray(_PIXELS[..., 0].astype(np.uint16) * 257)
    return written("image") | {
        "colour.png": _saved(colour, "PNG"),
        "keyed.png": _saved(plain, "PNG", transparency=(1, 2, 3)),
        "grey.png": _saved(grey, "PNG", transparency=7),
        "deep.png": _saved(deep, "PNG", transparency=257),
        "indexed.png": _saved(indexed, "PNG", transparency=1),
        "colour.tga": _saved(colour, "TGA", rle=True),
        "indexed.tga": _saved(indexed, "TGA"),
        "short.tga": struct.pack("<2xB9xHHBB", 2, 2, 2, 15, 1) + _PIXELS.tobytes()[:8],
        "plain.jpg": _saved(plain, "JPEG"),
        "plain.bmp": _saved(plain, "BMP"),
        "indexed.gif": _saved(indexed, "GIF"),
        "colour.webp": _saved(colour, "WEBP", lossless=True),
        "runs.hdr": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n" + (b"\2\2\0\x08" + b"\x86\x80\2ab" * 4) * 2,
        "masks.dds": _dds(0x41, b"", 16, (0xF00, 0xF0, 0xF, 0xF000)),
        "grey.dds": _dds(0x20001, b"", 16, (0xFF, 0, 0, 0xFF00)),
        "blocks.dds": _dds(0x4, b"DXT5"),
        "cube.dds": _dds(0x4, b"DX10", more=struct.pack("<5I", 98, 3, 4, 1, 0)),
        "array.dds": _dds(0x4, b"DX10", more=struct.pack("<5I", 34, 3, 0, 2, 0)),
    }


def tiled() -> Seeds:
    return written("tiled") | {"sheet.png": _saved(PIL.Image.fromarray(_PIXELS), "PNG")}


def sound() -> Seeds:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((2, 2, 22_050, 0, "NONE", ""))
        writer.writeframes(bytes(32))
    vorbis = struct.pack("<7sIBI12xBB", b"\x01vorbis", 0, 2, 44_100, 0xB8, 1)
    opus = struct.pack("<8sBBHI3x", b"OpusHead", 1, 1, 312, 48_000)
    tags = struct.pack("<III12sI14s", 0, 2, 12, b"LOOPSTART=10", 14, b"LOOPEND=0:01.5")
    return {
        "plain.wav": file.getvalue(),
        "looped.wav": file.getvalue() + struct.pack("<4s16I", b"smpl", 60, *[0] * 7, 1, 0, 0, 0, 2, 5, 0, 0),
        "tagged.flac": b"fLaC" + struct.pack(">I34xI", 34, 0x84 << 24 | len(tags)) + tags,
        "steady.mp3": b"ID3\x03" + bytes(6) + b"\xff\xfb\x10".ljust(104, b"\0") * 3,
        "extensible.wav": _wav(struct.pack("<HHIIHHHHIH14x", 0xFFFE, 1, 48_000, 192_000, 4, 32, 22, 32, 4, 3)),
        "adpcm.wav": _wav(struct.pack("<HHIIHHHH", 0x11, 1, 8000, 4000, 16, 4, 2, 25)),
        "vorbis.ogg": ogg_page([vorbis], flags=2)
        + ogg_page([b"\x03vorbis" + tags, b"\x05"])
        + ogg_page([b"a", b"b"], 900, flags=4),
        "opus.ogg": ogg_page([opus], flags=2) + ogg_page([b"OpusTags" + tags]) + ogg_page([b"\xf8", b"\xfb\x02"], 2880),
    }


def _saved(picture: PIL.Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def _dds(flags: int, four_cc: bytes, bits: int = 0, masks: tuple[int, ...] = (0,) * 4, more: bytes = b"") -> bytes:
    """4 x 4 pixels, with three mips."""
    header = struct.pack("<4s4I8xI44xII4sI4I20x", b"DDS ", 124, 0x1007, 4, 4, 3, 32, flags, four_cc, bits, *masks)
    return header + more + _PIXELS.tobytes()


def _wav(form: bytes) -> bytes:
    chunks = [(b"fmt ", form), (b"LIST", b"odd"), (b"data", bytes(32))]
    body = b"".join(name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2) for name, data in chunks)
    return b"RIFF" + struct.pack("<I", len(body) + 4) + b"WAVE" + body
