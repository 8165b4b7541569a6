"""Radiance and OpenEXR files."""

import io

import numpy as np
import pytest

from engine.base.errors import ContentError
from engine.content.image_files import decode_image, decoded_size

HEADER = b"#?RADIANCE\n# made by a test\nFORMAT=32-bit_rle_rgbe\nEXPOSURE=1\n\n"
ROW = [(128, 64, 0, 129)] * 6 + [(128, 128, 128, 147), (9, 9, 9, 0)]
LIGHT = [[1, 0.5, 0, 1]] * 6 + [[2.0**18] * 3 + [1], [0, 0, 0, 1]]
FLAT = bytes(np.ravel(ROW).tolist())
RUNS = b"\2\2\0\x08" + b"".join(bytes([128 + 6, first, 2, *rest]) for first, *rest in zip(*ROW[5:], strict=True))
BLACK = bytes(32)


def exr(channels):
    import OpenEXR

    OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, channels).write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("row", [FLAT, RUNS], ids=["flat", "runs"])
@pytest.mark.parametrize("header", [HEADER, HEADER.replace(b"\n", b"\r\n"), b"#?RGBE\n\n"])
def test_radiance_rows_are_flat_or_in_runs(header, row):
    data = header + b"-Y 2 +X 8\n" + row + BLACK
    assert decode_image(data, "sky.hdr").to_floats().tolist() == [LIGHT, [[0, 0, 0, 1]] * 8]
    assert decoded_size(data, "sky.hdr") == 2 * 8 * 16


def test_radiance_rows_may_run_upwards_and_leftwards():
    assert decode_image(HEADER + b"+Y 2 -X 8\n" + BLACK + RUNS, "sky.hdr").to_floats()[0].tolist() == LIGHT[::-1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (HEADER + b"-Y 2 +X 8\n" + RUNS + RUNS[:-1], "cut short"),
        (HEADER + b"-Y 1 +X 8\n" + RUNS.replace(b"\x86", b"\x89", 1), "damaged"),
        (HEADER + b"-Y 4000 +X 4000\n" + RUNS, "cut short"),
        (HEADER + b"-Y 99999999 +X 8\n", "limit"),
        (HEADER + b"-Y 0 +X 8\n", "8x0"),
        (HEADER + b"+X 8 -Y 2\n" + FLAT * 2, "-Y height"),
        (HEADER.replace(b"rgbe", b"xyze") + b"-Y 1 +X 8\n" + FLAT, "XYZ"),
        (b"\x76\x2f\x31\x01" + bytes(40), "OpenEXR"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named(data, message):
    with pytest.raises(ContentError, match=f"sky.*{message}"):
        decode_image(data, "sky")


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize(
    ("channels", "color"),
    [
        ({"R": 3, "G": 2, "B": 1}, [3, 2, 1, 1]),
        ({"R": 3, "G": 2, "B": 1, "A": 0.5}, [6, 4, 2, 0.5]),
        ({"Y": 7}, [7, 7, 7, 1]),
        (
            {f"View.{layer}.{part}": value for layer, value in (("AO", 1), ("Combined", 5)) for part in "RGB"},
            [5, 5, 5, 1],
        ),
    ],
)
def test_openexr_channels(channels, color, dtype):
    data = exr({name: np.full((2, 3), value, dtype) for name, value in channels.items()})
    assert decode_image(data, "sky.exr").to_floats().tolist() == [[color] * 3] * 2


def test_an_openexr_file_with_no_colours_or_no_end_is_named():
    data = exr({"Z": np.random.default_rng(1).random((40, 40), np.float32)})
    with pytest.raises(ContentError, match="has the channels Z"):
        decode_image(data, "depth.exr")
    with pytest.raises(ContentError, match="cut short"):
        decode_image(data[:-900], "depth.exr")
