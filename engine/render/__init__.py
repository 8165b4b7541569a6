"""Turns a draw list into a picture: passes, materials, skinning, sprites, UI and particles."""

from pathlib import Path

STOCK_SHADERS = Path(__file__).resolve().with_name("shaders")
"""The engine's own HLSL. A game's shaders have this folder on their include path."""
