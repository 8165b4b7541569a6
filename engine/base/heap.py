"""Gives free memory back to the system."""

import ctypes
import sys


def trim_heap() -> None:
    """glibc keeps the gaps that a scene's arrays leave, which after a few scenes are a quarter of the process."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))
