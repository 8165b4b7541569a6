"""Textures for the soft driver.

`storage` holds the texels, and `operations` changes them for the driver. `requests` answers shaders, with code that
`sampling` writes: that chooses the mips, `filtering` finds the texels in one, and `interpolators` blends them.
"""
