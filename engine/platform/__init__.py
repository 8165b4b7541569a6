"""The window, its events, audio out and glyph rasterising. Importing this package loads neither pygame nor Pillow."""
