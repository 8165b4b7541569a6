"""What a packed game knows of itself."""

import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2]
"""The folder that contains the engine package, and in a packed game everything else."""
BUILD_FILE = "emberframe-build.txt"
"""A line that is new with each pack, and then the game's name."""
GAME_FILE = "packed_game.py"
CACHE = "emberframe-cache"
"""Entries of the disk cache that were made while packing."""
FILL_CACHE_FLAG = "--fill-cache"


def is_packed() -> bool:
    return bool(getattr(sys, "frozen", False))


def build_id() -> str:
    return (FOLDER / BUILD_FILE).read_text(encoding="utf-8").partition("\n")[0]


def game_name() -> str:
    """Known even if the game cannot be imported."""
    return (FOLDER / BUILD_FILE).read_text(encoding="utf-8").partition("\n")[2]
