import io
import struct
import zlib

import numpy as np
import PIL.Image
import pytest

from engine.base.errors import ContentError
from engine.content.image import Image
from engine.content.image_files import decode_image, decoded_size, read_image
from engine.content.search_path import Source

RGBA = np.array([[[255, 0, 0, 255], [0, 255, 0, 128]], [[0, 0, 255, 0], [10, 20, 30, 40]]], np.uint8)
RED_BLOCK, BLUE_BLOCK = struct.pack("<HHI", 0xF800, 0, 0), struct.pack("<HHI", 0x001F, 0, 0)


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def dds(width, height, data, four_cc=b"", mips=0, masks=(0, 0, 0, 0, 0), flags=0x4, capabilities=0, dx10=None):
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, height, width, 0, 0, mips)
    header += struct.pack("<II4s5I", 32, flags, b"DX10" if dx10 else four_cc, *masks)
    header += struct.pack("<II12x", 0x1000, capabilities)
    return header + (struct.pack("<4I4x", *dx10) if dx10 else b"") + data


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + chunk + struct.pack(">I", zlib.crc32(chunk)) + b"\0\0\0\0IDAT"


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("PNG", {}),
        ("TGA", {}),
        ("TGA", {"orientation": 1, "compression": "tga_rle"}),
        ("DDS", {}),
        ("WEBP", {"lossless": True, "exact": True}),
    ],
)
def test_row_0_is_on_top_in_every_format(kind, options):
    image = decode_image(saved(PIL.Image.fromarray(RGBA), kind, **options), f"a.{kind}")
    assert (image.size, image.format, image.pixels.tolist()) == ((2, 2), "rgba8", RGBA.tolist())


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_jpeg_opens_whatever_it_is_named(mode):
    image = decode_image(saved(PIL.Image.new("RGB", (8, 4), (99, 99, 99)).convert(mode), "JPEG"), "a.png")
    assert image.size == (8, 4)
    assert np.abs(image.pixels.astype(int) - (99, 99, 99, 255)).max() <= 1


def test_a_palette_keeps_its_transparent_entry():
    picture = PIL.Image.frombytes("P", (2, 1), b"\0\1")
    picture.putpalette([1, 2, 3, 4, 5, 6])
    image = decode_image(saved(picture, "PNG", transparency=1), "a.png")
    assert image.pixels.tolist() == [[[1, 2, 3, 255], [4, 5, 6, 0]]]


def test_grey_with_alpha():
    assert decode_image(saved(PIL.Image.new("LA", (1, 1), (7, 9)), "PNG"), "a.png").pixels.tolist() == [[[7, 7, 7, 9]]]


def test_16_bit_grey_keeps_every_bit():
    image = decode_image(saved(PIL.Image.fromarray(np.array([[1, 32896, 65535]], np.uint16)), "PNG"), "a.png")
    assert image.format == "rgba16"
    assert np.rint(image.to_floats()[0, :, 0] * 65535).tolist() == [1, 32896, 65535]
    assert image.pixels[0].tolist() == [[0, 0, 0, 255], [128, 128, 128, 255], [255, 255, 255, 255]]


def test_dds_mips_stay_compressed_and_can_be_decoded():
    image = decode_image(dds(6, 4, RED_BLOCK * 2 + BLUE_BLOCK + RED_BLOCK, b"DXT1", mips=3), "a.dds")
    assert (image.format, [mip.shape for mip in image.layers[0]]) == ("bc1", [(1, 2, 8), (1, 1, 8), (1, 1, 8)])
    assert image.pixels.tolist() == [[[255, 0, 0, 255]] * 6] * 4
    assert image.to_rgba8(mip=1).tolist() == [[[0, 0, 255, 255]] * 3] * 2


@pytest.mark.parametrize(
    ("dxgi", "name", "size"),
    [(74, "bc2", 16), (78, "bc3", 16), (80, "bc4", 8), (83, "bc5", 16), (95, "bc6h", 16), (98, "bc7", 16)],
)
def test_every_block_format_decodes(dxgi, name, size):
    image = decode_image(dds(4, 4, bytes(size), dx10=(dxgi, 3, 0, 1)), "a.dds")
    assert (image.format, image.pixels.shape, image.pixels[..., :3].max()) == (name, (4, 4, 4), 0)


@pytest.mark.parametrize(
    "header",
    [{"flags": 0x20000, "masks": (8, 0xFF, 0, 0, 0), "capabilities": 0xFE00}, {"dx10": (61, 3, 0x4, 1)}],
)
def test_dds_cube_faces_each_have_their_mips(header):
    data = b"".join(bytes([face] * 4 + [face + 100]) for face in range(6))
    image = decode_image(dds(2, 2, data, mips=2, **header), "sky.dds")
    assert image.is_cube
    assert [[mip[0, 0, 0] for mip in face] for face in image.layers] == [[face, face + 100] for face in range(6)]


