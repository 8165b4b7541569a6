"""Keeps Python's cycle collector from searching what is known to last."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def _is_frozen() -> bool:
    """Python 3.12 keeps a few hundred immortal objects there by itself. Any real freeze holds thousands."""
    return gc.get_freeze_count() > 1000


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For a block that makes many objects and little garbage, such as an import. Afterwards all count as old.

    The collector would else go through each of them three times, which is a tenth of what an import costs.
    """
    if not gc.isenabled() or _is_frozen():  # the program has a plan of its own
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # into the oldest generation, where they can still be collected
        gc.enable()


@contextmanager
def setting_aside() -> Iterator[None]:
    """During the block, the collector ignores all that was made before. A full search would cost several frames."""
    if _is_frozen():
        yield
        return
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
