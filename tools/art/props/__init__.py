"""Models that have no skeleton: scenery, loot and weapons. Each is a function that is named as its file is."""
