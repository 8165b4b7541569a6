"""Two players, each with half of the window. `python split_screen.py`"""

from pyglm import glm

from engine import Scene, View, cResourceMgr


class SplitScreen(Scene):
    def enter(self):
        self._box = self.owner.data.model("builtin/box.glb")
        spawn = self.owner.character.spawn
        self._players = [spawn("builtin/robot.glb", (-1, -3)), spawn("builtin/robot.glb", (1, 3), yaw=3.14)]

    def draw(self, draw, alpha):
        draw.model(self._box, glm.translate((0, -0.2, 0)) * glm.scale((30, 0.2, 30)), tint=(0.5, 0.7, 0.4))
        draw.model(self._box, glm.translate((-2, 0, 1)), tint=(1, 0.3, 0.2))
        width, height = draw.size
        for number, player in enumerate(self._players):
            head = player.position + glm.vec3(0, 1.5, 0)
            view = View.look_at(head - player.forward * 4 + glm.vec3(0, 1, 0), head)
            draw.camera(view, viewport=(number * width / 2, 0, width / 2, height))
        draw.sprites.rect((width / 2 - 1, 0, 2, height), (0, 0, 0))


if __name__ == "__main__":
    cResourceMgr.instance().run(SplitScreen())
