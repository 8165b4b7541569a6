"""Cool greens and violet rock over warm clouds, so that the orange fox and the gold coins stand out."""

from tools.art.kit.paint import Swatch

GRASS = Swatch("#2c8a58", "#96d85a")
SOIL = Swatch("#7a4a48", "#d79a68")
ROCK = Swatch("#5c5490", "#c9b2c4")
STONE = Swatch("#8f86ae", "#f6ecdf")
SANDSTONE = Swatch("#b0583c", "#f5bd78")
WOOD = Swatch("#6b3f35", "#d39a5e")
BLOSSOM = Swatch("#d9568f", "#ffd0dc")
LEAF = Swatch("#1c7468", "#6fd08a")
RED = Swatch("#b8233e", "#ff6258")
CREAM = Swatch("#dcc4b4", "#fffaf0")
TEAL = Swatch("#0f7f9c", "#4fdcdc")
IRON = Swatch("#221c3c", "#5a5480")
GOLD = Swatch("#ff9a00", "#ffe83c", glow=0.6)
CRYSTAL = Swatch("#2fb4ff", "#b8fbff", glow=0.8)
CLOUD = Swatch("#a9c2ff", "#ffffff", glow=0.9)
FUR = Swatch("#d8481c", "#ff9638")
PAW = Swatch("#2c1a24", "#5a3434")
