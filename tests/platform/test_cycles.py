"""Opening and closing all that the platform has, again and again."""

import sys

import pytest

from engine import OptionsScreen, cResourceMgr
from tests.outside import virtual_display
from tests.processes import usage
from tests.support import steady, write_files


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_200_cycles_with_a_window_sound_and_fonts_keep_usage_flat(tmp_path, monkeypatch):
    files = {"sounds/hit.wav": steady(0.2), "sounds/tune.wav": steady(9), "text/ko.toml": 'title = "잿더미"'}
    assets = write_files(tmp_path, files)
    with virtual_display() as display:
        monkeypatch.setenv("DISPLAY", display)
        for cycle in range(200):
            with cResourceMgr.instance(driver="null", assets=assets, size=(320, 180)) as owner:
                assert owner.sound.audible
                owner.option["language"] = "ko"
                owner.start(OptionsScreen())
                owner.sound.play("hit", pitch=1.5)
                owner.sound.play_music("tune")
                owner.frame()
            if cycle == 19:
                early = usage()
        growth = [late / then for late, then in zip(usage(), early, strict=True)]
    assert max(growth) < 1.05, growth
