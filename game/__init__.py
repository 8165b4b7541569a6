"""Ashvale, an action RPG."""
