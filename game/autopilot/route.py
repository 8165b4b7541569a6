"""The autopilot's plan: answer each menu, fight what is near, and otherwise follow the quest's marker."""

from collections.abc import Iterator

from pyglm import glm

from engine import EngineError, Menu, Owner, Widget
from game.autopilot.fighting import dodge, fight
from game.autopilot.pad import Pad
from game.scenes.story import Area, Ending
from game.scenes.title import Title
from game.ui.shop import Shop

_STUCK_STEPS = 5 * 60 * 60  # steps in which the quest must move on
_LIVES = 10  # so many deaths each renew its patience
_ARRIVED_WITHIN = 2.6
_REACTION_STEPS, _READING_STEPS = 4, 45


def play_to_the_end(owner: Owner) -> Iterator[None]:
    pad, milestone, since, where = Pad(owner), None, owner.time.steps, "at the title"
    while not isinstance(scene := owner.scene.current, Ending):
        if isinstance(scene, Area):
            progress, (x, z) = scene.progress, scene.hero.place
            where = f"in {scene.name} at ({x:.1f}, {z:.1f}), {progress.count} into the quest {progress.quest!r}"
            if milestone != (milestone := (progress.quest, progress.count, min(progress.deaths, _LIVES))):
                since = owner.time.steps
            if owner.time.steps % _REACTION_STEPS == 0:
                _play(scene, pad)
        elif isinstance(scene, Menu) and owner.time.steps % _READING_STEPS == 0 and not owner.scene.changing:
            pad.steer()
            pad.look()
            _answer(scene)
        if owner.time.steps - since > _STUCK_STEPS:
            raise EngineError(f"the autopilot is stuck {where}, after {owner.time.steps} steps")
        yield
    yield from [None] * 120  # until the picture has faded in


def _play(area: Area, pad: Pad) -> None:
    if dodge(area, pad) or fight(area, pad):
        return
    goal, interactable = area.goal(), area.nearest_interactable()
    if goal is None:
        pad.steer()
    elif interactable and (glm.distance(interactable.place, goal) < 0.1 or interactable.prompt == "prompts.chest"):
        pad.steer()
        pad.tap("interact")
    elif (
        area.journal.quest.goal in ("smash", "hold")
        and area.journal.quest.area == area.name
        and glm.distance(area.hero.position, goal) < _ARRIVED_WITHIN
    ):
        pad.steer()
        pad.tap("attack")
    else:
        pad.walk(area.hero.position, goal)


def _answer(menu: Menu) -> None:
    if isinstance(menu, Title):
        _choose(menu, menu.new_game)
    elif isinstance(menu, Shop):
        affordable = [item.id for item in menu.wares if menu.journal.can_buy(item)]
        _choose(menu, menu.rows[affordable[0]] if affordable else menu.leave)
    else:
        menu.owner.key.tap("pad_a")


def _choose(menu: Menu, wanted: Widget) -> None:
    """Move the focus one row towards a button, or press it."""
    focus = menu.ui.focus or wanted
    menu.owner.key.tap("pad_a" if focus is wanted else "dpad_up" if wanted.rect.y < focus.rect.y else "dpad_down")
