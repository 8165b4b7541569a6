"""Finding, reading and caching assets: CPU data only."""
