"""Refuses likely misspellings of an entity's attributes, which would otherwise be taken for the game's own data."""

from collections.abc import Iterable
from typing import NoReturn

_LONG_NAMES = ("position", "world_position", "rotation", "velocity", "visible", "texture", "material", "collider")
_OTHERS = {
    "color": ("colour", "colr", "Color"),
    "scale": ("scael", "scale_x", "scale_y", "scale_z"),
    "parent": ("parnet", "parrent"),
    "visible": ("visable",),
    "pitch": ("rotation_x",),
    "yaw": ("rotation_y",),
    "roll": ("rotation_z",),
}


class _Misspelt:
    def __init__(self, given: str, meant: str) -> None:
        self._problem = f"an entity has no attribute {given!r}; did you mean {meant!r}?"

    def __get__(self, entity: object, kind: type) -> NoReturn:
        raise AttributeError(self._problem)

    def __set__(self, entity: object, value: object) -> NoReturn:
        raise AttributeError(f"{self._problem} For data of your own, choose another name")


def _slips(name: str) -> set[str]:
    """With a capital, a letter left out or doubled, or two letters swapped."""
    slips = {name.capitalize()}
    for at, letter in enumerate(name):
        before, after = name[:at], name[at + 1 :]
        slips |= {before + after, before + 2 * letter + after, before + after[:1] + letter + after[1:]}
    return slips - {name}


_MEANT = {slip: name for name in _LONG_NAMES for slip in _slips(name)}
_MEANT |= {slip: name for name, slips in _OTHERS.items() for slip in slips}


class RefusesMisspellings:
    """It has a descriptor for each, since a `__setattr__` would make every `entity.x = ...` three times as slow."""

    def __dir__(self) -> Iterable[str]:
        return set(super().__dir__()) - _MEANT.keys()


for _slip, _name in _MEANT.items():
    setattr(RefusesMisspellings, _slip, _Misspelt(_slip, _name))
