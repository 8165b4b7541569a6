"""Cartoon shading with ink lines: a post pass that reads depth and normals. `python outline.py`"""

from pathlib import Path

from pyglm import glm

from engine import Material, Scene, cResourceMgr

OUTLINE = Material("outline.fx", constants={"Ink": (0.05, 0.03, 0.1)})


class Outlined(Scene):
    def enter(self):
        self.owner.camera.fixed((2, 2, -4), (0, 0.7, 0))
        self.owner.character.spawn("builtin/robot.glb", (0, 0), yaw=2.8)
        self._box = self.owner.data.model("builtin/box.glb")

    def draw(self, draw, alpha):
        draw.environment.lighting = "toon"
        draw.model(self._box, glm.translate((0, -0.2, 0)) * glm.scale((6, 0.2, 6)), tint=(0.5, 0.75, 0.4))
        draw.model(self._box, glm.translate((-1.5, 0, 0.5)), tint=(1, 0.5, 0.3))
        draw.post(OUTLINE)


if __name__ == "__main__":
    cResourceMgr.instance(assets=Path(__file__).parent).run(Outlined())
