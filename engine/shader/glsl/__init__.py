"""SPIR-V to GLSL: `writer.translate` makes a `translation.Translation`."""
