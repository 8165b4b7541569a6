"""Gives techniques, passes and state blocks their meaning."""
