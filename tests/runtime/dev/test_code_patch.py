"""Each test imports a module, saves an edit of it, and looks at the objects that were alive before."""

import sys
import traceback
from importlib import import_module, invalidate_caches
from textwrap import dedent

import pytest

from engine import EngineError
from engine.runtime.dev import code_diff, code_patch


class Project:
    def __init__(self, folder):
        self._folder, self._live = folder, {}

    def load(self, source, name="rules"):
        (path := self._folder / f"{name}.py").write_text(dedent(source), "utf-8")
        invalidate_caches()
        self._live[name] = code_patch.LiveModule(import_module(name), path.read_bytes())
        return sys.modules[name]

    def edit(self, *pairs, name="rules"):
        """Return what needs a restart."""
        path = self._folder / f"{name}.py"
        text = path.read_text("utf-8")
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        path.write_text(text, "utf-8")
        modules = [
            code_diff.Module(each, "", live.module.__file__, live.source if each == name else None)
            for each, live in self._live.items()
        ]
        return code_patch.apply([(self._live[patch.module], patch) for patch in code_diff.plan(modules)])


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return Project(tmp_path)


KINDS = """
    import functools
    registry = []

    def timed(function):
        def wrapper(*arguments):
            return function(*arguments)
        return wrapper

    def plain(): return 1

    @timed
    def decorated(): return 1

    @registry.append
    def registered(): return 1

    @functools.cache
    def cached(): return 1

    def make(offset):
        def closure(): return 1 + offset
        return closure, lambda: 1 + offset

    class Hero:
        def method(self): return 1
        def __private(self): return 1
        def through(self): return self.__private()
        @property
        def level(self): return 1
        @staticmethod
        def static(): return 1
        @classmethod
        def made(cls): return 1
        class Inner:
            def method(self): return [1 for _ in "x"][0]
"""


def test_every_kind_of_function_that_is_already_held_follows_again_and_again(project):
    rules = project.load(KINDS)
    hero = rules.Hero()
    held = [rules.plain, rules.decorated, *rules.registry, rules.cached, *rules.make(0), hero.method, hero.through]
    held += [lambda: hero.level, hero.static, hero.made, hero.Inner().method]
    for old, new in (("1", "2"), ("2", "3"), ("3", "1")):
        assert {call() for call in held} == {int(old)}
        assert project.edit(old, new, "import functools", "\nimport functools") == []
    assert len(rules.registry) == 1


def test_a_closure_that_has_only_moved_follows_a_later_edit(project):
    rules = project.load("def make():\n    return lambda: 'a', lambda: 'b'\n")
    first, second = rules.make()
    for _ in range(3):
        project.edit("def make", "# a comment\ndef make")
    assert project.edit("'b'", "'c'") == []
    assert (first(), second()) == ("a", "c")


def test_a_new_lambda_does_not_take_the_place_of_an_old_one(project):
    rules = project.load("def make():\n    return [lambda: 'a', lambda: 'b']\n")
    held = rules.make()
    project.edit("[lambda", "[lambda: 'new', lambda")
    assert [each() for each in held + rules.make()] == ["a", "b", "new", "a", "b"]
    (reason,) = project.edit("lambda: 'a'", "lambda: 'x', lambda: 'y'")
    assert "make.<locals>.<lambda> cannot be changed" in reason
    assert held[0]() == "a"


def test_tracebacks_have_the_new_lines(project):
    rules = project.load("def fail():\n    raise KeyError\n")
    project.edit("def fail", "\n\n\ndef fail")
    with pytest.raises(KeyError) as caught:
        rules.fail()
    assert traceback.extract_tb(caught.tb)[-1].line == "raise KeyError"


def test_methods_and_classes_come_and_go(project):
    rules = project.load("""
        class Base:
            def speed(self): return 1
            def size(self): return 1
        class Hero(Base):
            def size(self): return 5
            def speed(self, factor=2): return factor
    """)
    hero = rules.Hero()
    bound = hero.speed
    new = """
    @property
    def twice(self): return super().speed() * 2
    @twice.setter
    def twice(self, value): self.__kept = value"""
    reasons = project.edit(
        "\n    def size(self): return 5", new, "return factor", "return factor + super().speed()\nclass New: x = 3"
    )
    hero.twice = 7
    assert (reasons, hero.size(), hero.twice, hero._Hero__kept, bound(), rules.New.x) == ([], 1, 2, 7, 3, 3)
    assert project.edit("factor=2", "factor=20", "factor + super().speed()", "-factor") == []
    assert (bound(), hero.speed(1), isinstance(hero, rules.Hero)) == (-20, -1, True)


