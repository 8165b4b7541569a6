"""The file name suffixes of each kind of asset."""

MODELS = (".glb", ".gltf", ".fbx", ".obj")
IMAGES = (".png", ".jpg", ".jpeg", ".tga", ".dds", ".ktx2", ".hdr", ".exr", ".bmp", ".gif", ".webp")
SOUNDS = (".ogg", ".wav", ".opus", ".flac", ".mp3")
TABLES = (".csv", ".tsv", ".xlsx", ".json", ".toml")
