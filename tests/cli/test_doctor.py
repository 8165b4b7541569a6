import re

import pytest

from engine.base.errors import EngineError
from engine.cli import doctor, main, probes


@pytest.mark.slow
def test_a_bare_machine_is_told_what_to_mend(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EMBERFRAME_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setenv("EMBERFRAME_FONTS", "")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert main(["doctor"]) == 0
    said = capsys.readouterr().out
    assert re.findall(r"^(\w+) +missing.*\n +-> ", said, re.MULTILINE)[-3:] == ["Audio", "Fonts", "Caches"]
    assert re.search(r"Display +missing", said)
    assert re.search(r"Auto takes +ok +(gl|soft) headless", said)


def test_an_engine_error_becomes_a_cause_and_a_remedy(monkeypatch):
    def refuse():
        raise EngineError("it is gone; fetch it")

    monkeypatch.setitem(probes.PROBES, "OpenGL", refuse)
    assert probes._answer("OpenGL") == (False, "it is gone", "fetch it")


def test_a_probe_that_crashes_is_a_finding_and_no_driver_is_status_1(monkeypatch, capsys):
    monkeypatch.setattr(doctor, "PROBES", ["Auto takes"])
    monkeypatch.setattr(doctor.probes, "__name__", "a_module_that_is_not_there")
    assert main(["doctor"]) == 1
    assert re.search("Auto takes +missing +the check crashed: .*No module named", capsys.readouterr().out)
