"""IR to GLSL."""
