"""The processor that a packed game compiles for."""

import pytest

from engine.native.machine import Host, common_level

V3 = "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"
LINUX = "x86_64-unknown-linux-gnu"


@pytest.mark.parametrize(
    ("author", "player"),
    [
        ((LINUX, "znver4", f"+avx512f,{V3}"), (LINUX, "haswell", f"{V3},-avx512f")),
        (("arm64-apple-darwin25.1.0", "apple-m4", "+sme"), ("arm64-apple-darwin23.6.0", "apple-m1", "")),
    ],
)
def test_two_usual_machines_share_their_code(author, player):
    assert common_level(Host("20", *author)) == common_level(Host("20", *player))


@pytest.mark.parametrize(
    "found",
    [
        Host("20", LINUX, "ivybridge", "+avx,+f16c,-avx2"),
        Host("20", LINUX, "haswell", V3.replace("+bmi2", "-bmi2")),  # as in some virtual machines
        Host("20", LINUX, "generic", ""),
        Host("20", "aarch64-unknown-linux-gnu", "cortex-a76", "+neon"),
    ],
)
def test_any_other_compiles_for_itself(found):
    assert common_level(found) == found
