"""`emberframe shader history`"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from engine.cli.flags import FILE, FOLDER, check_scene, parse_size
from engine.cli.shader_debug import every_pass_option, pixel_option


@click.command("history", epilog="Example: emberframe shader history --scene village --frame 30 --pixel 640,400")
@click.argument("name", metavar="[GAME]", required=False)
@pixel_option
@click.option("--scene", metavar="NAME", help="Start in this scene.")
@click.option(
    "--frame", type=click.IntRange(min=0), default=1, metavar="N", help="As `play --headless --frames N` ends."
)
@click.option("--trace", "traced", type=int, metavar="NUMBER", help="Follow the shader of this entry; -1 is the last.")
@click.option("--seed", type=int, default=0, metavar="N", help="With the input, this decides the whole run.")
@click.option("--size", callback=parse_size, metavar="WxH", help="The size of the picture in pixels.")
@click.option("--quality", type=click.Choice(["low", "medium", "high"]), help="The preset.  [default: low]")
@click.option("--autopilot", is_flag=True, help="Let the game play itself up to the frame.")
@click.option("--replay", type=FILE, metavar="FILE", help="Play a recording up to the frame.")
@click.option("--assets", type=FOLDER, metavar="DIR", help="Use these assets.")
@every_pass_option
def command(
    name: str | None,
    pixel: tuple[int, int],
    scene: str | None,
    frame: int,
    traced: int | None,
    every_pass: bool,
    **settings: Any,
) -> None:
    """List the draws of a frame that touch one pixel.

    Each comes with its tests, and the colour before and after.
    """
    from engine.runtime.debugger import pixel_history
    from engine.runtime.game import load_game
    from engine.runtime.owner import cResourceMgr

    game = load_game(name)
    check_scene(game, scene)
    settings |= {"game": game, "headless": True, "driver": "soft", "placeholders": True}
    # Looking into a frame must not touch the player's saves.
    with TemporaryDirectory() as folder, cResourceMgr.instance(user_dir=Path(folder), **settings) as owner:
        owner.start(scene)
        owner.step(frame)
        history = pixel_history(owner, pixel)
        click.echo(history)
        if traced is None:
            return
        if not -len(history) <= traced < len(history):
            known = f"use 0 to {len(history) - 1}" if history else "choose a pixel that is drawn"
            raise click.BadParameter(f"the history has no entry {traced}; {known}", param_hint="--trace")
        click.echo(f"\nTrace of [{traced % len(history)}]\n")
        click.echo(history[traced].trace().text(every_pass=every_pass))
