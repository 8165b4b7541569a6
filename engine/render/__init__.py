"""Turns a draw list into a picture: passes, materials, skinning, sprites, UI and particles."""
