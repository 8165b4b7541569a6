"""Builds small glTF files."""

import base64
import io
import json
import struct

import numpy as np
import PIL.Image

from engine.content.gltf import read_model
from engine.content.search_path import Source

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TRIANGLE = [[0, 0, 0], [2, 0, 0], [0, 1, 0]]  # faces +z
FACING = [[0, 0, 1]] * 3


def png(pixels):
    file = io.BytesIO()
    PIL.Image.fromarray(np.array(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


class GltfFile:
    def __init__(self, folder):
        self.folder = folder
        self.json = {"asset": {"version": "2.0"}}
        self.binary = b""

    def add(self, kind, **fields):
        self.json.setdefault(kind, []).append(fields)
        return len(self.json[kind]) - 1

    def view(self, data, **fields):
        self.binary += bytes(-len(self.binary) % 4)
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=len(data), **fields)
        self.binary += data
        return index

    def accessor(self, values, dtype="f4", **fields):
        array = np.array(values, dtype).reshape(len(values), -1)
        described = {"componentType": COMPONENT_TYPES[dtype], "count": len(array), "type": TYPES[array.shape[1]]}
        return self.add("accessors", bufferView=self.view(array.tobytes()), **described | fields)

    def mesh(self, primitive=(), node=(), **attributes):
        """Add a mesh of one primitive, and a node that shows it. An attribute is an accessor, or else its values."""
        attributes = {"POSITION": TRIANGLE} | attributes
        named = {name: data if isinstance(data, int) else self.accessor(data) for name, data in attributes.items()}
        mesh = self.add("meshes", primitives=[{"attributes": named, **dict(primitive)}])
        return self.add("nodes", mesh=mesh, **dict(node))

    def texture(self, pixels=(((255, 0, 0),),), **fields):
        return self.add("textures", source=self.add("images", bufferView=self.view(png(pixels))), **fields)

    def clip(self, node, path, times, values, interpolation="LINEAR", **fields):
        sampler = {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        return self.add("animations", samplers=[sampler], channels=[channel], **fields)

    def write(self, name="model.glb", uri=None):
        """A .gltf file holds its buffer as a data URI, unless it is given another."""
        path, buffer = self.folder / name, {"byteLength": len(self.binary)}
        if path.suffix == ".gltf":
            buffer["uri"] = uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        data = json.dumps(self.json | {"buffers": [buffer]}, ensure_ascii=False).encode()
        if path.suffix == ".glb":
            data += b" " * (-len(data) % 4)
            binary = self.binary + bytes(-len(self.binary) % 4)
            data = struct.pack("<I4s", len(data), b"JSON") + data + struct.pack("<I4s", len(binary), b"BIN") + binary
            data = struct.pack("<4sII", b"glTF", 2, 12 + len(data)) + data
        path.write_bytes(data)
        return path

    def read(self, *arguments):
        return read_model(Source(self.write(*arguments)))

    def primitive(self):
        return self.read().meshes[0].primitives[0]
