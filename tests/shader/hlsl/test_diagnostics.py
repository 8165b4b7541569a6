"""Each snapshot holds one or more source files, then the full text that checking the first of them gives.

After a deliberate change, run with EMBERFRAME_UPDATE_SNAPSHOTS=1 and read the differences.
"""

import os
import pickle
import re
from pathlib import Path

import pytest

from engine import shader

SNAPSHOTS = sorted((Path(__file__).parent / "snapshots").glob("*.txt"))
DIVIDER = "=== messages\n"


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.stem)
def test_the_full_text(snapshot, tmp_path, monkeypatch, caplog):
    sources, _, expected = snapshot.read_text(encoding="utf-8").partition(DIVIDER)
    _, *pieces = re.split(r"^=== (.+)\n", sources, flags=re.MULTILINE)
    monkeypatch.chdir(tmp_path)
    for name, text in zip(pieces[::2], pieces[1::2], strict=True):
        Path(name).write_text(text, encoding="utf-8")
    try:
        shader.check_file(pieces[0])
        found = "\n".join(caplog.messages) + "\n"
    except shader.ShaderError as error:
        found = f"{error}\n"
    if os.environ.get("EMBERFRAME_UPDATE_SNAPSHOTS"):
        snapshot.write_text(sources + DIVIDER + found, encoding="utf-8", newline="\n")
    else:
        assert found == expected


def test_an_error_survives_the_trip_from_another_process():
    with pytest.raises(shader.ShaderError) as caught:
        shader.compile_source("float4 main() : SV_Target { a; b; return 0; }", name="two.hlsl")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert str(copy) == str(caught.value)
    assert str(copy).count("error:") == 2
    assert copy.position == ("two.hlsl", 1, 29)


def test_errors_stop_at_twenty():
    with pytest.raises(shader.ShaderError, match="too many errors") as caught:
        shader.compile_source("void f() {\n" + "nothing;\n" * 100 + "}")
    assert str(caught.value).count("error:") == 20


@pytest.mark.parametrize(
    ("stage", "message"),
    [("gs_5_0", "geometry shaders are not"), ("hs", "tessellation shaders are not"), ("frag", "no stage 'frag'")],
)
def test_other_stages_are_refused_by_name(stage, message):
    with pytest.raises(shader.ShaderError, match=message):
        shader.compile_source("void main() {}", stage=stage)


def test_a_missing_entry_point_lists_the_likely_ones():
    with pytest.raises(shader.ShaderError, match=r"no function 'main'.*choose from Paint$"):
        shader.compile_source("float helper() { return 1; } float4 Paint() : SV_Target { return 0; }")
