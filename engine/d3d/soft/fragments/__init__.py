"""The fragment stages: rasterisation, pixel shading and the output merger."""
