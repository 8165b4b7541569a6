"""The format of a snapshot. It holds our own data only, so that it opens with any later Rapier.

Records refer to entities by their index in `entities`. A field that has its default is left out. A field may be added;
any other change takes a new `VERSION` and a migration.
"""

from __future__ import annotations

from typing import Annotated, Any, Literal

import msgspec

from engine.world.constraints import Frame, JointKind, Motor, Spring
from engine.world.solids import Triple

VERSION = 1
ENGINE_ATTRIBUTES = frozenset(("_core", "_hierarchy", "_row", "_at", "_angles", "_light"))
TUPLE_FIELDS = ("position", "rotation", "scale", "texture_repeat", "color", "velocity", "angular_velocity")


class _Record(msgspec.Struct, omit_defaults=True):
    pass


class AssetRecord(_Record):
    name: str
    is_path: bool = False
    is_made_in_code: bool = False
    embedded: int | None = None
    """Its index in the snapshot's `embedded`."""


class ClipRecord(_Record):
    name: str
    time: float
    loop: bool = True
    speed: float = 1.0


class EntityRecord(_Record):
    key: int = 0
    """Its number in the order of spawning."""
    node: tuple[int, int] | None = None
    """For a model's node: the entity that has the model, and the node's number."""
    type: str = ""
    name: str = ""
    parent: int | None = None
    managed_parent: int | None = None
    """The key of a parent that is not in the snapshot, such as a character."""
    managed_joint: str | None = None
    """The name of that parent's node, if that is what it hangs from."""
    position: Triple = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    scale: Triple = (1.0, 1.0, 1.0)
    model: AssetRecord | None = None
    mesh: int | None = None
    """For a node, or what once was one: the one mesh of the model that it shows."""
    texture: AssetRecord | None = None
    texture_repeat: tuple[float, float] = (1.0, 1.0)
    material: int | None = None
    shadow: bool | Literal["only"] = True
    visible: bool = True
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    body: dict[str, Any] = msgspec.field(default_factory=dict)
    """Keywords of `spawn`."""
    velocity: Triple = (0.0, 0.0, 0.0)
    angular_velocity: Triple = (0.0, 0.0, 0.0)
    sleeping: bool = False
    node_count: int | None = None
    """How many nodes its model had, if they had been made."""
    clip: ClipRecord | None = None
    light: dict[str, Any] | None = None
    data: dict[str, Any] = msgspec.field(default_factory=dict)
    """The game's own attributes, as `tagged` encodes them."""
    unsaved: list[str] = msgspec.field(default_factory=list)
    """The names of those that could not be encoded, which a restore leaves as they are."""


class JointRecord(_Record):
    kind: JointKind
    entity: int
    base: int | None
    frame: Frame
    base_frame: Frame
    collide: bool = False
    limits: tuple[float, float] | None = None
    motor: Motor | None = None
    spring: Spring | None = None


class WheelRecord(_Record):
    entity: int
    rest: Frame
    radius: float
    steered: bool
    driven: bool
    spin: float


class VehicleRecord(_Record):
    chassis: int
    wheels: list[WheelRecord]
    travel: float
    stiffness: float
    damping: float
    grip: float
    engine_force: float
    brake_force: float
    steering: float
    stability: Annotated[float, msgspec.Meta(ge=0, le=1)] = 1.0


class Snapshot(_Record):
    version: int
    gravity: Triple
    entities: list[EntityRecord]
    ignored_layers: list[tuple[str, str]] = msgspec.field(default_factory=list)
    materials: list[dict[str, Any]] = msgspec.field(default_factory=list)
    embedded: list[dict[str, Any]] = msgspec.field(default_factory=list)
    """NumPy arrays, which a save slot compresses."""
    joints: list[JointRecord] = msgspec.field(default_factory=list)
    vehicles: list[VehicleRecord] = msgspec.field(default_factory=list)
