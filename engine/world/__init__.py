"""Transforms, animation, collision and navigation: no graphics."""
