import csv

import pytest

from engine import MobState
from game import ASSETS
from game.ui.shop import Shop
from tests.game.staging import stand_by, talk_to, tap, texts, visit

QUESTS = list(csv.DictReader((ASSETS / "data/quests.csv").read_text().splitlines()))


def do(run, quest):
    area = run.current
    if quest.goal == "talk":
        talk_to(run, quest.target)
    elif quest.goal in ("slay", "rout"):
        while area.progress.count < quest.count - 1:
            assert len(run.mob.living(quest.target or None))
            run.mob.damage(run.mob.living(quest.target or None)[: quest.count - 1 - area.progress.count], 1e6)
            run.step()
            assert area.journal.quest == quest
        run.mob.damage(run.mob.living(quest.target or None)[0], 1e6)
    elif quest.goal == "gather":
        run.mob.despawn(run.mob.living())
        run.step(31)
        for _ in range(quest.count):
            area.hero.figure.teleport(area.goal())
            run.step(2)
    elif quest.goal == "smash":
        run.mob.despawn(run.mob.living())
        while area.journal.quest == quest:
            stand_by(run, area.goal())
            tap(run, "attack")
            run.step(30)
            assert run.time.steps < 1000
    elif quest.goal == "escort":
        stand_by(run, area.goal())
        tap(run, "interact")
        assert len(run.mob.living()), "an ambush"
        run.mob.despawn(run.mob.living())
        stand_by(run, area.goal())
        run.step(70)
        assert area.journal.quest == quest, "she has yet to come"
        run.until(lambda: area.journal.quest != quest, limit=900)
    elif quest.goal == "hold":
        area.hero.hurt = lambda damage, source: None
        run.step(130)
        assert area.progress.count == 0
        stand_by(run, area.goal())
        run.step(130)
        assert (area.progress.count, len(run.mob.living())) == (2, 12)
        area.progress.count = quest.count - 1
        run.step(60)
    else:
        area.journal.give("key")
        stand_by(run, area.goal())
        tap(run, "interact")


@pytest.mark.parametrize("number", range(len(QUESTS) - 1), ids=[quest["id"] for quest in QUESTS[:-1]])
def test_each_quest_can_be_done_pays_and_leads_to_the_next(play, number):
    run = visit(play, QUESTS[number]["area"], QUESTS[number]["id"], items={"sword": 1})
    area = run.current
    quest = area.journal.quest
    assert area.goal() is not None
    do(run, quest)
    assert area.progress.quest == QUESTS[number + 1]["id"]
    assert all(area.journal.owns(gift) >= quest.gifts.count(gift) for gift in quest.gifts)
    assert area.journal.owns("coin") >= quest.gold
    assert area.progress.xp >= quest.xp


def test_the_first_quests_in_the_field_are_all_of_different_kinds():
    assert [quest["goal"] for quest in QUESTS if quest["area"] == "field"][:5] == [
        "smash",
        "escort",
        "hold",
        "gather",
        "slay",
    ]


def test_the_wrong_deed_does_not_count(play):
    run = visit(play, "village", "elder")
    talk_to(run, "child")
    assert run.current.progress.quest == "elder"
    run = visit(play, "field", "wolves")
    run.mob.damage(run.mob.living("imp"), 1e6)
    assert (run.current.progress.quest, run.current.progress.count) == ("wolves", 0)


def test_the_horde_is_five_hundred_at_once_and_all_come(play):
    run = visit(play, "field", "band", count=149)
    run.mob.damage(run.mob.living()[0], 1e6)
    run.step(3)
    assert len(run.mob.living()) == (run.mob.columns["state"] == MobState.CHASE).sum() == 500
    run.mob.damage(run.mob.living()[:450], 1e6)
    run.step()
    assert len(run.mob.living()) == 500, "a second wave"
    run.current.progress.count = 999
    run.mob.damage(run.mob.living()[0], 1e6)
    run.step(2)
    assert (len(run.mob.living()), run.current.progress.quest) == (0, "bridge")


@pytest.mark.parametrize(("quest", "scene"), [("remedy", "field"), ("bridge", "dungeon")])
def test_the_mountain_opens_only_after_the_horde(play, quest, scene):
    run = visit(play, "field", quest)
    run.step()
    run.current.hero.figure.teleport(run.map.object("to_dungeon").position)
    run.step(60)
    assert run.scene.names == (scene,)


def test_a_shop_sells_what_can_be_paid_for_and_carried(play):
    run = visit(play, "village", items={"sword": 1, "coin": 200})
    journal = run.current.journal
    talk_to(run, "smith")
    assert isinstance(run.current, Shop)
    tap(run, "up", "up", "enter", "enter", "enter")
    assert (journal.owns("armour"), journal.owns("coin"), journal.armour) == (2, 200 - 60 - 120, 0.2)
    assert "180 gold: too dear" in texts(run)
    journal.give("coin", 1000)
    tap(run, "pad_a", "pad_a")
    assert (journal.owns("armour"), journal.owns("coin")) == (3, 1020 - 180)
    tap(run, "pad_b")
    assert run.scene.names == ("village",)


def test_the_key_that_turns_a_dialogue_s_pages_buys_and_leaves_in_the_shop(play):
    run = visit(play, "village", items={"sword": 1, "coin": 200})
    journal = run.current.journal
    stand_by(run, run.current.place_of("smith"))
    tap(run, "e", "e")
    assert isinstance(run.current, Shop)
    tap(run, "up", "e")
    assert journal.owns("whetstone") == 1
    tap(run, "down", "e")
    assert run.scene.names == ("village",)
