"""Each format's bits, against NumPy's arithmetic."""

import numpy as np
import pytest

from engine.d3d import ColorWrite, Format
from engine.d3d.bit_fields import bit_fields
from engine.d3d.soft import texels
from engine.d3d.soft.texels import srgb_to_linear_table
from tests.d3d.soft.probe import run

PLAIN = [format for format in Format if not format.is_compressed and not format.is_depth]


def encoded(format, values):
    return run(lambda vectors: texels.encode(format, vectors * 4), [values])


@pytest.mark.parametrize("size", [1, 2, 4, 8, 12, 16])
def test_any_texel_survives_decoding_and_encoding(size):
    formats = [format for format in PLAIN if format.size == size]
    count = texels.word_count(formats[0])
    words = np.random.default_rng(1).integers(0, 1 << 8 * min(size, 4), (count, 4096)).astype(np.uint32)

    def write(vectors):
        colors = [texels.decode(format, vectors) for format in formats]
        again = [texels.decode(format, texels.encode(format, it)) for format, it in zip(formats, colors, strict=True)]
        return [channel for color in colors + again for channel in color]

    first, second = run(write, words).reshape(4096, 2, -1, 4).transpose(1, 2, 0, 3)
    for format, before, after in zip(formats, first, second, strict=True):
        kind = {"float": "f4", "int": "i4", "uint": "u4"}[format.scalar]
        np.testing.assert_array_equal(before.view(kind), after.view(kind), format.name)
        if format.name[0] == "R" and format.count == len(bit_fields(format)) and not format.is_srgb:
            stored = words.T.copy().view(format.dtype)[:, : format.count]
            if "NORM" in format.name:
                stored = np.maximum(stored / np.iinfo(format.dtype).max, -1)
            np.testing.assert_allclose(before.view(kind)[:, : format.count], stored, 2e-7, err_msg=format.name)
            assert (before.view(kind)[:, format.count :] == [0, 0, 0, 1][format.count :]).all()


@pytest.mark.parametrize("in_hardware", sorted({False, texels.converts_halves()}))
def test_half_floats_round_as_numpy_does(monkeypatch, in_hardware):
    monkeypatch.setattr(texels, "converts_halves", lambda: in_hardware)
    halves = np.arange(1 << 16, dtype=np.uint32)
    floats = halves.astype(np.uint16).view(np.float16).astype(np.float32)
    decoded = run(lambda words: texels.decode(Format.R16_FLOAT, words)[:1], [halves])
    np.testing.assert_array_equal(decoded[:, 0].view(np.float32), floats)

    near_ties = (floats.view(np.uint32)[:, None] + np.uint32([0, 0xFFF, 0x1000, 0x1001])).ravel().view(np.float32)
    values = np.concatenate([near_ties, np.float32(np.arange(4096) * 2.0**-26), np.float32([1e9, -1e9] * 4)])
    with np.errstate(all="ignore"):
        expected = values.astype(np.float16)
    np.testing.assert_array_equal(encoded(Format.R16_FLOAT, values)[:, 0].astype("u2").view("f2"), expected)


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        (Format.R8_UNORM, [0, 0, 0, 128, 255, 255, 255, 0]),
        (Format.R8_SNORM, [129, 129, 0, 64, 127, 127, 127, 0]),
        (Format.D24_UNORM_S8_UINT, [0, 0, 0, 1 << 23, *[0xFFFFFF] * 3, 0]),
        (Format.R11G11B10_FLOAT, [0, 0, 0, 14 << 6, 15 << 6, 0x7BF, 0x7C0, 0x7E0]),
    ],
)
def test_what_does_not_fit_is_clamped(format, expected):
    values = np.float32([-np.inf, -2, 0, 0.5, 1, 1e9, np.inf, np.nan])
    assert list(encoded(format, values)[:, 0] & bit_fields(format)[0].ones) == expected


def test_integers_saturate():
    values = np.int32([-1000, -128, -1, 0, 127, 128, 255, 256])
    assert list(encoded(Format.R8_SINT, values)[:, 0].astype("i1")) == [-128, -128, -1, 0, 127, 127, 127, 127]
    assert list(encoded(Format.R8_UINT, values)[:, 0]) == [255, 255, 255, 0, 127, 128, 255, 255]


def test_srgb_gives_the_nearest_level():
    light = np.linspace(0, 1, 1 << 16, dtype=np.float32)
    exact = 255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    assert np.abs((encoded(Format.R8G8B8A8_UNORM_SRGB, light)[:, 0] & 255) - exact).max() < 0.505
    sixteen_bits = np.float32(np.rint(srgb_to_linear_table() * 65535) / 65535)
    assert list(encoded(Format.R8G8B8A8_UNORM_SRGB, sixteen_bits)[:, 0] & 255) == list(range(256))


def test_a_write_mask_follows_the_order_of_the_channels():
    assert texels.channel_bits(Format.B8G8R8A8_UNORM, ColorWrite.RED) == [0xFF0000]
    assert texels.channel_bits(Format.R16G16B16A16_FLOAT, ColorWrite.GREEN | ColorWrite.BLUE) == [0xFFFF0000, 0xFFFF]
