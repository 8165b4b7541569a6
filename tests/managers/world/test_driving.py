import math

import pytest

from tests.managers.world.test_physics import make_car


def drive(owner, car, steps, *inputs, **tuning):
    for _ in range(steps):
        car.drive(*inputs, **tuning)
        owner.step()


@pytest.mark.parametrize("mass", [1, 1500])
def test_the_throttle_reaches_the_top_speed_then_brakes_then_reverses(owner, world, mass):
    car, _ = make_car(world, mass)
    drive(owner, car, 240, 1, 0, acceleration=10, top_speed=12)
    assert car.speed == pytest.approx(12, abs=0.1)
    drive(owner, car, 30, -1, 0, acceleration=10, top_speed=12)
    assert car.speed == pytest.approx(12 - 1.5 * 9.81 / 2, abs=1)  # as hard as the grip allows
    drive(owner, car, 120, -5, 0, acceleration=10, top_speed=12)
    assert car.speed == pytest.approx(-4, abs=0.1)
    drive(owner, car, 150, 0, 0, acceleration=10)
    assert abs(car.speed) < 0.05


@pytest.mark.parametrize(("drift", "least", "most"), [(False, 0, 10), (True, 12, 40)])
def test_full_steering_at_speed_slides_by_a_bounded_angle_and_recovers(owner, world, drift, least, most):
    car, _ = make_car(world)
    owner.step(30)
    car.chassis.velocity = (0, 0, 30)
    angles = []
    for _ in range(120):
        drive(owner, car, 1, 1, 1, drift=drift)
        angles.append(math.degrees(math.atan2(-car.slip, car.speed)))
    assert least < max(angles) < most
    assert car.chassis.x > 15
    assert car.chassis.up.y > 0.95
    drive(owner, car, 60, 1, 0)
    assert abs(car.slip) < 0.1


@pytest.mark.parametrize(("stability", "is_upright"), [(1, True), (0, False)])
@pytest.mark.parametrize(("height", "spin"), [(0.3, (0, 0, 0)), (5, (0.3, 2, 0.2))])
def test_stability_control_puts_it_on_its_wheels(owner, world, stability, is_upright, height, spin):
    car, _ = make_car(world)
    car.stability = stability
    world.restore(world.snapshot())
    car.chassis.y, car.chassis.roll, car.chassis.angular_velocity = height, math.pi, spin
    owner.step(180)
    assert all(car.wheels_on_ground) == is_upright


def test_a_parked_car_falls_asleep(owner, world):
    car, _ = make_car(world)
    drive(owner, car, 300, 0, 0)
    assert car.chassis.sleeping
    drive(owner, car, 30, 1, 0)
    assert car.speed > 2
