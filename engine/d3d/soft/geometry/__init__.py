"""The first half of a draw: from a piece of it to triangles that are set up and binned."""
