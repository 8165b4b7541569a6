"""Import rules: a glTF node's body, collider and class, from its name's suffix and custom properties."""

from __future__ import annotations

import math
import re
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from engine.base.errors import ContentError, log, suggest
from engine.content.model import Model, Node
from engine.managers.world.library import ColliderKind
from engine.world.bodies import BodyKind

if TYPE_CHECKING:
    from engine.render.material import Shadow

ENGINE_PROPERTIES = frozenset({"body", "collider", "mass", "shadow", "class"})
VOLUME_CLASSES = ("trigger", "portal")

_SUFFIXES = "col", "convcol", "colonly", "convcolonly", "rigid", "noimp"
_SUFFIX = re.compile(rf"-({'|'.join(_SUFFIXES)})(\.\d+)*$", re.IGNORECASE)
_BODY_KINDS, _COLLIDER_KINDS = get_args(BodyKind), get_args(ColliderKind)
_MAX_PROBLEMS = 20
_MAX_MASS = 1e9
_SHADOWS: dict[str, Shadow] = {"": True, "true": True, "false": False, "only": "only"}


class NodeRule(NamedTuple):
    body: str | None = None
    collider: str | None = None
    """With no `body`, it is a part of the body above it."""
    mass: float = 1.0
    is_visible: bool = True
    is_left_out: bool = False
    class_name: str = ""
    shadow: Shadow = True
    radius: float | None = None
    """Of a lamp."""


_LEFT_OUT = NodeRule(is_left_out=True)


def suffix_of(node: Node) -> str:
    return found[1].lower() if "-" in node.name and (found := _SUFFIX.search(node.name.strip())) else ""


def is_level(path: Path, model: Model) -> bool:
    """For commands that are given only a file."""
    uses_rules = any(suffix_of(node) or not ENGINE_PROPERTIES.isdisjoint(node.extras) for node in model.nodes)
    return uses_rules or path.absolute().parent.name.casefold() in ("maps", "levels")


def read_rules(model: Model, path: str | Path) -> list[NodeRule]:
    """Return one for each node, or raise a `ContentError` that lists the properties that are wrong."""
    animated = {channel.node for clip in model.clips for channel in clip.channels if channel.path != "weights"}
    parents = {node.parent for node in model.nodes}
    rules: list[NodeRule] = []
    carriers: list[str | None] = []  # for each node, the kind of the moving body that it is or is part of
    problems: list[str] = []
    for index, node in enumerate(model.nodes):
        carrier = carriers[node.parent] if node.parent >= 0 else None
        try:
            if node.parent >= 0 and rules[node.parent].is_left_out:
                rule = _LEFT_OUT
            else:
                rule = _rule_of(node, carrier, index in animated, index in parents)
        except ValueError as error:
            rule = NodeRule()
            problems.append(f"the object {node.name!r}: {error}")
        rules.append(rule)
        carriers.append(rule.body if rule.body in ("kinematic", "dynamic") else carrier)
    if problems:
        raise ContentError(path, *problems[:_MAX_PROBLEMS])
    return rules


def warn_of_mistakes(model: Model, rules: list[NodeRule], path: str | Path) -> None:
    if not any(rule.collider and rule.body != "trigger" for rule in rules):
        log.warning("%s: nothing in the level is solid, so all that is put in it will fall", path)
    for node, rule in zip(model.nodes, rules, strict=True):
        ending = re.sub(r"(\.\d+)*$", "", node.name).rpartition("-")[2].lower() if "-" in node.name else ""
        if ending and not suffix_of(node) and (like := get_close_matches(ending, _SUFFIXES, 1, 0.8)):
            log.warning("%s: the object %r: -%s means nothing; did you mean -%s?", path, node.name, ending, like[0])
        if "mass" in node.extras and rule.body != "dynamic" and not rule.is_left_out:
            log.warning(
                "%s: the object %r has a mass, but nothing can move it; end its name in -rigid", path, node.name
            )


def max_slope_of(model: Model, path: str | Path) -> float:
    degrees = _number(model.extras.get("max_slope", 50))
    if not 0 < degrees <= 90:
        raise ContentError(path, f"the scene: max_slope is {model.extras['max_slope']!r}; give degrees, up to 90")
    return math.radians(degrees)


def _rule_of(node: Node, carrier: str | None, is_animated: bool, has_children: bool) -> NodeRule:
    suffix, extras = suffix_of(node), node.extras
    if suffix == "noimp":
        return _LEFT_OUT
    body, collider = _choice(extras, "body", _BODY_KINDS), _choice(extras, "collider", _COLLIDER_KINDS)
    if not isinstance(class_name := extras.get("class", ""), str):
        raise ValueError(f"class is {class_name!r}; make the property a string, such as trigger")
    if not 0 < (mass := _number(extras.get("mass", 1))) < _MAX_MASS:
        raise ValueError(f"mass is {extras['mass']!r}; give kilograms, above 0")
    class_name, shadow = class_name.strip(), _shadow(extras.get("shadow", True))
    radius = _number(extras["radius"]) if node.light and "radius" in extras else None
    if radius is not None and not radius > 0:
        raise ValueError(f"radius is {extras['radius']!r}; give the metres at which the light ends, above 0")
    is_volume = class_name in VOLUME_CLASSES or body == "trigger"
    is_visible = "colonly" not in suffix and class_name not in VOLUME_CLASSES
    if "none" in (body, collider):
        return NodeRule(is_visible=is_visible, class_name=class_name, shadow=shadow, radius=radius)

    body = body or ("trigger" if is_volume else "dynamic" if suffix == "rigid" else None)
    if not collider or collider == "auto":
        if node.mesh is None:  # an empty is the cube that Blender shows, unless it only groups other objects
            collider = "box" if is_volume or ((body or "col" in suffix) and not has_children) else None
        elif node.skin is None or body or suffix:
            is_convex = "conv" in suffix or (body or carrier) in ("dynamic", "trigger")
            collider = "hull" if is_convex else "mesh"
        else:
            collider = None
    if body is None and is_animated and (collider or has_children):
        body = "kinematic"
    elif body is None and collider and not carrier:
        body = "static"
    return NodeRule(body, collider, mass, is_visible, class_name=class_name, shadow=shadow, radius=radius)


def _shadow(given: Any) -> Shadow:
    """Older Blenders have no Boolean property, so 0 and 1 count too."""
    if (number := _number(given)) in (0, 1):
        return bool(number)
    if (word := str(given).strip().lower()) not in _SHADOWS:
        raise ValueError(f"shadow is {given!r}; give false, true or only")
    return _SHADOWS[word]


def _choice(extras: dict[str, Any], name: str, choices: tuple[str, ...]) -> str | None:
    if (given := extras.get(name, "")) == "":
        return None
    if (value := str(given).strip().lower()) not in (*choices, "none"):
        raise ValueError(f"{name} is {given!r}; {suggest(value, (*choices, 'none'))}")
    return value


def _number(value: Any) -> float:
    """NaN unless it is a number, or one typed into a string property."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
