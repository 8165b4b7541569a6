"""`shader debug` and `shader history`, and the manual's account of them."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from engine.base.errors import EngineError
from engine.cli import main
from engine.runtime.screenshots import write_png
from engine.testing import run_shader
from tests.manual import python_blocks
from tests.processes import ROOT
from tests.support import pixels

PAGE = ROOT / "docs" / "debugger.md"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for example in (ROOT / "docs" / "examples").glob("lanterns.*"):
        shutil.copy(example, ".")

    def command(line):
        status = main(["shader", *shlex.split(line)])
        return status, *capsys.readouterr()

    return command


def test_the_manual_s_bug_is_found_as_it_says_and_its_cure_works(run):
    command, printed = re.search(
        r"```console\n\$ emberframe shader (debug .*?)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL
    ).groups()
    assert run(command) == (0, printed, "")
    assert np.isnan(run_shader("lanterns.hlsl", size=(32, 18), driver="soft")).any()
    old, new = re.search(r"```diff\n-(.*)\n\+(.*)\n", PAGE.read_text("utf-8")).groups()
    Path("lanterns.hlsli").write_text(Path("lanterns.hlsli").read_text().replace(old, new))
    assert np.isfinite(run_shader("lanterns.hlsl", size=(32, 18), driver="soft")).all()


def test_constants_pictures_macros_and_the_resolution_reach_the_shader(run):
    write_png(Path("red.png"), np.uint8([[[255, 51, 0, 255]]]))
    Path("a.hlsl").write_text(
        "float2 iResolution; float3 tint; bool on; Texture2D map;\n"
        "float4 Paint() : SV_Target { return float4(iResolution.x, tint.y * on, map.Load(0).g, GAIN); }"
    )
    status, out, _ = run(
        "debug a.hlsl -E Paint -D GAIN=7 --pixel 9,0 --size 10x1 --set tint=1,.5,0 --set on=true --texture map=red.png"
    )
    assert (status, out.splitlines()[-1]) == (0, "Pixel 9,0 gives SV_Target0 = (10, 0.5, 0.2, 7).")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("debug lanterns.hlsl", 2, "Missing option '--pixel'"),
        ("debug lanterns.hlsl --pixel 3", 2, "'3' is not a pixel; use X,Y"),
        ("debug lanterns.hlsl --pixel 1280,0", 1, "pixel 1280,0 is outside the 1280x720 picture"),
        ("debug lanterns.hlsl --pixel 0,0 --set glow", 2, "'glow' is not NAME=VALUE"),
        ("debug lanterns.hlsl --pixel 0,0 --set glow=high", 2, "glow=high has no value"),
        ("debug lanterns.hlsl --pixel 0,0 --set glow=1", 1, "glow"),
        ("debug lanterns.hlsl --pixel 0,0 --texture map=none.png", 1, "none.png"),
        ("debug lanterns.hlsli --pixel 0,0", 1, "there is no function 'main'"),
        ("debug none.spv --pixel 0,0", 1, "none.spv"),
        ("history --scene vilage --pixel 0,0", 2, "village"),
    ],
)
def test_a_mistake_gets_one_message(run, line, status, message):
    got, out, err = run(line)
    assert (got, out) == (status, "")
    assert message in err


@pytest.mark.slow
def test_a_frame_s_history_ends_in_the_screenshot_s_colour(run):
    flags = "--scene village --size 160x90 --seed 3"
    assert main(f"play {flags} --headless --driver soft --frames 4 --screenshot frame.png".split()) == 0
    status, out, _ = run(f"history {flags} --frame 4 --pixel 80,60 --trace 0")
    history, trace = out.split("\nTrace of [0]\n")
    assert status == 0
    assert re.findall(r"colour .*(\(.*?\))", history)[-1] == str((*pixels("frame.png")[60, 80].tolist(), 255))
    assert re.search(r"shaded +(\(.*\))", history)[1] in trace.splitlines()[-1]
    assert "terrain: " in history
    assert "has no entry 99" in run(f"history {flags} --frame 4 --pixel 80,60 --trace 99")[2]


@pytest.mark.slow
def test_the_manual_s_tests_pass(play, run):
    names = {}
    exec("\n".join(python_blocks(PAGE)), names)
    names["test_the_sky_is_drawn_behind_the_ground"](play)
    names["test_the_glow_of_the_nearest_lantern"]()


@pytest.mark.slow
def test_a_history_needs_soft_and_a_game_that_stands_still(play):
    with pytest.raises(EngineError, match='needs the soft driver, not null; pass driver="soft"'):
        play("village").pixel_history(0, 0)
    game = play("village", driver="soft", size=(160, 90), steps=4)
    history = game.pixel_history(80, 60)
    game.step()
    with pytest.raises(EngineError, match="has moved on"):
        history[0].trace()
