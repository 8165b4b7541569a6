"""An engine that starts as on a new player's machine, whoever runs the tool."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Unpack

from engine import cResourceMgr
from engine.runtime.settings import SettingsArguments


@contextmanager
def fresh_engine(**settings: Unpack[SettingsArguments]) -> Iterator[cResourceMgr]:
    """It has no saves or options, and leaves none. It is headless unless the settings say otherwise."""
    with tempfile.TemporaryDirectory() as folder:
        defaults: SettingsArguments = {"headless": True, "user_dir": folder}
        with cResourceMgr.instance(**(defaults | settings)) as owner:
            yield owner
