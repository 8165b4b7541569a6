"""The generators of Ashvale's models, textures, map and sounds. `python -m tools.art` rebuilds them."""
