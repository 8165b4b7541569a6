import os
import pickle
import subprocess
import sys
import time
from functools import partial

import pytest

from engine import EngineError
from engine.runtime import compile_process
from engine.runtime.compile_process import CompileProcess
from tests.processes import wait_for


@pytest.fixture
def process():
    process = CompileProcess(warm_up=os.getpid)
    yield process
    process.close()


def finish(process):
    results = []
    wait_for(lambda: results.append(process.collect()) or not process.busy)
    return [result for result in results if result]


def answer(process, job):
    process.submit("job", job)
    ((_, result),) = finish(process)
    return result()


def test_jobs_run_in_another_process(process):
    assert answer(process, os.getpid) != os.getpid()


def test_only_the_last_job_of_a_name_is_answered(process):
    for name, value in ["a1", "b1", "a2", "a3"]:
        process.submit(name, partial(int, value))
    assert {name: result() for name, result in finish(process)} == {"a": 3, "b": 1}


def test_a_crash_is_an_error_and_the_next_job_runs(process):
    with pytest.raises(EngineError, match="crashed"):
        answer(process, partial(os._exit, 1))
    assert answer(process, partial(int, "7")) == 7


def test_a_hang_is_an_error_and_the_next_job_runs(process, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(compile_process, "TIMEOUT", 0.2)
        with pytest.raises(EngineError, match="was stopped"):
            answer(process, partial(time.sleep, 600))
    assert answer(process, partial(int, "7")) == 7


def test_it_ends_quietly_if_the_game_dies_during_a_job():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", compile_process.__name__], **pipes) as child:
        child.stdout.close()
        child.stdin.write(2 * pickle.dumps(os.getpid))
        child.stdin.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)
