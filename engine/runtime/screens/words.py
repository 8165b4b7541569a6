"""Where the words of the ready-made screens and of the notices are."""

from pathlib import Path

STOCK_STRINGS = Path(__file__).with_name("text")
