"""`python -m tools.art [WORD...]`"""

from pathlib import Path

import click

from engine.base.files import write_atomically
from tools.art.catalogue import ASSETS, FILES
from tools.art.compare import holds


@click.command()
@click.argument("words", nargs=-1)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=ASSETS, help="In place of assets/.")
def main(words: tuple[str, ...], out: Path) -> None:
    """Rebuild the generated assets whose paths contain one of the WORDS, or all of them.

    A file whose content has not changed is left alone.
    """
    for word in words:
        if not any(word in name for name in FILES):
            raise click.UsageError(f"no asset has {word!r} in its path; they are {', '.join(FILES)}")
    for name, generate in FILES.items():
        if words and not any(word in name for word in words):
            continue
        data = generate()
        unchanged = holds(out / name, data)
        if not unchanged:
            write_atomically(out / name, data)
        click.echo(f"{'unchanged' if unchanged else 'written':10}{len(data) / 1000:7.1f} kB  {name}")


if __name__ == "__main__":
    main()
