"""Benchmarks. Each is a program, `python -m tools.bench.NAME`, that prints figures; `rows` holds their targets.

A program fails only if its work was not really done, and never for being slow.
"""
