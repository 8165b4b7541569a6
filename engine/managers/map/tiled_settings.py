"""The custom properties to which the engine gives a meaning, with their types, ranges and defaults."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from engine.base.errors import ContentError, log
from engine.base.paths import absolute
from engine.base.references import is_within, objection
from engine.content.booleans import parse_bool
from engine.content.messages import explain_mismatch
from engine.content.search_path import Source
from engine.content.tiled import FileReference
from engine.content.tiled.properties import parse_color
from engine.managers.map.level import WALL_HEIGHT

S = TypeVar("S", bound=Struct)

Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
Length = Annotated[float, Meta(ge=0, le=1e6)]
Size = Annotated[float, Meta(ge=1e-3, le=1e6)]


class MapSettings(Struct, frozen=True):
    tile_size: Size = 1.0
    height_scale: Number = 10.0
    height_offset: Number = 0.0
    ground_repeat: Size = 4.0
    water_level: Number | None = None
    wade_depth: Length = math.inf
    max_slope: Annotated[float, Meta(ge=0, le=90)] = 50.0
    path_cell: Size | None = None


class ObjectSettings(Struct, frozen=True):
    scale: Size = 1.0
    yaw: Number = 0.0
    lift: Number = 0.0
    tint: tuple[float, float, float, float] | None = None
    sway: Length = 0.0
    radius: Length = 0.0
    height: Length = WALL_HEIGHT
    blocks_rays: bool = True
    blocks_camera: bool | None = None


def read_settings(
    properties: Mapping[str, Any], schema: type[S], source: Source, place: str, *, strict: bool = True
) -> S:
    """Unless `strict`, a property that does not fit only warns: it may be the game's own, and mean something else."""
    fitting = {}
    for name in filter(properties.__contains__, schema.__struct_fields__):
        value = properties[name]
        with suppress(ValueError):  # old versions of Tiled had only strings
            value = parse_color(value) if name == "tint" and isinstance(value, str) else value
        try:
            fitting[name] = getattr(msgspec.convert({name: value}, schema, strict=False), name)
        except msgspec.ValidationError as error:
            problem = f"{place}: the property {explain_mismatch(error)}"
            if strict:
                raise ContentError(source.path, f"{problem}; set it again") from None
            log.warning("%s: %s, so the engine ignores it", source.path, problem)
    return schema(**fitting)


def is_solid(properties: Mapping[str, Any], default: bool) -> bool:
    return bool(parse_bool(properties.get("solid", default)))


def reference(properties: Mapping[str, Any], name: str, source: Source) -> FileReference | None:
    """Return a file property. One that was typed in as a string is relative to the map."""
    value = properties.get(name)
    if isinstance(value, str) and value:
        return FileReference(source, value)
    return value if isinstance(value, FileReference) else None


@lru_cache(maxsize=64)  # following links is slow, and a map names a few models very often
def asset_name(file: FileReference) -> str | Path:
    """Return what to give the data manager for a file: its name among the assets, or a loose file's path."""
    path = absolute(file.holder.path.parent / file.path.replace("\\", "/"))
    if objection(file.path):  # such as a URL, which means something only to the game
        return file.path
    if file.holder.search is None:
        return path
    root = next((root for root in file.holder.search.roots if path.is_relative_to(root)), None)
    # The data manager refuses the name of what lies outside, where it would accept a path.
    if root is None or not is_within(path, file.holder.search.roots, file.holder.path):
        return path.as_posix()
    return path.relative_to(root).as_posix()


def with_asset_names(value: Any) -> Any:
    """Replace each file reference in a property's value with its asset name."""
    if isinstance(value, FileReference):
        return asset_name(value)
    if isinstance(value, Mapping):
        return {name: with_asset_names(member) for name, member in value.items()}
    return [with_asset_names(item) for item in value] if isinstance(value, list) else value
