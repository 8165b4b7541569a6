"""Gives custom properties their types."""

import re
from typing import Any

import msgspec

from engine.base.errors import ContentError
from engine.content.search_path import Source
from engine.content.tiled.document import FileReference, Rgba
from engine.content.tiled.schema import Element, Property

_PLAIN_TYPES = {"int": int, "object": int, "float": float, "bool": bool}


def read_properties(element: Element, source: Source, place: str) -> dict[str, Any]:
    """A colour becomes (r, g, b, a), a file a `FileReference`, an object its id, a class a dict and a list a list."""
    listed = element.properties
    if isinstance(listed, dict):
        listed = [Property(name, element.propertytypes.get(name, ""), value) for name, value in listed.items()]
    values = {}
    for entry in listed:
        try:
            values[entry.name] = _value(entry, source)
        except (msgspec.ValidationError, ValueError):
            problem = f"the property {entry.name!r} is {entry.value!r}, which is not of its type, {entry.type}"
            raise ContentError(source.path, f"{place}: {problem}; set it again") from None
    return values


def parse_color(text: str) -> Rgba | None:
    """Read #RRGGBB or #AARRGGBB. An empty text is no colour, and any other raises `ValueError`."""
    if not text:
        return None
    if not (match := re.fullmatch(r"#?([0-9a-f]{2})?([0-9a-f]{6})", text.strip(), re.IGNORECASE)):
        raise ValueError(text)
    red, green, blue, alpha = (byte / 255 for byte in bytes.fromhex(match[2] + (match[1] or "ff")))
    return red, green, blue, alpha


def read_color(text: str, source: Source, place: str) -> Rgba | None:
    try:
        return parse_color(text)
    except ValueError:
        raise ContentError(source.path, f"{place}: {text!r} is not a colour; write it as #RRGGBB") from None


def _value(entry: Property, source: Source) -> Any:
    if entry.type in _PLAIN_TYPES:
        return msgspec.convert(entry.value or 0, _PLAIN_TYPES[entry.type], strict=False)
    if entry.type == "color":
        return parse_color(msgspec.convert(entry.value, str))
    if entry.type == "file":
        return FileReference(source, msgspec.convert(entry.value, str)) if entry.value else None
    if entry.type == "list":
        return [_value(item, source) for item in msgspec.convert(entry.value, list[Property])]
    if entry.type == "class" and isinstance(entry.value, list):  # JSON gives a class's members with no types
        return {member.name: _value(member, source) for member in msgspec.convert(entry.value, list[Property])}
    return entry.value