@pytest.mark.parametrize(
    ("data", "header", "expected"),
    [
        (b"\x33\x66\xff", {"flags": 0x40, "masks": (24, 0xFF0000, 0xFF00, 0xFF, 0)}, [1, 0.4, 0.2, 1]),
        (b"\xe0\x07", {"dx10": (85, 3, 0, 1)}, [0, 1, 0, 1]),
        (np.array([4, 2, 1, 0.5], "<f2").tobytes(), {"four_cc": bytes([113])}, [4, 2, 1, 0.5]),
    ],
)
def test_dds_uncompressed_layouts(data, header, expected):
    assert decode_image(dds(1, 1, data, **header), "a.dds").to_floats()[0, 0].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"8BPS....", "is not an image that the engine reads"),
        (saved(PIL.Image.effect_noise((32, 32), 50), "PNG")[:200], "is a damaged PNG image"),
        (png_header(16_384, 1), "is a damaged PNG image"),
        (png_header(16_385, 1), "16,385 pixels on one side of an image is over the limit"),
        (png_header(16_384, 16_384), "bytes of image data is over the limit"),
        (png_header(4096, 4096), "claims 4096x4096 pixels, more than its 41 bytes can hold"),
        (b"GIF89a\0\x10\0\x10" + saved(PIL.Image.new("P", (1, 1)), "GIF")[10:], "claims 4096x4096 pixels"),
        (b"DDS |", "ends inside its DDS header"),
        (dds(8, 8, RED_BLOCK, b"DXT1"), "has 136 bytes of 160"),
        (dds(4, 4, RED_BLOCK, b"DXT1", mips=4), "4 mips, too many for 4x4"),
        (dds(4, 4, RED_BLOCK, b"ETC1"), "its pixel format, 'ETC1', is not supported"),
        (dds(4, 4, RED_BLOCK, b"DXT1", capabilities=0x600), "without six square faces"),
        (dds(4, 4, RED_BLOCK, dx10=(71, 3, 0, 10**6)), "layers in an image is over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_image_is_explained(data, message):
    with pytest.raises(ContentError, match=f"^picture: .*{message}"):
        decode_image(data, "picture")


@pytest.mark.parametrize(
    ("kind", "options"), [("PNG", {"optimize": True}), ("GIF", {}), ("WEBP", {"lossless": True, "method": 0})]
)
def test_a_blank_image_is_not_taken_for_a_false_claim(kind, options):
    assert decoded_size(saved(PIL.Image.new("1", (1024, 1024)), kind, **options), "a") == 4 << 20


def test_an_image_made_in_code():
    image = Image.from_pixels([[0.5, 2.0]])
    assert (image.size, image.format) == ((2, 1), "rgba32f")
    assert image.pixels.tolist() == [[[128, 128, 128, 255], [255, 255, 255, 255]]]


@pytest.mark.parametrize("mode", ["L", "LA"])
def test_a_grey_dds_from_pillow(mode):
    picture = PIL.Image.fromarray(RGBA).convert(mode)
    assert decode_image(saved(picture, "DDS"), "a.dds").pixels.tolist() == np.array(picture.convert("RGBA")).tolist()


@pytest.mark.parametrize("has_palette", [False, True])
@pytest.mark.parametrize(
    ("depth", "alpha_bits", "stored", "expected"),
    [
        (32, 0, (0, 0), (255, 255)),
        (32, 0, (0, 128), (0, 128)),
        (32, 8, (0, 0), (0, 0)),
        (16, 1, (1, 1), (255, 255)),
        (16, 1, (0, 0), (255, 255)),
        (16, 1, (1, 0), (255, 0)),
        (16, 0, (1, 0), (255, 255)),
        (15, 0, (1, 0), (255, 255)),
    ],
)
def test_tga_alpha(has_palette, depth, alpha_bits, stored, expected):
    reds = b"".join(bytes([0, 0, 255, a] if depth == 32 else [0, 0x7C | a << 7]) for a in stored)
    layout = (1, 1, 0, 2, depth) if has_palette else (0, 2, 0, 0, 0)
    header = struct.pack("<xBBHHB4xHHBB", *layout, 2, 1, 8 if has_palette else depth, alpha_bits)
    data = header + reds + (b"\0\1" if has_palette else b"")
    assert decode_image(data, "a.tga").pixels.tolist() == [[[255, 0, 0, alpha] for alpha in expected]]


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "key", "grey"),
    [
        (1, 0, "80", "0001", 255),
        (2, 0, "80", "0002", 170),
        (4, 0, "50", "0005", 85),
        (8, 0, "0500", "0005", 5),
        (16, 2, "1200" * 3 + "0000" * 3, "1200" * 3, 0x12),
    ],
)
def test_a_png_transparency_key_at_every_depth(depth, colour_type, row, key, grey):
    chunks = [
        b"IHDR" + struct.pack(">IIBB3x", 2, 1, depth, colour_type),
        b"tRNS" + bytes.fromhex(key),
        b"IDAT" + zlib.compress(bytes.fromhex("00" + row)),
        b"IEND",
    ]
    body = b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    pixels = decode_image(b"\x89PNG\r\n\x1a\n" + body, "a.png").pixels
    assert pixels.tolist() == [[[grey, grey, grey, 0], [0, 0, 0, 255]]]


def test_a_photo_is_turned_upright_but_not_as_a_models_texture(tmp_path):
    photo, exif = PIL.Image.new("L", (32, 16)), PIL.Image.Exif()
    photo.paste(255, (0, 0, 16, 16))
    exif[0x0112] = 6  # the stored left is the top
    photo.save(path := tmp_path / "photo.jpg", exif=exif)
    image = read_image(Source(path))
    assert (image.size, image.pixels[0, 0, 0], image.pixels[-1, 0, 0]) == ((16, 32), 255, 0)
    assert decode_image(path.read_bytes(), path).size == (32, 16)
