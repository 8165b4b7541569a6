"""Collision on the ground plane: shapes, and the obstacles that are made of them."""

from engine.world.collision.boxes import Boxes
from engine.world.collision.obstacles import Obstacles, Part
from engine.world.collision.shapes import Shape

__all__ = ["Boxes", "Obstacles", "Part", "Shape"]
