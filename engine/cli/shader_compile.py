"""`emberframe shader compile`."""

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import msgspec

from engine import shader
from engine.base.files import read_bytes, write_output
from engine.base.limits import SPIRV_BYTES
from engine.base.text import decode_lossy
from engine.cli.flags import includes_option, language_option, macros_option
from engine.render import STOCK_SHADERS
from engine.shader.errors import Position
from engine.shader.languages import language_of, stages_of
from engine.shader.sources import SourceFiles

_HIGHEST_GLSL = 460


def _as_ir(bytecode: bytes) -> str:
    from engine.shader import spirv
    from engine.shader.ir.printer import print_module

    return print_module(spirv.read(bytecode))


_TEXTS: dict[str, Callable[[bytes], str]] = {
    "spvasm": shader.disassemble,
    "glsl": lambda bytecode: shader.to_glsl(bytecode, _HIGHEST_GLSL),
    "ir": _as_ir,
    "reflect": lambda bytecode: _json(shader.reflect(bytecode)),
}


@click.command("compile", epilog="Example: emberframe shader compile sky.hlsl -T ps_5_0 --emit glsl")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("-T", "profile", metavar="PROFILE", help="The stage: vs_5_0, ps_5_0 (the default), cs_5_0 or fx_5_0.")
@click.option("-E", "entry", metavar="NAME", help="The function to start at.  [default: main]")
@language_option
@macros_option
@includes_option
@click.option("-O", "level", type=click.IntRange(0, 3), default=3, metavar="LEVEL", help="-O0 turns the passes off.")
@click.option("--emit", type=click.Choice(["spv", *_TEXTS]), default="spv", show_default=True, help="What to write.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Where to write it; '-' for standard output.")
def command(
    file: Path,
    profile: str | None,
    entry: str | None,
    language: str | None,
    macros: dict[str, str],
    includes: tuple[str, ...],
    level: int,
    emit: str,
    output: Path | None,
) -> None:
    """Compile an HLSL, GLSL, effect or SPIR-V file. With no -T, a GLSL file's suffix or content gives its stage.

    Without -o, text goes to standard output, and bytecode to FILE's name with .spv, in the current folder.

    An .fx file with no -T or -E is compiled as an effect. Each of its shaders then gets a file of its own, named
    OUTPUT.technique.pass.stage.spv.
    """
    if profile and not re.fullmatch(r"([vpcghdma]s|fx)(_\w+)?", profile, re.IGNORECASE):
        raise click.BadParameter(f"{profile!r} is no profile; use vs_5_0, ps_5_0, cs_5_0 or fx_5_0", param_hint="-T")
    folders = [*map(Path, includes), STOCK_SHADERS]
    is_effect = profile.lower().startswith("fx") if profile else not entry and file.suffix.lower() == ".fx"
    if file.suffix.lower() in (".spv", ".spvasm"):
        shaders = {"": _read_spirv(file, optimize=level > 0)}
    elif is_effect:
        shaders = dict(_labelled(shader.compile_effect(file, macros, folders, optimize=level > 0)))
        if not shaders:
            message = "no technique has a shader; name a function with -T and -E"
            raise shader.ShaderError(message, Position(str(file), 1, 1))
    else:
        text = SourceFiles().read(file)
        is_glsl = (language or language_of(file.name, text)) == "glsl"
        stage = profile or (stages_of(file.name, text)[-1] if is_glsl else "ps")
        shaders = {
            "": shader.compile_file(
                file, entry or "main", stage, macros, folders, optimize=level > 0, language=language
            )
        }

    if emit == "spv":
        _write_bytecode(shaders, output or Path(file.stem + ".spv"), file)
    else:
        _write(_as_text(shaders, emit).encode(), output or Path("-"), file)


def _read_spirv(file: Path, optimize: bool) -> bytes:
    data = read_bytes(file, SPIRV_BYTES)
    try:
        bytecode = shader.assemble(decode_lossy(data), str(file)) if file.suffix.lower() == ".spvasm" else data
        return shader.optimize(bytecode) if optimize else bytecode
    except shader.ShaderError as error:
        raise error if error.position else shader.ShaderError(error.message, Position(str(file))) from None


def _labelled(effect: shader.CompiledEffect) -> Iterator[tuple[str, bytes]]:
    for number, technique in enumerate(effect.techniques):
        for index, each in enumerate(technique.passes):
            for stage, bytecode in each.shaders.items():
                yield f"{technique.name.replace('|', '.') or number}.{each.name or index}.{stage}", bytecode


def _as_text(shaders: dict[str, bytes], emit: str) -> str:
    if "" in shaders:
        return _TEXTS[emit](shaders[""]).rstrip() + "\n"
    if emit == "reflect":
        return _json({label: shader.reflect(bytecode) for label, bytecode in shaders.items()}) + "\n"
    comment = "//" if emit == "glsl" else ";"
    return "\n".join(f"{comment} {label}\n{_TEXTS[emit](bytecode).rstrip()}\n" for label, bytecode in shaders.items())


def _json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode()


def _write_bytecode(shaders: dict[str, bytes], output: Path, source: Path) -> None:
    if "" in shaders:
        _write(shaders[""], output, source)
        return
    if str(output) == "-" or not output.name:
        raise click.UsageError("an effect has several shaders; give -o a file's name, or pick one with -T and -E")
    for label, bytecode in shaders.items():
        _write(bytecode, path := output.with_name(f"{output.stem}.{label}.spv"), source)
        click.echo(path)


def _write(data: bytes, output: Path, source: Path) -> None:
    if str(output) == "-":
        sys.stdout.buffer.write(data)
        return
    if output.resolve() == source.resolve():
        raise click.UsageError(f"that would overwrite {source}; choose another file with -o")
    write_output(output, data)
