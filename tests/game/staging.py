"""Puts the hero and his foes where a test wants them."""

from dataclasses import replace

from pyglm import glm

from engine import Scene
from game.rules.progress import Progress
from game.ui.dialogue import Dialogue
from tests.support import shown

KIT = {"sword": 1, "hammer": 1, "spin": 1, "bolt": 1}


def visit(play, area, quest="peace", settings=None, **progress):
    """Start an area with a hero of level 1, whose blows and wounds are just what the tables say."""
    run = play(Scene(), **settings or {})
    run.scene.replace(area, Progress(area, quest, **{"items": dict(KIT)} | progress))
    run.until(lambda: run.scene.names == (area,))
    run.current.hero.has_acted = True
    return run


def ahead(run, kind, metres, **changes):
    """Add a foe that faces the hero."""
    if changes:
        run.mob.define([replace(run.current.tables.mobs.value[kind], **changes)])
    hero = run.current.hero.figure
    foe = run.mob.get(run.mob.spawn(kind, hero.position + hero.forward * metres)[0])
    foe["facing"] = -hero.forward.x, -hero.forward.z
    return foe


def stand_by(run, place):
    run.current.hero.figure.teleport(run.map.nearest_positions([place - glm.vec3(0, 0, 1.2)], 0.4)[0])
    run.step()


def tap(run, *controls):
    for control in controls:
        run.press(control)
        run.step()


def talk_to(run, villager):
    stand_by(run, run.current.place_of(villager))
    tap(run, "interact")
    assert isinstance(run.current, Dialogue)
    while isinstance(run.current, Dialogue):
        tap(run, "enter")


def texts(run):
    return shown(run.owner)


def sounds(run):
    return {sound.name for sound in run.sound.played}
