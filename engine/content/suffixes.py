"""The file name suffixes of each kind of asset."""

MODELS = (".glb", ".gltf")
IMAGES = (".png", ".jpg", ".jpeg", ".tga", ".dds", ".bmp", ".gif", ".webp")
SOUNDS = (".wav", ".ogg", ".opus")
TABLES = (".csv", ".tsv", ".xlsx", ".json", ".toml")