def test_a_constant_reaches_all_that_was_made_from_it(project):
    settings = project.load("SPEED = 2\nDOUBLE = SPEED * 2\n", "settings")
    star = project.load("from settings import *\n", "star")
    rules = project.load("""
        import settings
        from settings import DOUBLE as D
        from star import SPEED
        TOP = max(D, 0) + settings.SPEED
        class Hero:
            speed = SPEED
            def run(self, pace=D, *, top=TOP): return pace, top
    """)
    run = rules.Hero().run
    assert project.edit("= 2", "= 5", name="settings") == []
    assert (settings.DOUBLE, star.SPEED, rules.D, rules.Hero.speed, run()) == (10, 5, 10, 5, (10, 15))


def test_state_is_kept_and_nothing_runs_twice(project):
    rules = project.load("""
        START = 3
        log = []
        lives = START
        gravity = 9
        CACHE = {}
        log.append("started")
        def play(): return 1
    """)
    rules.lives, rules.CACHE["a"] = 1, 1
    assert project.edit("return 1", "return 2", "= 9", "= 4") == []
    assert (rules.lives, rules.gravity, rules.CACHE, rules.log) == (1, 4, {"a": 1}, ["started"])


@pytest.mark.parametrize(
    ("source", "old", "new", "reason"),
    [
        ("import dataclasses\n@dataclasses.dataclass\nclass A:\n    x: int = 1\n", "1", "2", "the fields of A"),
        (
            "import dataclasses\n@dataclasses.dataclass\nclass A:\n    x: int\n    y: int\n",
            "    y: int\n",
            "",
            "fields",
        ),
        ("import enum\nclass A(enum.Enum):\n    X = 1\n", "1", "1\n    Y = 2", "the fields of A"),
        ("class A: pass\nclass B: pass\n", "B", "B(A)", "the bases or decorators of B"),
        ("print(1)\n", "1", "2", "runs only once"),
        ("hero = list('a')\n", "'a'", "'b'", "hero is set only once"),
        ("MOST = 1\nlives = MOST\n", "1", "2", "lives is set only once"),
        ("def patrol():\n    yield 1\nrunning = patrol()\n", "1", "2", "patrol is running"),
        ("def make(a, b):\n    return lambda: a\nheld = make(1, 2)\n", ": a", ": a + b", "cannot be changed"),
    ],
)
def test_what_cannot_be_patched_says_so(project, source, old, new, reason):
    project.load(source)
    assert any(reason in each and "rules.py:" in each for each in project.edit(old, new))


def test_a_save_that_fails_changes_nothing_and_the_next_one_applies_whole(project):
    rules = project.load("A = 1\nclass Hero:\n    size = 1\n    def speed(self): return 1\nB = 0\n")
    with pytest.raises(EngineError, match=r"rules\.py:5:\d+: SyntaxError: .*\n +B = \(\n +\^"):
        project.edit("1", "2", "B = 0", "B = (")
    with pytest.raises(NameError):
        project.edit("B = (", "B = missing")
    assert (rules.A, rules.Hero.size, rules.Hero().speed()) == (1, 1, 1)
    project.edit("missing", "A")
    assert (rules.A, rules.Hero.size, rules.Hero().speed(), rules.B) == (2, 2, 2, 2)


def test_a_file_as_windows_saves_it_is_no_change(project, tmp_path):
    rules = project.load("NAME = '늑대'\nlog = []\nlog.append(1)\n")
    (tmp_path / "rules.py").write_bytes((tmp_path / "rules.py").read_bytes().replace(b"\n", b"\r\n"))
    assert project.edit("NAME", "\ufeffNAME") == []
    assert (rules.NAME, rules.log) == ("늑대", [1])
