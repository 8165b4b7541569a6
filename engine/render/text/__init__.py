"""Sets text as glyphs of one atlas."""
