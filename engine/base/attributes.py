"""Base classes that turn a misspelt or useless assignment into an error. Reading an attribute costs nothing extra."""

import inspect
from functools import cache
from typing import TYPE_CHECKING

from engine.base.arguments import check_finite
from engine.base.errors import suggest

_set_attribute = object.__setattr__


class StrictAttributes:
    """Refuses assignment to a public name that the class does not declare, and suggests the nearest.

    Declare attributes in the class body: as annotations, dataclass fields, slots or properties.
    """

    __slots__ = ()

    if not TYPE_CHECKING:  # a visible __setattr__ would stop type checkers from reporting unknown names

        def __setattr__(self, name, value):
            if name[0] != "_" and name not in _assignable(type(self)):
                _check_undeclared(self, name, value)
            _set_attribute(self, name, value)


class FiniteAttributes(StrictAttributes):
    """For settings objects: also refuses NaN and infinity in any public attribute."""

    __slots__ = ()

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name[0] != "_":
                if name not in _assignable(type(self)):
                    _check_undeclared(self, name, value)
                check_finite(name, value)
            _set_attribute(self, name, value)


@cache
def _assignable(kind: type) -> frozenset[str]:
    annotated = (name for base in kind.__mro__ for name in inspect.get_annotations(base))
    data = (name for name in dir(kind) if not callable(getattr(kind, name, None)))
    return frozenset(name for name in (*annotated, *data) if name[0] != "_")


def _check_undeclared(holder: object, name: str, value: object) -> None:
    """Only a method may be replaced, and only by a function, as a test's mock does."""
    kind: type = type(holder)
    if not hasattr(kind, name):
        known = _assignable(kind).union(each for each in dir(kind) if each[0] != "_")
        raise AttributeError(f"{kind.__name__} has no attribute {name!r} to set; {suggest(name, known)}")
    if not callable(value):
        raise AttributeError(f"{kind.__name__}.{name} is a method; call it, as in {name}(...)")
