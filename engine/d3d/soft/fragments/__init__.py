"""The second half of a draw: from the triangles in a tile to its pixels."""
