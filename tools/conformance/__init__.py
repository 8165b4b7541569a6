"""Scores the shader compiler on shaders from other projects, which are never kept here."""
