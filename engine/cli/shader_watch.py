"""`emberframe shader watch`"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from engine.base.files import read_bytes
from engine.base.limits import SHADER_SOURCE_BYTES
from engine.cli.flags import includes_option, language_option, macros_option, pixel_entry_option
from engine.cli.session import Session, session_options
from engine.cli.shader_debug import constants_option, textures_option
from engine.runtime.screenshots import write_png

if TYPE_CHECKING:
    from engine.content.image import Image
    from engine.runtime.owner import cResourceMgr


@click.command("watch", epilog="Example: emberframe shader watch plasma.hlsl")
@click.argument("file", type=click.Path(path_type=Path))
@constants_option
@textures_option
@language_option
@pixel_entry_option
@macros_option
@includes_option
@session_options
def command(
    session: Session,
    file: Path,
    constants: dict[str, Any],
    images: dict[str, Image],
    language: str | None,
    entry: str,
    macros: dict[str, str],
    includes: tuple[str, ...],
) -> None:
    """Preview a pixel shader as you edit it. It gets `time`, `resolution` and `mouse` if it declares them.

    FILE is HLSL, GLSL, .spv or .spvasm. A Shadertoy shader gets Shadertoy's inputs.

    With --screenshot, the picture is written at the start and again after each good edit.
    """
    from engine.runtime.pacing import Pacer
    from engine.runtime.preview import PixelShaderKey, Preview

    read_bytes(file, SHADER_SOURCE_BYTES)  # a misspelt name should not be waited for
    key = PixelShaderKey(file, entry, tuple(macros.items()), tuple(map(Path, includes)), language)
    preview = Preview(key, constants, images)
    if session.screenshot:
        preview.version_drawn.subscribe(partial(write_png, session.screenshot))

    def prepare(owner: cResourceMgr) -> None:
        if session.headless and session.frames is None:  # it only waits for edits, so it need not take a whole core
            owner.loop.before_frame.subscribe(partial(Pacer().limit, 60))

    # A run with an end keeps its last frame. One that is stopped keeps the picture of the last good edit.
    until_stopped = session.frames is None
    run = replace(session, screenshot=None) if until_stopped else session
    run = replace(run, quality=run.quality or "high")  # `auto` would lower the resolution of a slow shader
    run.run(preview, prepare, dev=True)
    if not preview.has_drawn:
        raise click.exceptions.Exit(1)
