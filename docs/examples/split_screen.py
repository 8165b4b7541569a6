"""Two players, each with half of the window. `python split_screen.py`"""

from pyglm import glm

from engine import Scene, cResourceMgr


class SplitScreen(Scene):
    def enter(self):
        self._box = self.owner.data.model("builtin/box.glb")
        spawn = self.owner.character.spawn
        players = [spawn("builtin/robot.glb", (-1, -3)), spawn("builtin/robot.glb", (1, 3), yaw=3.14)]
        for camera, player in zip(self.owner.camera.split(2, side_by_side=True), players, strict=True):
            camera.follow(player, distance=4.123, height=1.5, pitch=0.245)

    def draw(self, draw, alpha):
        draw.model(self._box, glm.translate((0, -0.2, 0)) * glm.scale((30, 0.2, 30)), tint=(0.5, 0.7, 0.4))
        draw.model(self._box, glm.translate((-2, 0, 1)), tint=(1, 0.3, 0.2))
        width, height = draw.size
        draw.sprites.rect((width / 2 - 1, 0, 2, height), (0, 0, 0))


if __name__ == "__main__":
    cResourceMgr.instance().run(SplitScreen())
