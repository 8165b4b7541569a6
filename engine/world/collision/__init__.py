"""Outlines on the ground plane: shapes, and the rounded boxes that they are made of."""

from engine.world.collision.boxes import Boxes
from engine.world.collision.shapes import Shape

__all__ = ["Boxes", "Shape"]
