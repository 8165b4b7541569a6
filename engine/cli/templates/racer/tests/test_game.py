"""Run these with `pytest`. `play` starts a scene with no window and no clock, so a seed decides all that happens."""

import math

import pytest

import game
from game import Race


def start(play, players=1, **settings):
    run = play(Race(players), **settings)
    race = run.current
    run.until(lambda: race.clock >= 0)
    return run, race, race.cars[0]


def put(car, distance, height=1):
    ahead = car.line.direction(distance)
    car.progress, car.rotation = distance, (0, math.atan2(ahead.x, ahead.z), 0)
    car.teleport(car.line.point(distance) + (0, height, 0))


def drive(run, race, car):
    throttle, steer = car.autopilot(race.cars)
    keys = {"w": throttle > -0.5, "s": throttle < -0.8, "a": steer < -0.2, "d": steer > 0.2}
    run.press(*(key for key, is_down in keys.items() if is_down))


def test_a_bot_wins_with_four_keys_and_its_record_is_saved(play, monkeypatch):
    monkeypatch.setattr(game, "LAPS", 2)
    run, race, car = start(play, seed=3)
    car.lane = 0  # where the pads are
    while not race.finished:
        drive(run, race, car)
    assert race.finished == [car]
    assert "boost" in [sound.name for sound in run.sound.played]
    run.until_scene("TitleScreen")
    record = min(car.laps)
    assert play(Race(1)).current.best == record


def test_crossing_the_line_back_and_forth_is_no_lap(play):
    run, _, car = start(play)
    put(car, 3)
    run.press("throttle_minus", steps=75)
    assert car.progress < 0
    run.press("throttle_plus", steps=130)
    assert 0 < car.progress < 50
    assert car.laps == []


def test_dropping_from_the_bridge_gains_nothing(play):
    run, _, car = start(play)
    bridge = car.line.nearest((0, 20, 0))
    put(car, bridge, height=-9)  # on the road below
    run.step(2)
    assert car.progress <= bridge
    assert car.y == pytest.approx(car.line.point(car.progress).y, abs=2)


def test_a_car_that_falls_short_of_the_jump_gets_a_new_run_up(play):
    run, race, car = start(play)
    lake = car.line.nearest(run.owner.world.find("water"))
    put(car, lake)
    run.until(lambda: car.progress < lake - 40, limit=90)
    for _ in range(270):
        drive(run, race, car)
    assert car.progress > lake + 20


def test_two_players_have_their_own_keys_and_views(play):
    run, race, _ = start(play, players=2)
    run.press("up", steps=40)
    assert [car.vehicle.speed > 3 for car in race.cars[:2]] == [False, True]
    run.owner.frame()
    assert run.owner.draw.sprites.texts().count("Lap 1 / 3") == 2
