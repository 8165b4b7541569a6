"""Rebuilds the generated files: `python -m tools.art [WORD...]`."""

from pathlib import Path

import click

from engine.base.files import write_atomically
from tools.art.catalogue import ASSETS, ENGINE, ENGINE_FILES, FILES
from tools.art.compare import holds


@click.command()
@click.argument("words", nargs=-1)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="In place of assets/ and engine/.")
def main(words: tuple[str, ...], out: Path | None) -> None:
    """Rebuild the generated assets whose paths contain one of the WORDS, or all of them.

    A file whose content has not changed is left alone.
    """
    files = FILES | ENGINE_FILES
    for word in words:
        if not any(word in name for name in files):
            raise click.UsageError(f"no asset has {word!r} in its path; they are {', '.join(files)}")
    for name, generate in files.items():
        if words and not any(word in name for word in words):
            continue
        home = ASSETS if name in FILES else ENGINE
        path, data = (out or home) / name, generate()
        unchanged = holds(path, data)
        if not unchanged:
            write_atomically(path, data)
        click.echo(f"{'unchanged' if unchanged else 'written':10}{len(data) / 1000:7.1f} kB  {name}")


if __name__ == "__main__":
    main()
