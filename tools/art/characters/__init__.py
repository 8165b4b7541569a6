"""Whatever has a skeleton. The `build` of each gives its parts, its rig and its clips."""
