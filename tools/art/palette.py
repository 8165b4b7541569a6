"""Ashvale's colours: an autumn valley late in the afternoon.

The land is gold, olive and rust. The hero alone wears blue and white, and the mobs alone are dark and glow, so a
player tells the three apart at any distance. Shadows lean to purple, highlights to yellow.
"""

from tools.art.kit.paint import Swatch

# The hero
SKIN = Swatch("#c9785a", "#ffd2a8")
HAIR = Swatch("#7d7fa8", "#fffdf5")
BLUE = Swatch("#12306b", "#2f8fd8")
NAVY = Swatch("#151a33", "#38446e")
CRIMSON = Swatch("#7a1230", "#ee4338")
STEEL = Swatch("#4d5a7c", "#e4eef5")
GOLD = Swatch("#9a5418", "#ffd560")
LEATHER = Swatch("#3a1f1c", "#9a5c36")
WHITE = Swatch("#d8d4dc", "#ffffff")
INK = Swatch("#140d18", "#2a1c2c")

# The mobs
PLUM = Swatch("#2c0f35", "#93305e")
WINE = Swatch("#6e1638", "#e0503e")
SLATE = Swatch("#171628", "#4f5478")
ASH = Swatch("#4a4763", "#b9b4c4")
BASALT = Swatch("#1a1420", "#5a4b60")
BONE = Swatch("#8a6a58", "#fbeccb")
BRONZE = Swatch("#4a2618", "#c8843c")

# The villagers
TAN = Swatch("#7c4430", "#d09468")
GINGER = Swatch("#7c2c14", "#ea8438")
CHESTNUT = Swatch("#24141a", "#6a3a2a")
SAGE = Swatch("#1c4638", "#5aa06a")
OCHRE = Swatch("#96501c", "#f2b83e")
HEATHER = Swatch("#3c2858", "#9470b4")
BLUSH = Swatch("#e08870", "#f8a890")

# Loot
TREASURE = Swatch("#c87818", "#ffdc58", glow=0.35)
ELIXIR = Swatch("#9c0c34", "#ff4858", glow=0.45)
GLASS = Swatch("#6c94b4", "#dcf4fa")
MINT = Swatch("#14584c", "#58d098")
MOONPETAL = Swatch("#58b8f0", "#dcfaff", glow=0.6)

# Fire
EMBER = Swatch("#e04400", "#ffa000", glow=1.0)
MAGMA = Swatch("#d02400", "#ffc828", glow=1.0)
FLAME = Swatch("#ff9400", "#ffee50", glow=1.0)

# The land
BARK = Swatch("#33211f", "#7a5238")
BIRCH = Swatch("#8f8279", "#f1e8d6")
TIMBER = Swatch("#54382a", "#b98d5a")
CHAR = Swatch("#17131a", "#463c42")
AMBER_LEAF = Swatch("#9c3618", "#f79a2c")
GOLD_LEAF = Swatch("#a8681a", "#f9d24a")
RED_LEAF = Swatch("#661a2a", "#dd4a2e")
NEEDLE = Swatch("#14333a", "#4d7d4c")
OLIVE_LEAF = Swatch("#27401f", "#8a9a30")
MOSS = Swatch("#4d5c28", "#9aa23e")
STRAW = Swatch("#77772e", "#e6c866")
PETAL = Swatch("#b9a4d8", "#fff6f0")
ROCK = Swatch("#4e4a5e", "#aaa39e")
CINDER = Swatch("#2c3252", "#5a5070")
MASONRY = Swatch("#6d6068", "#dccbac")
IRON = Swatch("#1f1c26", "#55505c")

# The ground
MEADOW = Swatch("#70792f", "#c0b24c")
EARTH = Swatch("#96704a", "#d2ac74")
LITTER = Swatch("#6b4426", "#a8682e")
FLAGSTONE = Swatch("#8c8380", "#c2b5a0")

# What people build
PLASTER = Swatch("#b8917a", "#fff0d2")
OAK = Swatch("#3a2320", "#80553a")
TERRACOTTA = Swatch("#74302a", "#d4764a")
VERDIGRIS = Swatch("#24424e", "#5c968e")
THATCH = Swatch("#8a5c26", "#ecc668")
LINEN = Swatch("#b09a8c", "#fff4dc")
PUMPKIN = Swatch("#b0420e", "#ffa030")
LAMPLIGHT = Swatch("#ff9a2e", "#ffe08a", glow=0.9)
SPIRIT = Swatch("#20b8c8", "#c0fff0", glow=0.9)
COBBLE = Swatch("#94837a", "#d6c2a2")

# Under the mountain
VAULT = Swatch("#3a3a46", "#a4a09c")
DEPTHS = Swatch("#000000", "#b03008", glow=1.0)
SCORIA = Swatch("#504c56", "#787078")
OBSIDIAN = Swatch("#1c1922", "#625a66")
LAVA_LIT = Swatch("#e04a0c", "#2c2028", glow=0.75)
"""Rock that lava lights from below."""
