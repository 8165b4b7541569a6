"""The software rasteriser. docs/soft.md follows a draw through these modules."""
