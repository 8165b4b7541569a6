"""`emberframe play`"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from engine.cli.flags import FILE, FOLDER, check_scene
from engine.cli.session import Session, session_options

_PREVIEW_FRAMES = 120


@click.command("play", epilog="Example: emberframe play --headless --scene field --frames 120 --screenshot field.png")
@click.argument("name", metavar="[GAME]", required=False)
@click.option("--scene", metavar="NAME", help="Start in this scene, loaded and with no fade.")
@click.option("--seed", type=int, metavar="N", help="It and the input decide the run. New each time; headless, 0.")
@click.option("--dev", is_flag=True, help="Reload Python and assets when they are saved, and add the debugging keys.")
@click.option("--autopilot", is_flag=True, help="Let the game play itself to the end.")
@click.option("--record", type=FILE, metavar="FILE", help="Keep the input and a state hash for each step.")
@click.option("--replay", type=FILE, metavar="FILE", help="Play a recording, and name the first step that differs.")
@click.option("--assets", type=FOLDER, metavar="DIR", help="Use this folder in place of the game's own assets.")
@click.option("--user-dir", type=FOLDER, metavar="DIR", help="Keep saves and options here.")
@session_options
def command(session: Session, name: str | None, scene: str | None, **settings: Any) -> None:
    """Run GAME: a folder with a game.py, or an installed game. Ashvale by default."""
    from engine.platform.window import has_display
    from engine.runtime.game import load_game

    game, settings["placeholders"], settings["warm_up"] = load_game(name), True, True
    check_scene(game, scene)
    if session.headless or has_display():
        session.run(scene, game=game, **settings)
        return

    if not (settings["replay"] or settings["autopilot"]):
        scene = scene or game.preview
        session = replace(session, frames=_PREVIEW_FRAMES if session.frames is None else session.frames)
    stem = re.sub(r"[^\w -]", "_", scene or game.name.lower())
    screenshot = session.screenshot or Path("screenshots", f"{stem}.png")
    click.echo(f"There is no display, so {scene or game.name} runs headless and its last frame is saved.")
    replace(session, headless=True, screenshot=screenshot).run(scene, game=game, **settings)
    click.echo(f"Screenshot: {screenshot.resolve()}")
