"""A mirror: the reflected view is drawn into a target, which the glass shows by screen position. `python mirror.py`"""

from pyglm import glm

from engine import Material, RenderTarget, Scene, cResourceMgr


class Mirror(Scene):
    def enter(self):
        self.owner.camera.fixed((2.5, 1.8, -4), (0, 1, 1))
        self.owner.character.spawn("builtin/robot.glb", (0.3, -0.5))
        self._box = self.owner.data.model("builtin/box.glb")
        self._picture = RenderTarget((1280, 720))
        self._glass = Material(textures={"BaseMap": self._picture}, screen_space=True, lighting="unlit", layer=1)

    def draw(self, draw, alpha):
        draw.model(self._box, glm.translate((0, -0.2, 0)) * glm.scale((12, 0.2, 12)), tint=(0.7, 0.6, 0.5))
        draw.model(self._box, glm.translate((0, 0, 2.11)) * glm.scale((4.3, 2.8, 0.1)), tint=(0.4, 0.2, 0.1))
        draw.model(self._box, glm.translate((0, 0.15, 2.05)) * glm.scale((4, 2.5, 0.1)), material=self._glass)
        draw.layers = (0, 1)  # the glass is on a layer of its own, so the reflected view does not see it
        draw.camera(draw.view.reflected((0, 0, 2), (0, 0, -1)), target=self._picture)


if __name__ == "__main__":
    cResourceMgr.instance().run(Mirror())
