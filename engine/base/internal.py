"""Marks members of public classes that the engine shares between its own classes, and that users must not rely on.

A leading underscore means private to the class, which ruff's SLF001 holds. Whatever another class needs has a plain
name, and one of these marks if its class is public. The API reference leaves marked members out.
"""

from typing import Annotated, TypeVar

T = TypeVar("T")

Internal = Annotated[T, "internal"]
"""For attributes, fields and keyword parameters: `self.handle: Internal[int] = 0`."""


def internal(method: T) -> T:
    """For methods, and beneath `@property`. An override inherits the mark."""
    return method
