"""Development mode (`--dev`). Nothing here is imported without it."""
