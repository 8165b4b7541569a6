"""Checks for arguments that the engine keeps, and that would otherwise fail later, far from the game's own line."""

import reprlib


def check_type(name: str, value: object, kind: type, example: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be of the type {kind.__name__}, as in {example}, not {reprlib.repr(value)}")


def check_callback(callback: object) -> None:
    if not callable(callback):
        raise TypeError(f"expected a function, not {reprlib.repr(callback)}; pass its name with no () after it")


def check_several(name: str, values: object) -> None:
    """A string would be taken letter by letter."""
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise TypeError(f"{name} must be a list, even of one, not {reprlib.repr(values)}")
