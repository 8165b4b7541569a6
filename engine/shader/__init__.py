"""The shader compiler: HLSL and effect files to SPIR-V, and SPIR-V to GLSL. It is usable alone."""
