"""The maps. Each has a `plan`, which `tiled` writes as a Tiled file with its height and splat images."""
