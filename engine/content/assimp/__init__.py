"""Reads FBX and OBJ through Assimp. Its scene is converted to glTF in memory, and built as any glTF model is."""
