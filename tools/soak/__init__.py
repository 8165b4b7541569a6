"""Long runs that look for lost saves, growth and crashes: `python -m tools.soak`."""
