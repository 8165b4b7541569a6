"""The OpenGL driver: moderngl, and raw calls for what moderngl lacks."""
