"""Reads KTX2 textures in the Basis Universal codecs (ETC1S and UASTC), as glTF's KHR_texture_basisu holds them."""

import struct
from pathlib import Path

from engine.base.errors import ContentError
from engine.base.limits import IMAGE_BYTES, IMAGE_LAYERS, IMAGE_SIDE
from engine.content.image import Image

SIGNATURE = b"\xabKTX 20\xbb\r\n\x1a\n"

_HEADER = struct.Struct("<20x6I36x")  # the width, height, depth, layers, faces and mips
_MIP = struct.Struct("<3Q")  # its offset, its length, and its length unpacked
_REMEDY = "encode it again as ETC1S or UASTC, or use PNG"


def measure_ktx2(data: bytes, path: str | Path) -> int:
    """Check all that the header claims, and return the bytes of the largest mips, decoded."""
    try:
        width, height, depth, layers, faces, mips = _HEADER.unpack_from(data)
        IMAGE_SIDE.check(max(width, height), path)
        IMAGE_LAYERS.check(count := max(layers, 1) * faces, path)
        IMAGE_BYTES.check(size := width * height * count * 4, path)
        if depth or mips > max(width, height).bit_length():
            raise ContentError(path, f"is a KTX2 volume, or has more mips than its size allows; {_REMEDY}")
        for mip in range(max(mips, 1)):
            offset, length, unpacked = _MIP.unpack_from(data, _HEADER.size + mip * _MIP.size)
            if offset + length > len(data) or unpacked > (width + 3) * (height + 3) * count:
                raise struct.error
    except struct.error:
        raise ContentError(path, f"is a KTX2 image that is cut short or damaged; {_REMEDY}") from None
    return int(size)


def decode_ktx2(data: bytes, path: str | Path) -> Image:
    """To plain pixels, which every driver samples."""
    import opengl_basisu

    measure_ktx2(data, path)
    try:
        texture = opengl_basisu.open(data)
        layers = tuple(
            tuple(mip.data for mip in texture.transcode_levels(opengl_basisu.Target.RGBA8, face, layer))
            for layer in range(texture.layers)
            for face in range(texture.faces)
        )
    except opengl_basisu.BasisuError as error:
        raise ContentError(path, f"is a KTX2 image that cannot be read ({error}); {_REMEDY}") from None
    return Image(texture.width, texture.height, "rgba8", layers, is_cube=texture.faces == 6)
