"""The container: a .gltf or .glb file's JSON, and the buffers and files behind it."""

import base64
import binascii
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn, TypeVar
from urllib.parse import unquote

import msgspec
from msgspec.structs import astuple

from engine.base.errors import ContentError
from engine.base.limits import IMAGE_BYTES, MODEL_BYTES, MODEL_PARTS, MODEL_TEXT_BYTES, Budget, Limit
from engine.base.references import objection
from engine.base.text import decode_lossy
from engine.content.gltf import schema
from engine.content.gltf.compression import decode_meshopt
from engine.content.gltf.extensions import check_extensions
from engine.content.json_text import check_json, looks_like_object, parse_json, whole_or_float, without_nulls
from engine.content.messages import explain_mismatch, explain_unknown
from engine.content.search_path import Source
from engine.content.textures import find_texture

T = TypeVar("T")

_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class Document:
    def __init__(self, source: Source, converted: tuple[schema.Gltf, bytes] | None = None) -> None:
        """`converted` stands in for the file: the description and the one buffer of a model in another format."""
        self.source = source
        self.budget = Budget(source.path)
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._binary_chunk: memoryview | None
        if converted is not None:
            self.gltf, self._binary_chunk = converted[0], memoryview(converted[1])
            return
        data = source.read(MODEL_BYTES)
        text, self._binary_chunk = self._split_glb(data) if data.startswith(b"glTF") else (data, None)
        self.gltf = self._parse(text)

    def fail(self, place: str, cause: str, remedy: str = "export the model again") -> NoReturn:
        raise ContentError(self.source.path, f"{place}: {cause}; {remedy}") from None

    def pick(self, items: Sequence[T], index: int, place: str) -> T:
        """Follow the index that stands at `place`."""
        if index >= len(items):
            self.fail(place, f"refers to number {index}, but there are only {len(items)}")
        return items[index]

    def view(self, index: int, place: str) -> memoryview:
        if index not in self._views:
            view, place = self.pick(self.gltf.buffer_views, index, place), f"bufferViews[{index}]"
            packed = view.extensions.ext_meshopt or view.extensions.khr_meshopt
            self._views[index] = (
                self.buffer_range(view, place) if packed is None else decode_meshopt(self, packed, place)
            )
        return self._views[index]

    def buffer_range(self, part: schema.BufferRange, place: str) -> memoryview:
        if part.buffer not in self._buffers:
            self._buffers[part.buffer] = self._read_buffer(part.buffer, f"{place}.buffer")
        buffer = self._buffers[part.buffer]
        end = part.byte_offset + part.byte_length
        if end > len(buffer):
            self.fail(place, f"ends at byte {end:,}, but its buffer has only {len(buffer):,}")
        return buffer[part.byte_offset : end]

    def fetch(self, uri: str, place: str, limit: Limit) -> tuple[bytes, Path | None]:
        """Return the bytes that a URI names, and their file if they have one of their own."""
        if uri[:5].lower() != "data:":
            # Some exporters do not escape names, and a percent sign then stands for itself.
            spellings = uri if objection(uri) and not uri.startswith("file:") else unquote(uri), uri
            other = find_texture(self.source, *spellings) if limit is IMAGE_BYTES else self.source.follow(*spellings)
            return other.read(limit), other.path
        header, _, payload = uri.partition(",")
        data = payload.encode()
        if b"%" in data:  # the same escapes as in mail, which binascii undoes without making an object for each
            data = binascii.a2b_qp(data.replace(b"=", b"=3D").replace(b"%", b"="))
        try:
            return (base64.b64decode(data + b"==") if header.endswith(";base64") else data), None
        except binascii.Error:
            self.fail(place, "its base64 data is damaged")

    def _read_buffer(self, index: int, referrer: str) -> memoryview:
        buffer = self.pick(self.gltf.buffers, index, referrer)
        if buffer.uri is not None:
            data, _ = self.fetch(buffer.uri, f"buffers[{index}].uri", MODEL_BYTES)
            self.budget.spend(len(data), MODEL_BYTES)
            return memoryview(data)
        if index or self._binary_chunk is None:
            self.fail(f"buffers[{index}]", "has no uri, and no binary chunk stands for it")
        return self._binary_chunk

    def _split_glb(self, data: bytes) -> tuple[bytes, memoryview | None]:
        if len(data) < _GLB_HEADER.size:
            self.fail("header", "the file is cut short")
        _, version, length = _GLB_HEADER.unpack_from(data)
        self._require_version_2(str(version))
        if length > len(data):
            self.fail("header", f"the file is cut short: it has {len(data):,} bytes of {length:,}")
        chunks: dict[bytes, memoryview] = {}
        offset = _GLB_HEADER.size
        for _ in range(2):  # JSON, then perhaps binary data; any further chunks belong to extensions
            start = offset + _CHUNK_HEADER.size
            if start > length:
                break
            size, kind = _CHUNK_HEADER.unpack_from(data, offset)
            if start + size > length:
                self.fail(f"byte {offset:,}", "a chunk runs past the end of the file")
            offset = start + size
            chunks[kind] = memoryview(data)[start:offset]
        if b"JSON" not in chunks:
            self.fail("header", "there is no JSON chunk")
        return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")

    def _parse(self, data: bytes) -> schema.Gltf:
        MODEL_TEXT_BYTES.check(len(data), self.source.path)
        if not looks_like_object(decode_lossy(data[:4096])):
            raise ContentError(self.source.path, explain_unknown(data, "glTF; export the model as .glb or .gltf"))
        text = self.source.decode(data)
        check_json(text, self.source.path)
        try:
            gltf = msgspec.json.decode(text, type=schema.Gltf)
        except msgspec.DecodeError:
            gltf = self._parse_leniently(text)
        self._check_preamble(gltf)
        self.budget.spend(sum(len(parts) for parts in astuple(gltf) if isinstance(parts, tuple)), MODEL_PARTS)
        return gltf

    def _parse_leniently(self, text: str) -> schema.Gltf:
        """Several times slower, but it takes 1.0 for an index and null for an absent member, and explains a fault."""
        tree = parse_json(text, self.source.path, parse_float=whole_or_float, object_hook=without_nulls)
        try:
            self._check_preamble(msgspec.convert(tree, schema.Preamble))
            return msgspec.convert(tree, schema.Gltf)
        except msgspec.ValidationError as error:
            raise ContentError(self.source.path, f"{explain_mismatch(error)}; export it again as glTF 2.0") from None

    def _check_preamble(self, preamble: schema.Preamble) -> None:
        self._require_version_2(str(preamble.asset.version))
        check_extensions(preamble, self.source)

    def _require_version_2(self, version: str) -> None:
        if version.partition(".")[0] != "2":
            self.fail("version", f"this is glTF {version}", "export the model as glTF 2.0")
