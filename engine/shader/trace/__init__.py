"""The shader debugger's traces: one pixel's execution, line by line.

No back end is involved. `Probe` rewrites the bytecode to record each step in a buffer, a driver runs that like
any shader, and the records are read back as a `Trace`.
"""

from engine.shader.trace.listing import Listing
from engine.shader.trace.probe import Probe
from engine.shader.trace.steps import Trace

__all__ = ["Listing", "Probe", "Trace"]
