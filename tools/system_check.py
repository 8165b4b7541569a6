"""A Hatch metadata hook that stops an install at once where it cannot succeed, before pip starts to build LLVM."""

import platform
import sys
import sysconfig
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


def refusal(system: str, machine: str) -> str | None:
    """`system` is `sysconfig.get_platform()`. Rapier, the physics library, has no source distribution to build."""
    if system.startswith("macosx") and machine == "x86_64":
        name, remedy = "an Intel Mac", "On a Mac with Apple silicon, install an arm64 build of Python."
    elif system in ("win-arm64", "win32"):
        name, remedy = "a 32-bit or Arm Python for Windows", "Install the x64 build, which Windows on Arm runs too."
    else:
        return None
    return f"Emberframe cannot be installed on {name}: its physics library, rapier3d, has no build for it. {remedy}"


class SystemCheck(MetadataHookInterface):  # type: ignore[misc]
    def update(self, metadata: dict[str, Any]) -> None:
        if message := refusal(sysconfig.get_platform(), platform.machine()):
            sys.exit(message)
