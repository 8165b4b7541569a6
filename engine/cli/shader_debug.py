"""`emberframe shader debug`"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from engine.base.files import read_bytes
from engine.base.limits import IMAGE_BYTES
from engine.cli.flags import includes_option, language_option, macros_option, parse_size, pixel_entry_option

if TYPE_CHECKING:
    from engine.content.image import Image

_DEFAULT_SIZE = (1280, 720)  # as in `shader watch`


def _pixel(ctx: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*,\s*(\d{1,9})\s*", text)):
        raise click.BadParameter(f"{text!r} is not a pixel; use X,Y, such as 320,180, counted from 0 at the top left")
    return int(match[1]), int(match[2])


def _pairs(parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    for each in given:
        if not all(each.partition("=")):
            raise click.BadParameter(f"{each!r} is not {parameter.metavar}")
    return {name: value for name, _, value in (each.partition("=") for each in given)}


def _constant(name: str, text: str) -> Any:
    try:
        values = json.loads(re.sub(r"(?<![\w.])\.(?=\d)", "0.", f"[{text}]"))
    except (ValueError, RecursionError):
        problem = f"{name}={text} has no value; use a number, true or false, or a list such as 1,0.5,0"
        raise click.BadParameter(problem, param_hint="--set") from None
    return values[0] if len(values) == 1 else values


def _constants(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    return {name: _constant(name, text) for name, text in _pairs(parameter, given).items()}


def _images(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, Image]:
    from engine.content.image_files import decode_image

    return {
        name: decode_image(read_bytes(Path(path), IMAGE_BYTES), path) for name, path in _pairs(parameter, given).items()
    }


constants_option = click.option(
    "--set", "constants", multiple=True, callback=_constants, metavar="NAME=VALUE", help="Set a constant."
)
textures_option = click.option(
    "--texture", "images", multiple=True, callback=_images, metavar="NAME=IMAGE", help="Bind a picture."
)
pixel_option = click.option("--pixel", required=True, callback=_pixel, metavar="X,Y", help="From 0,0 at the top left.")
every_pass_option = click.option("--every-pass", is_flag=True, help="Leave out none of a long loop's passes.")


@click.command("debug", epilog="Example: emberframe shader debug plasma.hlsl --pixel 320,180 --set time=2.5")
@click.argument("file", type=click.Path(path_type=Path))
@pixel_option
@click.option("--size", callback=parse_size, metavar="WxH", help="The size of the picture.  [default: 1280x720]")
@constants_option
@textures_option
@language_option
@pixel_entry_option
@macros_option
@includes_option
@every_pass_option
def command(
    file: Path,
    pixel: tuple[int, int],
    size: tuple[int, int] | None,
    constants: dict[str, Any],
    images: dict[str, Image],
    language: str | None,
    entry: str,
    macros: dict[str, str],
    includes: tuple[str, ...],
    every_pass: bool,
) -> None:
    """Trace one pixel of a shader, line by line.

    Prints the lines that it runs, with their values, and points at the first NaN or infinity.

    FILE is HLSL, GLSL, .spv or .spvasm. It covers the picture as in `shader watch`, and gets `resolution` as there.
    """
    from engine.runtime.debugger import trace_file
    from engine.runtime.preview import texture_sizes

    size = size or _DEFAULT_SIZE
    textures = {name: image.to_floats() for name, image in images.items()}
    sizes = texture_sizes({name: (image.width, image.height) for name, image in images.items()})
    inputs = {"resolution": (*size, 1, 1), **sizes}
    trace = trace_file(file, pixel, entry, size, [constants, textures], macros, includes, inputs, language)
    click.echo(trace.text(every_pass=every_pass))
    if trace.error:
        raise trace.error
