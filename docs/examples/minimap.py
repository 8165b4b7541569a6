"""A round minimap, seen from above, with a marker that only it shows. `python minimap.py`"""

from pyglm import glm

from engine import Environment, Material, RenderTarget, Scene, View, cResourceMgr

MARKER = Material(layer=1, lighting="unlit")
CLEAR_AIR = Environment(fog=False, shadows=False, sky=False)
TOWERS = [(x, 0, z) for x in (-12, -4, 4, 12) for z in (-8, 4, 14)]


class Minimap(Scene):
    def enter(self):
        self.owner.camera.fixed((0, 3, -6), (0, 1.5, 0))
        self._hero = self.owner.character.spawn("builtin/robot.glb", (0, 0))
        self._box, self._ball = self.owner.data.model("builtin/box.glb"), self.owner.data.model("builtin/sphere.glb")
        self._map = RenderTarget((256, 256))

    def draw(self, draw, alpha):
        draw.model(self._box, glm.translate((0, -0.2, 0)) * glm.scale((80, 0.2, 80)), tint=(0.5, 0.7, 0.4))
        draw.crowd(self._box, TOWERS, scales=[(3, 4, 3)], tints=(0.8, 0.7, 0.6))
        place = self._hero.position
        draw.model(self._ball, glm.translate(place) * glm.scale((3, 3, 3)), tint=(1, 0, 0), material=MARKER)
        above = View.look_at(place + glm.vec3(0, 50, 0), place, height=40)
        draw.camera(above, target=self._map, layers=(0, 1), environment=CLEAR_AIR)
        side = draw.size[1] / 3
        draw.sprites.image(self._map, (draw.size[0] - side - 10, 10, side, side), radius=side / 2)


if __name__ == "__main__":
    cResourceMgr.instance().run(Minimap())
