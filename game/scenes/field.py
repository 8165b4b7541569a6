"""The field, where most quests are played. The last of them is the horde."""

import numpy as np

from engine import MapObject
from game.scenes.area import Area
from game.tables import Quest

_REINFORCE_BELOW = 100  # living foes; with fewer, the next wave spawns


class Field(Area):
    name = "field"

    def begin_quest(self, quest: Quest, *, midway: bool) -> None:
        super().begin_quest(quest, midway=midway)
        if quest.goal == "gather":
            places = [thing.position for thing in self.owner.map.objects("spawn") if thing.name == quest.target]
            self.loot.drop(quest.target, np.array(places[self.progress.count :]))
        elif quest.goal == "rout":
            self.owner.sound.play("roar", pitch=0.6, priority=2)
            self.owner.sound.play_music("boss_music")
            self.owner.camera.shake(0.2, 1.5)

    def step(self, dt: float) -> None:
        super().step(dt)
        quest = self.journal.quest
        wanted = min(_REINFORCE_BELOW, quest.count - self.progress.count)
        if quest.goal == "rout" and np.count_nonzero(self.owner.mob.columns["health"] > 0) < wanted:
            self.journal.announce("news.wave")
            self.begin_quest(quest, midway=True)

    def quest_done(self, done: Quest) -> None:
        if done.goal == "rout":
            self.foes.kill_all()
            self.owner.sound.play_music("field_music")
        super().quest_done(done)

    def enter_portal(self, portal: MapObject) -> None:
        if portal.properties["map"] == "dungeon" and not self.journal.has_reached("key"):
            self.journal.announce("news.sealed")
        else:
            super().enter_portal(portal)
