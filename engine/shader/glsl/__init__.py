"""The GLSL back end: `writer.translate` makes a `translation.Translation`."""
