"""`python -m tools.api`"""

import click

from engine.base.files import write_atomically
from tools.api.pages import pages, signatures


@click.command()
@click.option("--accept", is_flag=True, help="Write the pages even though signatures have changed or gone.")
def main(accept: bool) -> None:
    """Write docs/api/. A program that ran on one release must run on all later ones, so only additions pass unasked."""
    new = pages()
    old = {path: path.read_text(encoding="utf-8") if path.exists() else "" for path in new}
    lost = sorted(line for path in new for line in signatures(old[path]) - signatures(new[path]))
    if lost and not accept:
        advice = "If every call that worked still works, as with a new optional parameter, pass --accept."
        raise click.ClickException("\n".join(["these signatures have changed or gone:", *lost, advice]))
    for path, text in new.items():
        write_atomically(path, text.encode())


if __name__ == "__main__":
    main()
