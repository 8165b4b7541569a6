"""Emberframe: a Direct3D-style 3D game engine."""
