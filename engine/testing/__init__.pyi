from engine.testing.golden import Golden
from engine.testing.run import Run
from engine.testing.shaders import run_compute, run_shader, trace_shader

__all__ = ["Golden", "Run", "run_compute", "run_shader", "trace_shader"]
