"""The engine's version, which the package takes from here."""

__version__ = "0.2.0"
