"""What one pixel's run of a shader did, line by line.

No back end knows of this. `Probe` rewrites the bytecode so that it notes each step in a buffer, a driver runs that like
any shader, and the notes are read back as a `Trace`.
"""

from engine.shader.trace.listing import Listing
from engine.shader.trace.probe import Probe
from engine.shader.trace.steps import Trace

__all__ = ["Listing", "Probe", "Trace"]
