"""Spells each command with its flags."""

import inspect
from collections.abc import Iterator

import click

from tools.api.stubs import comment


def commands(group: click.Group, name: str) -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for word in group.list_commands(context):
        command = group.get_command(context, word)
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} {word}")
        elif command is not None:
            yield f"{name} {word}", command


def usage(name: str, command: click.Command) -> Iterator[str]:
    """The first line has all that must be given, so a flag that becomes required changes it."""
    context = click.Context(command)
    arguments = [each.make_metavar(context) for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.params if isinstance(each, click.Option)]
    yield " ".join([name, *arguments, *(_flag(each, context) for each in options if each.required)])
    yield from comment(inspect.cleandoc(command.help or ""), "    ")
    for option in options:
        yield f"    {_flag(option, context)}"
        yield from comment(option.help or "", "        ")


def _flag(option: click.Option, context: click.Context) -> str:
    words = [", ".join(option.opts)]
    if not option.is_flag:
        words.append(option.make_metavar(context))
        if option.multiple:
            words.append("...")
        if isinstance(option.default, str | int):
            words.append(f"(default {option.default})")
    return " ".join(words)
