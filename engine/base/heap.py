"""Gives memory back to the system."""

import ctypes
import sys


def return_free_memory() -> None:
    """Call after much has been freed. glibc keeps the gaps between what still lives, and keeps more after each time."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))
