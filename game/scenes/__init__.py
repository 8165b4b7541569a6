"""One module a scene. `story` gathers those after the title."""
