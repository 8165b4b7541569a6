"""The Ember King's arena."""

from collections.abc import Generator

from pyglm import glm

from engine import DrawList, MobEvents
from game.rules.king import King
from game.scenes.area import Area
from game.ui.effects import draw_hazards

_EMBER = (1.0, 0.45, 0.15)


class Boss(Area):
    name = "boss"
    camera_distance, camera_pitch = 12.0, 0.45

    def preload(self) -> None:
        super().preload()
        self.owner.data.model("models/boss.glb", background=True)

    def populate(self) -> None:
        self.king = King(self.owner, self.tables, self.hero, self.foes)
        self._glow = self.owner.world.light((0, 2.5, 1.7), parent=self.king.figure, color=_EMBER, radius=9)
        self.owner.mob.on("died", self._check_for_victory)

    def goal(self) -> glm.vec3 | None:
        return self.king.figure.position if self.king.health else None

    def step(self, dt: float) -> None:
        super().step(dt)
        self.king.step(dt)

    def draw(self, draw: DrawList, alpha: float) -> None:
        super().draw(draw, alpha)
        king = self.king
        draw_hazards(draw, king.hazards.rows)
        if king.health and self.owner.scene.current is self:
            self.hud.draw_boss(draw, king.health / king.most_health, king.phase_ends / king.most_health)

    def show_death_screen(self) -> None:
        if self.king.health:  # a hero who falls with him has won all the same
            super().show_death_screen()

    def hashed_state(self) -> object:
        return super().hashed_state(), self.king.hashed_state()

    def _check_for_victory(self, deaths: MobEvents) -> None:
        if "king" not in deaths.kinds:
            return
        owner, progress = self.owner, self.progress
        self.king.die()
        self._glow.visible = False
        self.foes.kill_all()
        owner.time.hit_stop(0.35)
        owner.sound.stop_music(fade=2)
        progress.area, progress.spawn, progress.wounds = "village", "hero", 0
        self.journal.save()
        owner.time.start(self._victory())

    def _victory(self) -> Generator[float]:
        yield 3.0
        if self.hero.alive:
            self.hero.figure.play("cheer")
        yield 1.5
        self.owner.scene.replace("ending", self.progress, fade=2)
