"""Plays the game from the title to the ending, as a person with a pad would: it only looks, and presses buttons."""

from game.autopilot.route import play_to_the_end

__all__ = ["play_to_the_end"]
