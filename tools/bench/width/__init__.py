"""How the CPU cost of each public feature grows with its work, and how it compares with another release's.

The cases use public names alone, reached as `engine.Name`, so that an older release can run those that it has.
"""
