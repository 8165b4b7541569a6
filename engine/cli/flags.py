"""The flags, and the kinds of value, that several commands take."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.base.errors import suggest
from engine.base.limits import IMAGE_SIDE

if TYPE_CHECKING:
    from engine.runtime.game import Game

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def parse_size(ctx: click.Context, parameter: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text.strip())
    if not match or not all(1 <= int(side) <= IMAGE_SIDE.most for side in match.groups()):
        raise click.BadParameter(f"{text!r} is not a size; use WxH, such as 1280x720, from 1 to {IMAGE_SIDE.most}")
    return int(match[1]), int(match[2])


def check_scene(game: Game, scene: str | None) -> None:
    if scene is not None and scene not in game.scenes:
        raise click.BadParameter(f"there is no scene {scene!r}; {suggest(scene, game.scenes)}", param_hint="--scene")


def _parse_macros(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    return {name: value if equals else "1" for name, equals, value in (each.partition("=") for each in given)}


macros_option = click.option(
    "-D", "macros", metavar="NAME[=VALUE]", multiple=True, callback=_parse_macros, help="Define a macro."
)
includes_option = click.option(
    "-I", "includes", metavar="DIR", multiple=True, help="Also look here for included files."
)
language_option = click.option(
    "--language",
    type=click.Choice(["hlsl", "glsl"]),
    help="[default: GLSL with a #version line or as .glsl, else HLSL]",
)
pixel_entry_option = click.option(
    "-E", "entry", metavar="NAME", default="main", show_default=True, help="The pixel shader's function."
)
