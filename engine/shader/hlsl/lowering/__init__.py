"""Turns the checked tree into IR, one entry point at a time."""
