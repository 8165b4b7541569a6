"""`emberframe shader lsp`"""

from importlib.util import find_spec
from pathlib import Path

import click

from engine.base.errors import EngineError
from engine.cli.flags import includes_option, language_option


@click.command("lsp", epilog="Example: emberframe shader lsp -I assets/shaders")
@includes_option
@language_option
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing; VS Code's client passes it.")
def command(includes: tuple[str, ...], language: str | None) -> None:
    """Run the language server for HLSL and GLSL.

    An editor starts it, and speaks the Language Server Protocol on standard input and output.
    """
    if not find_spec("pygls"):
        raise EngineError('the language server needs pygls; install it with: pip install "emberframe[lsp]"')
    from engine.cli.language_server import ShaderServer
    from engine.render import STOCK_SHADERS

    ShaderServer([*map(Path, includes), STOCK_SHADERS], language).start_io()
