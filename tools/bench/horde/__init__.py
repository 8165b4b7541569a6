"""One scene of a chasing horde, drawn by Emberframe and by other 3D stacks for Python."""
