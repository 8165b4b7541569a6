"""HLSL's library: the intrinsics, and the methods of textures and buffers."""
