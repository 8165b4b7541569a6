import pytest

from engine.runtime.pacing import MAX_STEPS_PER_FRAME, Pacer


class Clock:
    now = 0.0

    def __call__(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds + 0.001  # sleepers wake late


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def pacer(clock):
    pacer = Pacer(clock, clock.sleep)
    assert pacer.steps_due() == 1
    return pacer


@pytest.mark.parametrize("rate", [24, 60, 144, 1000])
def test_any_frame_rate_gives_sixty_steps_a_second(clock, pacer, rate):
    steps = 0
    for _ in range(rate * 10):
        clock.now += 1 / rate
        steps += pacer.steps_due()
    assert steps + pacer.alpha == pytest.approx(600)


def test_a_stall_is_not_made_up_for(clock, pacer):
    clock.now += 30
    assert pacer.steps_due() == MAX_STEPS_PER_FRAME
    clock.now += 0.001
    assert pacer.steps_due() <= 1


def test_the_limiter_holds_its_rate_despite_late_wake_ups(clock, pacer):
    for _ in range(100):
        pacer.limit(50)
    assert clock.now == pytest.approx(2, abs=0.01)
    pacer.limit(0)
    assert clock.now == pytest.approx(2, abs=0.01)
