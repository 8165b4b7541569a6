"""The `emberframe` command. Each subcommand is a module that is imported only when it is asked for."""

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from time import perf_counter
from traceback import walk_tb
from typing import Any

import click

from engine.base.errors import EngineError, log, suggest
from engine.base.version import __version__
from engine.runtime.signals import exit_on_sigterm

LAUNCHED_AT = perf_counter()


class _LazyGroup(click.Group):
    def __init__(self, *arguments: Any, modules: Mapping[str, str], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self._modules, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._modules:
            command: click.Command = import_module(f"{__name__}.{self._modules[cmd_name]}").command
            return command
        if cmd_name not in self.commands and not ctx.resilient_parsing:
            ctx.fail(f"there is no command {cmd_name!r}; {suggest(cmd_name, self.list_commands(ctx))}")
        return self.commands.get(cmd_name)


@click.group(
    cls=_LazyGroup,
    modules={name: name for name in ("new", "play", "view", "check", "pack", "doctor")},
    epilog="Example: emberframe new my_game",
)
@click.version_option(__version__, prog_name="emberframe")
def emberframe() -> None:
    """A Direct3D-style 3D game engine for Python."""


@emberframe.group(
    cls=_LazyGroup,
    modules={
        "compile": "shader_compile",
        "watch": "shader_watch",
        "debug": "shader_debug",
        "history": "shader_history",
        "lsp": "shader_lsp",
    },
    epilog="Example: emberframe shader watch plasma.hlsl",
)
def shader() -> None:
    """Compile, preview and debug HLSL and GLSL."""


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Errors carry their own place and label, as in `file:line:column: error: ...`.
        label = "warning: " if record.levelno == logging.WARNING and ": warning: " not in record.getMessage() else ""
        with suppress(OSError):  # the warning may be that the disk which holds this output is full
            click.echo(label + record.getMessage(), err=True)


def _place_in_game(error: EngineError) -> str:
    """With no traceback, a mistake in a call needs the game's line. An error about a file has its own place."""
    frames = list(walk_tb(error.__traceback__))
    packages = [frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in frames]
    if type(error) is EngineError and packages[-1] == "engine":
        for (frame, line), package in zip(reversed(frames), reversed(packages), strict=True):
            if package not in {"engine", "click", *sys.stdlib_module_names}:
                return f"{frame.f_code.co_filename}:{line}: "
    return ""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its status. A user's mistake gets one message, and a bug keeps its traceback."""
    return run_command(arguments, on_error=lambda error: None)


def run_command(arguments: Sequence[str] | None, on_error: Callable[[EngineError], object]) -> int:
    """As `main`, and `on_error` gets a user's mistake after its message has been printed."""
    handler, level, sigterm = _Terminal(), log.level, exit_on_sigterm()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a name that the terminal cannot show must not hide the message
            stream.reconfigure(errors="backslashreplace")
    try:
        status = emberframe.main(arguments, "emberframe", standalone_mode=False)
        return status if isinstance(status, int) else 0
    except click.ClickException as error:
        error.show()
        on_error(EngineError(error.format_message()))
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return 130
    except EngineError as error:
        click.echo(f"{_place_in_game(error)}{error}", err=True)
        on_error(error)
        return 1
    finally:
        sigterm.release()
        log.removeHandler(handler)
        log.setLevel(level)
