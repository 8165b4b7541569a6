"""Test scenes and shaders with no screen."""
