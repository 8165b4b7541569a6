"""`emberframe doctor`"""

import json
import platform
import subprocess
import sys

import click

from engine.base.version import __version__
from engine.cli import probes
from engine.cli.probes import PROBES, Finding

_TIMEOUT = 60  # seconds for one probe
_LIBRARIES = ("pygame", "pygame-ce", "moderngl", "numpy", "llvmlite", "pyinstaller")


@click.command("doctor", epilog="Example: emberframe doctor")
def command() -> int:
    """Say what this machine has, and how to mend what is missing.

    It also says which driver `auto` takes. The status is 1 only if no driver can draw.
    """
    click.echo(f"Emberframe {__version__}, Python {platform.python_version()}, {platform.platform()}\n")
    _show("Libraries", _libraries())
    findings = {}
    for name in PROBES:
        findings[name] = _probe(name)
        _show(name, findings[name])
    return 0 if findings["Auto takes"].ok else 1


def _show(name: str, finding: Finding) -> None:
    mark = click.style("ok     ", "green") if finding.ok else click.style("missing", "yellow")
    click.echo(f"{name:12} {mark}  {finding.text}")
    if finding.remedy:
        click.echo(f"{'':20}  -> {finding.remedy}")


def _libraries() -> Finding:
    from importlib import metadata  # here, to keep `--help` quick

    versions = {name: found.version for name in _LIBRARIES for found in metadata.distributions(name=name)}
    text = ", ".join(f"{name} {version}" for name, version in versions.items())
    if "pygame" in versions and "pygame-ce" in versions:
        return Finding(False, text, "pygame and pygame-ce overwrite each other; uninstall both, and install one")
    return Finding(True, text)


def _probe(name: str) -> Finding:
    command = [sys.executable, "-P", "-m", probes.__name__, name]
    try:
        child = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=_TIMEOUT)
    except subprocess.TimeoutExpired:
        return Finding(False, f"there was no answer in {_TIMEOUT} s", "update or restart the system's driver")
    if child.returncode:
        last_line = child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}"
        return Finding(False, f"the check crashed: {last_line}", "reinstall the library or driver that it names")
    return Finding(*json.loads(child.stdout.splitlines()[-1]))
