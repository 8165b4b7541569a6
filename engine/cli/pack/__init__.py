"""`emberframe pack`"""

import re
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

import click

from engine.base.errors import ContentError, EngineError


@click.command("pack", epilog="Example: emberframe pack my_game")
@click.argument("name", metavar="[GAME]", default=".")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="dist",
    metavar="DIR",
    help="Where the folder and the archive go. The default is dist.",
)
def command(name: str, output: Path) -> None:
    """Freeze GAME for players who have no Python.

    GAME is a folder with a game.py, or an installed game; by default, this folder. The result runs on the kind of
    system that packed it.
    """
    from engine.cli.pack import licenses, steps
    from engine.cli.pack.archive import write_archive
    from engine.cli.pack.freezing import freeze, module_of
    from engine.cli.pack.layout import Layout
    from engine.cli.pack.stripping import strip_libraries
    from engine.runtime.game import load_game

    if find_spec("PyInstaller") is None:
        raise EngineError("packing needs PyInstaller, which is not installed; run: pip install pyinstaller")
    game = load_game(name)
    title = re.sub(r"\W+", "_", game.name).strip("_") or "Game"
    result = Layout(output, title)
    folder = result.root.absolute()
    if folder.exists() and not result.holds_a_game:
        raise ContentError(folder, "is in the way, and is not a packed game; move it, or choose another --output")
    if inside := next((root for root in game.assets if folder.is_relative_to(Path(root).absolute())), None):
        raise ContentError(output, f"lies in the asset folder {inside}, which is packed whole; choose another --output")

    steps.check_assets(name, game)
    shaders = steps.compile_shaders(game)
    try:
        output.mkdir(parents=True, exist_ok=True)
        # An earlier pack stays whole until the new one has run.
        with tempfile.TemporaryDirectory(prefix=".packing-", dir=output) as scratch:
            draft = Layout(Path(scratch).absolute(), title)
            manifest = freeze(game, shaders, draft)
            steps.ship_cache(draft)
            strip_libraries(draft.contents)
            licenses.write(draft, manifest, game, module_of(game).folder)
            steps.sign(draft)
            steps.launch(draft)
            archive = write_archive(draft.root)
            if folder.exists():
                shutil.rmtree(folder)
            draft.root.rename(folder)
            archive = archive.replace(output / archive.name)
    except OSError as error:
        raise ContentError(error.filename or output, f"cannot be written: {error.strerror}") from None
    size = sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())
    click.echo(f"\nRun   {result.root if result.is_bundle else result.program} ({size / 1e6:.0f} MB in all)")
    click.echo(f"Send  {archive} ({archive.stat().st_size / 1e6:.0f} MB)")
