"""Benchmarks. Each is run as `python -m tools.bench.NAME`, and exits with 1 if it misses its target."""
