import shutil

import pytest

from engine.render.gpu import precompiled

EFFECT = """
#include "tint.hlsli"
float4 Paint() : SV_Target { return Tint * GAIN; }
technique T { pass { PixelShader = compile ps_5_0 Paint(); } }
"""
DEFINES = (("GAIN", "2"),)


@pytest.fixture
def moved(tmp_path):
    (author := tmp_path / "the_author").joinpath("includes").mkdir(parents=True)
    (author / "paint.fx").write_text(EFFECT)
    (author / "includes" / "tint.hlsli").write_text("float4 Tint;")
    precompiled.write(author, [("paint.fx", DEFINES)], "includes")
    return shutil.move(author, tmp_path / "player")


def test_an_effect_is_found_wherever_its_folder_has_gone(moved):
    effect = precompiled.find(moved / "paint.fx", DEFINES, moved)
    assert set(effect.files) == {str(moved / "paint.fx"), str(moved / "includes" / "tint.hlsli")}
    assert "Tint" in effect.parameters
    assert precompiled.find(moved / "paint.fx", (), moved) is None
    assert b"the_author" not in (moved / "emberframe-shaders.bin").read_bytes()


@pytest.mark.parametrize("name", ["paint.fx", "includes/tint.hlsli", "emberframe-shaders.bin"])
def test_after_an_edit_or_damage_it_is_not(moved, name):
    (moved / name).write_text("// changed")
    assert precompiled.find(moved / "paint.fx", DEFINES, moved) is None
