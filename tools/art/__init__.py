"""The generators of Ashvale's models, textures, maps and sounds. `python -m tools.art` rebuilds them."""
