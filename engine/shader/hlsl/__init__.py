"""The HLSL front end: text -> tokens -> syntax -> checked tree -> IR."""
