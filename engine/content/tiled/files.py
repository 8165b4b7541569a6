"""Opens a map, tileset or template. The content decides between XML and JSON, whatever the suffix."""

import re
from typing import Any, TypeVar

import msgspec

from engine.base.errors import ContentError
from engine.base.limits import MAP_BYTES, MAP_ELEMENTS, Budget
from engine.content.json_text import looks_like_object, parse_json, without_nulls
from engine.content.messages import explain_mismatch, explain_unknown
from engine.content.search_path import Source
from engine.content.tiled.markup import Json, xml_to_json

T = TypeVar("T")


def read_file(source: Source, schema: type[T], budget: Budget) -> T:
    """The `budget` is shared by a map and all that it refers to."""
    kind = schema.__name__.lower()
    tree = _parse(source, kind, budget)
    if tree.get("type", kind) != kind:
        raise ContentError(source.path, f"holds a {tree['type']!r}, not a Tiled {kind}; choose the {kind}'s file")
    try:
        return msgspec.convert(tree, schema, strict=False)  # in XML, numbers are strings
    except msgspec.ValidationError as error:
        problem = f"{_line_of(str(error), tree)}{explain_mismatch(error)}; mend it, or save the {kind} again in Tiled"
        raise ContentError(source.path, problem) from None


def _parse(source: Source, kind: str, budget: Budget) -> Json:
    data = source.read(MAP_BYTES)
    budget.spend(len(data), MAP_BYTES)
    text = source.decode(data)
    if text.lstrip().startswith("<"):
        # XML allows no space before its declaration. The text is decoded already, so that can go.
        if declaration := re.match(r"(\s*+)<\?xml\s[^>]*+>", text):
            text = declaration[1] + text[declaration.end() :]
        return xml_to_json(text, source.path, budget)
    if not looks_like_object(text):
        raise ContentError(source.path, explain_unknown(data, f"a Tiled {kind}; save it from Tiled as XML or JSON"))
    budget.spend(text.count("{"), MAP_ELEMENTS)
    tree: Json = parse_json(text, source.path, object_hook=without_nulls)
    return tree


def _line_of(message: str, tree: Any) -> str:
    """Follow the path at the end of msgspec's message, and return the last line that is known on the way."""
    line = tree.get("line")
    for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", message.partition(" - at `$")[2]):
        try:
            tree = tree[key or int(index)]
        except (KeyError, IndexError, TypeError):
            break
        line = tree.get("line", line) if isinstance(tree, dict) else line
    return f"line {line}: " if line else ""
