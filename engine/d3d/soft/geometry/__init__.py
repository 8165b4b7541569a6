"""The geometry stages: input assembly, vertex shading, clipping, triangle set-up and binning."""
