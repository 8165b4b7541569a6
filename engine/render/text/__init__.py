"""Text layout and the glyph atlas."""
