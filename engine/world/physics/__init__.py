"""Rigid bodies, joints and casts. This is the only package that imports Rapier, so import it on first use.

Rapier checks little, and its panics are not `Exception`s. Everything that arrives here has been checked already.
"""
