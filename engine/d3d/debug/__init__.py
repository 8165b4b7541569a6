"""The debug layer: every rule that calls must keep, checked once, above all drivers."""
