"""`emberframe check`"""

import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from engine.base.errors import ContentError, EngineError


@click.command("check", epilog="Example: emberframe check assets/data/mobs.csv --json")
@click.argument("path", type=click.Path(path_type=Path, readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print what was read, as one JSON object.")
@click.option(
    "--game", metavar="GAME", help="Use this game's schemas and assets: a folder or a name. Ashvale by default."
)
def command(path: Path, as_json: bool, game: str | None) -> int:
    """Validate an asset, or all the assets in a folder.

    Reads tables, maps, string tables, options, models, images, sounds, fonts and shaders as a game would, and reports
    every error. Warnings leave the status 0.
    """
    try:
        check = _check_folder if os.path.isdir(path) else _check_file  # noqa: PTH112 - takes an overlong name too
        report, status = check(path, game, as_json)
    except EngineError as error:
        click.echo(error, err=True)
        report, status = _failure(error), 1
    if as_json:
        click.echo(json.dumps(report))
    return status


def _check_file(path: Path, game: str | None, quiet: bool) -> tuple[dict[str, Any], int]:
    from engine.cli.checker import Checker

    with redirect_stdout(sys.stderr):  # a game's own code may print
        result = Checker(game).check(path)
    if not quiet:
        click.echo(f"{path}: ok, {result.summary}")
    return result.details, 0


def _check_folder(folder: Path, game: str | None, quiet: bool) -> tuple[dict[str, Any], int]:
    from engine.cli.checker import Checker, counted, files_in

    files: dict[str, dict[str, Any]] = {}
    skipped, failed = [], 0
    with redirect_stdout(sys.stderr):
        checker = Checker(game, folder)
    for path in files_in(folder):
        name = path.relative_to(folder).as_posix()
        try:
            with redirect_stdout(sys.stderr):
                result = checker.check(path) if checker.supports(path) else None
        except EngineError as error:
            click.echo(error, err=True)
            files[name] = _failure(error)
            failed += 1
            continue
        if result is None:
            skipped.append(name)
            continue
        files[name] = result.details
        if not quiet:
            click.echo(f"{path}: ok, {result.summary}")
    if not files:
        raise ContentError(folder, "holds no assets that can be checked; name a game's asset folder")
    if not quiet:
        others = f"; skipped {', '.join(skipped[:5])}{', ...' * (len(skipped) > 5)}" if skipped else ""
        click.echo(f"{counted(len(files), 'file')} checked, {failed or 'none'} failed{others}")
    return {"files": files, "failed": failed, "skipped": skipped}, int(failed > 0)


def _failure(error: EngineError) -> dict[str, Any]:
    if isinstance(error, ContentError):
        return {"errors": [f"{error.path}: {problem}" for problem in error.problems]}
    return {"errors": [str(error)]}
