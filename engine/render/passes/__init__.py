"""The passes of a frame, one to a module, and what they share."""
