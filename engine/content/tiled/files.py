"""Opens a map, tileset or template. The content decides between XML and JSON, whatever the suffix."""

import re
from typing import Any, TypeVar

import msgspec

from engine.base.errors import ContentError
from engine.base.limits import MAP_BYTES, MAP_NESTING
from engine.base.text import decode_text
from engine.content.messages import explain_mismatch, explain_unknown, parse_json
from engine.content.search_path import Source
from engine.content.tiled.markup import Json, xml_to_json

T = TypeVar("T")


def read_file(source: Source, schema: type[T]) -> T:
    kind = schema.__name__.lower()
    tree = _parse(source, kind)
    if tree.get("type", kind) != kind:
        raise ContentError(source.path, f"holds a {tree['type']!r}, not a Tiled {kind}; choose the {kind}'s file")
    try:
        return msgspec.convert(tree, schema, strict=False)  # in XML, numbers are strings
    except msgspec.ValidationError as error:
        problem = f"{_line_of(str(error), tree)}{explain_mismatch(error)}; mend it, or save the {kind} again in Tiled"
        raise ContentError(source.path, problem) from None


def _parse(source: Source, kind: str) -> Json:
    data = source.read(MAP_BYTES)
    text = decode_text(data)
    start = text.lstrip()
    if start.startswith("<"):
        # XML allows no space before its declaration. The text is decoded already, so that can go.
        return xml_to_json(re.sub(r"\A(\s*)<\?xml\s[^>]*>", r"\1", text), source.path)
    if not start.startswith("{"):
        raise ContentError(source.path, explain_unknown(data, f"a Tiled {kind}; save it from Tiled as XML or JSON"))
    tree: Json = parse_json(text, source.path)
    MAP_NESTING.check(_prune(tree) // 2, source.path)  # an array and an object stand for one level of XML
    return tree


def _prune(tree: Json) -> int:
    """Drop the nulls that scripts write where Tiled leaves a member out, and return the tree's depth."""
    level: list[Any] = [tree]
    depth = 0
    while level:
        for node in level:
            if isinstance(node, dict):
                for name in [name for name, value in node.items() if value is None]:
                    del node[name]
        parts = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for part in parts for child in part if type(child) in (dict, list)]
        depth += 1
    return depth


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
