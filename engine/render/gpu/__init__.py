"""The renderer's device resources: meshes, textures and effects."""
