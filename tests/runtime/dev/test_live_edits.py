"""A game's Python is edited while it runs, in this process."""

import pytest

from engine import cResourceMgr
from tests.processes import wait_for

GAME = """
from engine import Game, Scene
from tuning import RATE

class Count(Scene):
    def enter(self):
        self.count = self.ticks = 0
        self.owner.time.every(0, self.tick)

    def tick(self):
        self.ticks += 1

    def step(self, dt):
        gain = RATE
        self.count += gain

    def draw(self, draw, alpha):
        self._drawn = "old"

GAME = Game("Count", scenes={"count": Count})
"""


@pytest.fixture
def owner(tmp_path):
    (tmp_path / "counting.py").write_text(GAME)
    (tmp_path / "tuning.py").write_text("RATE = 1\n")
    with cResourceMgr.instance(game=tmp_path / "counting.py", headless=True, driver="null", dev=True) as owner:
        owner.run(frames=2)
        yield owner


@pytest.fixture
def save(owner, tmp_path):
    def save(old, new, name="counting.py"):
        text = (tmp_path / name).read_text()
        assert old in text
        code, outcomes = owner.dev_tools.code, []
        error, patched = code.error, code.patched.subscribe(lambda: outcomes.append(True))
        (tmp_path / name).write_text(text.replace(old, new))
        wait_for(lambda: owner.frame() or outcomes or code.error != error, pause=0.005)
        patched.release()
        owner.frame()

    return save


def gain(owner):
    before = owner.scene.current.count
    owner.frame()
    return owner.scene.current.count - before


def test_a_method_and_an_imported_constant_change_while_the_state_stays(owner, save):
    scene = owner.scene.current
    save("+= gain", "+= gain * 10")
    assert gain(owner) == 10
    save("1", "3", "tuning.py")
    assert (gain(owner), owner.scene.current, scene.ticks) == (30, scene, owner.time.steps)
    assert not owner.dev_tools.code.unpatchable


def test_a_syntax_error_shows_and_leaves_the_old_code_running(owner, save):
    save("+= gain", "+= (gain * 10")
    assert ("counting.py:15" in owner.dev_tools.code.error, gain(owner)) == (True, 1)
    save("* 10", "* 10)")
    assert (owner.dev_tools.code.error, gain(owner)) == ("", 10)


@pytest.mark.parametrize(
    ("good", "bad", "shown"),
    [
        ("+= gain", "+= gain / 0", "gain = 1"),
        ("ticks += 1", "ticks += 1 / 0", "in Count.tick"),
        ('= "old"', "= 1 / 0", "alpha = 1.0"),
    ],
)
def test_an_exception_pauses_until_the_next_good_save(owner, save, caplog, good, bad, shown):
    save(good, bad)
    steps = owner.time.steps
    owner.step(5)
    owner.frame()
    (report,) = [message for message in caplog.messages if "ZeroDivisionError" in message]
    assert (owner.time.steps, shown in report) == (steps, True)
    with pytest.raises(ZeroDivisionError):  # a run that ends while paused must not look like a success
        owner.run(frames=1)
    save(bad, good)
    ticks = owner.scene.current.ticks
    assert (gain(owner), owner.scene.current.ticks, owner.dev_tools.error_pause.report) == (1, ticks + 1, "")


def test_an_edit_of_enter_says_that_it_needs_a_replay(owner, save, caplog):
    save("ticks = 0", "ticks = 5")
    assert "counting.py:6: Count.enter has run already; press F9" in caplog.text
