"""The fuzzer's own property, on a few seeded inputs: whatever the bytes, a reader raises nothing but `EngineError`."""

import json
from importlib.util import find_spec
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.outside import missing
from tests.processes import python
from tests.support import slow
from tools.fuzz.framing import repaired
from tools.fuzz.mutation import Mutator
from tools.fuzz.targets import TARGETS, Seedbed, Target


@pytest.fixture(scope="module", params=TARGETS)
def target(request):
    return TARGETS[request.param]


@pytest.fixture(scope="module")
def seedbed(target, tmp_path_factory):
    return Seedbed(target, tmp_path_factory.mktemp("seedbed"))


def test_every_seed_is_accepted(seedbed):
    assert [name for name, content in seedbed.seeds.items() if not seedbed.accepts(name, content)] == []


@pytest.mark.parametrize("examples", [10, slow(300)])
def test_a_damaged_seed_is_read_or_refused(target, seedbed, examples):
    mutator, outcomes = Mutator(target, seedbed.seeds), set()

    @settings(max_examples=examples, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(seedbed.names), st.lists(st.integers(), max_size=3), st.integers(0), st.binary(max_size=4))
    def check(name, edits, place, noise):
        content = seedbed.seeds[name]
        for seed in edits:
            content = mutator.mutate(name, content, Random(seed))
        outcomes.add(seedbed.accepts(name, content))
        place %= len(content) + 1
        outcomes.add(seedbed.accepts(name, repaired(content[:place] + noise + content[place + len(noise) :])))

    check()
    assert outcomes == {True, False}


def test_any_other_error_is_a_fault(tmp_path):
    with pytest.raises(ValueError, match="invalid literal"):
        Seedbed(Target(lambda path: int(path.read_text()), lambda: {"a": b"1"}, ""), tmp_path).accepts("a", b"one")


@pytest.mark.slow
def test_the_command(tmp_path):
    if not (find_spec("atheris") and find_spec("coverage")):
        missing("needs the fuzz extra")
    row = python("-m", "tools.fuzz", "sound", "--seconds", "1", "--work", tmp_path).splitlines()[-1]
    assert row.startswith("| `sound` | 1 |")
    assert len(list((tmp_path / "sound/corpus").iterdir())) > len(TARGETS["sound"].seeds())


def _save(**changes):
    data = {"name": "", "level": 1, "health": 1, "position": [0, 0, 0], "explored": [], "bag": {}} | changes
    return json.dumps({"format": 1, "version": 1, "data": data}).encode()


@pytest.mark.parametrize(
    ("content", "is_accepted"),
    [
        (_save(position=[0, 0, -(10**30)]), True),
        (_save(position=[0, 0, 10**400]), False),
        (_save(position=[0, 0, 1e39]), False),
        (_save(position=[0]), False),
        (b'{"format": 1, "version": 1, "data": null}', False),
    ],
    ids=["long integer", "vast integer", "vast float", "short vector", "no data"],
)
def test_saves_that_fuzzing_found(tmp_path, content, is_accepted):
    assert Seedbed(TARGETS["save"], tmp_path).accepts("edited.json", content) is is_accepted


def test_a_signalling_nan_in_an_image_is_no_fault(tmp_path):
    seedbed = Seedbed(TARGETS["image"], tmp_path)
    header = seedbed.seeds["array.dds"][:148]
    assert seedbed.accepts("array.dds", header + b"\x01\x7c" * 200)
