"""The GLSL front end. It builds the same checked tree as the HLSL one, whose preprocessor and lowering it shares."""
