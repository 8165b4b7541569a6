import shlex
from pathlib import Path

import click
import pytest

import engine
from engine.cli import emberframe, main

MANUAL = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")


def commands(command=emberframe, *words):
    yield pytest.param(command, words, id=" ".join(words) or "emberframe")
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), *words, name)


@pytest.mark.parametrize(("command", "words"), list(commands()))
def test_help_has_an_example_that_parses(command, words, capsys):
    assert main([*words, "--help"]) == 0
    assert "Example: emberframe" in capsys.readouterr().out
    example = shlex.split(command.epilog.rpartition("Example: emberframe")[2])
    assert example[: len(words)] == list(words)
    command.make_parser(click.Context(command)).parse_args(example[len(words) :])


@pytest.mark.parametrize(("command", "words"), list(commands()))
def test_every_flag_is_explained_and_every_command_is_in_the_manual(command, words):
    assert [flag.name for flag in command.params if isinstance(flag, click.Option) and not flag.help] == []
    assert " ".join(["`emberframe", *words]) in MANUAL


def test_version(capsys):
    assert main(["--version"]) == 0
    assert engine.__version__ in capsys.readouterr().out
