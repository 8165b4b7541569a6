"""The keywords of `spawn`, and the checks that they share with assignment."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict, get_args

import numpy as np

from engine.base.errors import EngineError, suggest
from engine.managers.world import values
from engine.managers.world.library import ColliderKind, ImageLike, Library, Look
from engine.render.material import Material, Shadow, check_shadow, material_or_default
from engine.world.bodies import Body, BodyKind
from engine.world.solids import Solid

if TYPE_CHECKING:
    from engine.managers.world.entity import Entity

_AXES = ("x", "y", "z", "pitch", "yaw", "roll")


class SharedOptions(TypedDict, total=False):
    name: str
    visible: bool
    texture: ImageLike | None
    texture_repeat: float | tuple[float, float]
    material: Material | None
    shadow: Shadow
    body: BodyKind | None
    collider: ColliderKind | Any
    mass: float
    friction: float
    bounce: float
    damping: float
    angular_damping: float
    gravity_scale: float
    locked: Iterable[str]
    layer: str
    can_sleep: bool


class SpawnOptions(SharedOptions, total=False):
    """Each is also an attribute of `Entity`, which describes it."""

    rotation: values.Rotation
    yaw: float
    scale: float | Iterable[float]
    parent: Entity | None
    color: values.ColorLike
    velocity: Iterable[float]
    angular_velocity: Iterable[float]


_KEYWORDS = frozenset(SpawnOptions.__annotations__)


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse unknown keywords, and drop those that are `None`, which for all but `collider` is the default."""
    if not options.keys() <= _KEYWORDS:
        name = min(options.keys() - _KEYWORDS)
        remedy = suggest(name, [*_KEYWORDS, "model", "position"])
        raise TypeError(f"an entity takes no keyword {name!r}; {remedy} Data of your own can be assigned afterwards")
    given = {name: value for name, value in options.items() if value is not None or name == "collider"}
    if "rotation" in given and "yaw" in given:
        raise TypeError("give rotation or yaw, not both; rotation takes (pitch, yaw, roll)")
    if given.get("body") == "static" and given.keys() & {"velocity", "angular_velocity"}:
        raise EngineError('a static body has no velocity; use body="kinematic" or "dynamic"')
    if "name" in given:
        text("name", given["name"])
    return given


def changed_look(look: Look, library: Library, changes: Mapping[str, Any]) -> Look:
    """Apply the appearance keywords of `spawn` to a look. Other keywords are ignored."""
    fields: dict[str, Any] = {}
    if "model" in changes:
        fields["model"] = None if changes["model"] is None else library.model(changes["model"])
    if "texture" in changes:
        fields["texture"] = None if changes["texture"] is None else library.image(changes["texture"])
    if "texture_repeat" in changes:
        across, down = np.broadcast_to(values.batch("texture_repeat", changes["texture_repeat"], (2,), ()), 2).tolist()
        fields["texture_repeat"] = across, down
    if "material" in changes:
        material_or_default(changes["material"])
        fields["material"] = changes["material"]
    if "shadow" in changes:
        fields["shadow"] = "only" if check_shadow(changes["shadow"]) == "only" else bool(changes["shadow"])
    if "body" in changes:
        fields["is_static"] = changes["body"] == "static"
    return look._replace(**fields)


def changed_body(body: Body, changes: Mapping[str, Any]) -> Body:
    """Apply the physics keywords of `spawn` to a body. The collider is not refitted."""
    given = ((name, value) for name, value in changes.items() if name in _BODY_CHECKS)
    fields = {BODY_KEYWORDS[name]: _BODY_CHECKS[name](name, value) for name, value in given}
    return replace(body, **fields) if fields else body


def with_solid(body: Body, look: Look, library: Library) -> Body:
    """Fit the collider to the model."""
    solid = body.collider
    if isinstance(solid, str):
        is_wanted = solid != "auto" or body.kind is not None
        solid = library.solid(look, solid, is_hollow=body.kind in ("static", "kinematic")) if is_wanted else None
    return body if solid is body.solid else replace(body, solid=solid)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {reprlib.repr(value)}")
    return value


def choice(name: str, value: Any, choices: tuple[str, ...]) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise EngineError(f"there is no {name} {value!r}; {suggest(str(value), choices)}")
    return value


def _locked(name: str, axes: Any) -> tuple[str, ...]:
    if isinstance(axes, str):
        axes = axes.replace(",", " ").split()
    if not np.iterable(axes):
        raise TypeError(f'{name} must list axes, as in ("z", "pitch", "roll"), not {reprlib.repr(axes)}')
    chosen = {choice("axis", axis, _AXES) for axis in axes}
    return tuple(axis for axis in _AXES if axis in chosen)


def _mass(name: str, value: Any) -> float:
    if isinstance(value, int | float) and value == 0:
        raise ValueError('mass must be more than 0; for a thing that nothing can push, use body="static"')
    return values.number(name, value, 1e-6)


_BODY_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "body": lambda name, kind: None if kind is None else choice(name, kind, get_args(BodyKind)),
    "collider": lambda name, kind: (
        kind if kind is None or isinstance(kind, Solid) else choice(name, kind, get_args(ColliderKind))
    ),
    "mass": _mass,
    "friction": partial(values.number, low=0),
    "bounce": partial(values.number, low=0, high=1),
    "damping": partial(values.number, low=0),
    "angular_damping": partial(values.number, low=0),
    "gravity_scale": values.number,
    "locked": _locked,
    "layer": text,
    "can_sleep": lambda _, value: bool(value),
}
BODY_KEYWORDS = {name: "kind" if name == "body" else name for name in _BODY_CHECKS}
"""Each with its field of `Body`."""
