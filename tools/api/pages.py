"""The reference: one page a module, and one for the commands."""

import re
from collections.abc import Iterable
from pathlib import Path

import griffe

from engine.cli import emberframe
from tools.api.flags import commands, usage
from tools.api.stubs import stub
from tools.api.surface import MODULES, ROOT, exported, look_up, mentioned

_WRITTEN = "`python -m tools.api` writes this page from the source."
_HOW_TO_READ = (
    "A class with no `__init__` is made by the engine or by its class methods, unless it is there to be subclassed.\n"
    "`**fields` stands for a dataclass's other fields, which go by keyword.\n"
)


def pages() -> dict[Path, str]:
    others, folder = mentioned(), ROOT / "docs" / "api"
    modules = {folder / f"{module}.md": _module_page(module, others[module]) for module in MODULES}
    return modules | {folder / "emberframe.md": _commands_page()}


def signatures(page: str) -> set[str]:
    """The lines that programs depend on, each with its class or command."""
    found, holder = set(), ""
    for line in "".join(re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)).splitlines():
        if line.strip() and not line.lstrip().startswith("#"):
            holder = holder if line.startswith(" ") else line
            found.add(f"{holder}{line}" if line.startswith(" ") else line)
    return found


def _module_page(module: str, others: list[griffe.Object]) -> str:
    text = f"# `{module}`\n\nAll that is public in this module. {_WRITTEN}\n{_HOW_TO_READ}"
    if module == "engine.testing":
        for name in "play", "replay":
            text += _section(f"The fixture `{name}`", stub(name, _found(f"engine.testing.player.Player.{name}")))
    for name, thing in exported(module).items():
        text += _section(f"`{name}`", ["__version__: str"] if name == "__version__" else stub(name, thing))
    if others:
        lines = [line for each in others for line in ("", *stub(each.name, each))]
        text += _section("In signatures, but not imported", lines[1:])
    return text


def _commands_page() -> str:
    text = f"# `emberframe`\n\nEvery command, with its flags. [Commands](../commands.md) says more.\n{_WRITTEN}\n"
    for name, command in commands(emberframe, "emberframe"):
        text += _section(f"`{name}`", usage(name, command), "text")
    return text + _section("`engine.cli.main`", stub("main", _found("engine.cli.main")))


def _found(path: str) -> griffe.Object:
    thing = look_up(path)
    assert thing is not None, f"{path} has moved"
    return thing


def _section(title: str, lines: Iterable[str], language: str = "pyi") -> str:
    return "\n".join(["", f"## {title}", "", f"```{language}", *lines, "```", ""])
