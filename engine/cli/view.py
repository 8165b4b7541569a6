"""`emberframe view`"""

from pathlib import Path

import click

from engine.base.errors import ContentError
from engine.cli.session import Session, session_options
from engine.content.suffixes import MODELS


@click.command("view", epilog="Example: emberframe view hero.glb --headless --frames 30 --screenshot hero.png")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--clip", metavar="NAME", help="Play this clip of a model, instead of its first.")
@click.option(
    "--environment",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Light a model with this panorama or cube, instead of a studio.",
)
@click.option("--level", is_flag=True, help="Show a model as a level, with its colliders and walkable surface.")
@click.option("--dev", is_flag=True, help="Show the file again whenever it is saved.")
@session_options
def command(session: Session, file: Path, clip: str | None, environment: Path | None, level: bool, dev: bool) -> None:
    """Show FILE: a glTF, FBX or OBJ model with its clips, a glTF level, or a Tiled map."""
    from dataclasses import replace

    from engine.content.tiled import MAP_SUFFIXES
    from engine.runtime.game import Game

    if session.headless and session.frames is None:
        session = replace(session, frames=1)
    game, suffix = Game("Emberframe"), file.suffix.lower()
    if suffix in MODELS and (level or (not clip and not environment and _is_level(file))):
        from engine.cli.view_level import LevelView

        session.run(LevelView(file, interactive=not session.headless), game=game, dev=dev)
    elif suffix in MODELS:
        from engine.cli.view_model import ModelView

        session.run(ModelView(file, clip, interactive=not session.headless, sky=environment), game=game, dev=dev)
    elif suffix in (*MAP_SUFFIXES, ".json", ".xml"):
        if environment:
            raise click.UsageError("--environment is for models; a map has its own")
        from engine.cli.view_map import MapView

        session.run(MapView(file, interactive=not session.headless), game=game, dev=dev)
    else:
        suffixes = ", ".join((*MODELS, *MAP_SUFFIXES))
        raise ContentError(file, f"is neither a model nor a map; give a file whose name ends in one of {suffixes}")


def _is_level(file: Path) -> bool:
    from engine.content.model_files import load_model
    from engine.content.search_path import Source
    from engine.managers.map.scene_rules import is_level

    try:
        return is_level(file, load_model(Source(file)))
    except ContentError:
        return False  # the model's view reports it, and under --dev waits for a better file
