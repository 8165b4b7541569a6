"""`emberframe new`"""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Template

import click

from engine.base.errors import ContentError
from engine.base.files import write_output
from engine.base.version import __version__

_FOLDER = Path(__file__).with_name("templates")
_COMMON = "common"
TEMPLATES = sorted(path.parent.name for path in _FOLDER.glob("*/game.py"))
_TEMPLATED_SUFFIXES = (".py", ".toml", ".md")


@click.command("new", epilog="Example: emberframe new my_game --template platformer")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--template", type=click.Choice(TEMPLATES), default="island", show_default=True, help="The kind of game.")
def command(folder: Path, template: str) -> None:
    """Start a game of your own in DIR.

    It is small and playable, with a shader, models, sounds, tests and a CI workflow. No file is ever replaced.
    """
    words = re.findall(r"[^\W_]+", folder.resolve().name) or ["game"]
    requirement = _requirement()
    variables = {
        "title": " ".join(word[0].upper() + word[1:] for word in words),
        "name": "-".join(word for word in words if word.isascii()).lower() or "my-game",
        "requirement": requirement,
    }
    files = {folder / name: data for part in (_COMMON, template) for name, data in _files(_FOLDER / part, variables)}
    if taken := [path.relative_to(folder).as_posix() for path in files if path.exists()]:
        raise ContentError(folder, f"already holds {', '.join(taken[:3])}; choose a new or empty folder")
    for path, data in files.items():
        write_output(path, data)

    click.echo(f"Wrote {variables['title']} to {folder}. Next:\n")
    click.echo(f"    cd {_quoted(folder)}\n    pytest\n    emberframe play . --dev")
    if "@ file:" in requirement or "+file:" in requirement:
        click.echo("\npyproject.toml takes Emberframe from this machine. For CI, name a place that CI can reach.")


def _quoted(folder: Path) -> str:
    """Windows' command prompt takes single quotes as a part of the name."""
    return subprocess.list2cmdline([folder]) if sys.platform == "win32" else shlex.quote(str(folder))


def _files(template: Path, variables: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    for source in sorted(template.rglob("*")):
        name = source.relative_to(template).as_posix()
        if source.is_file() and "__pycache__" not in name:
            data = source.read_bytes()
            if source.suffix in _TEMPLATED_SUFFIXES:
                data = Template(data.decode()).substitute(variables).encode()
            # Under their real names, the template's hidden files would act on the engine's own repository.
            yield name.replace("dot-", "."), data


def _requirement() -> str:
    """Ask for the engine where this copy came from, since an index may give its name to someone else's package."""
    from importlib import metadata  # here, to keep `--help` quick

    try:
        origin = json.loads(metadata.distribution("emberframe").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        origin = {}
    if "url" not in origin:
        return f"emberframe>={__version__}"
    if history := origin.get("vcs_info"):
        return f"emberframe @ {history['vcs']}+{origin['url']}@{history['commit_id']}"
    return f"emberframe @ {origin['url']}"
