"""Development tools: set-up, benchmarks, conformance runs and the generators of the assets."""
