"""The vkd3d runner must be able to fail: a wrong pixel, a shader that does not compile, and one that should not."""

from engine.d3d import Device
from tools.conformance import vkd3d

TEST = """
[pixel shader todo]
float4 u;
float4 main() : sv_target { return u; }

[test]
uniform 0 float4 1 2 3 4
if(sm<4) uniform 0 float 9
draw quad
probe (0, 0, 640, 480) rgba (1, 2, 3, 4)
todo probe (5, 5) rgba (1.0000001, 2, 3, 4) 1
probe (5, 5) rgba (1.0000001, 2, 3, 4)

% The picture of the shader above must not count for this one.
[pixel shader fail(sm>=6)]
float4 main() : sv_target { return missing; }

[test]
draw quad
probe (0, 0) rgba (1, 2, 3, 4)

[pixel shader fail]
float4 main() : sv_target { return missing; }

[pixel shader fail(sm>=4&sm<6)]
float4 main() : sv_target { return 0; }
"""


def test_the_runner_counts_each_kind_of_failure(tmp_path, driver):
    (tmp_path / "own.shader_test").write_text(TEST)
    complaints = []
    with Device(driver) as device:
        score = vkd3d.run(tmp_path / "own.shader_test", vkd3d.Canvas(device), complaints.append)
    assert score == {"probes": 4, "right": 2, "invalid": 2, "refused": 1, "valid": 2, "compiled": 1}
    assert len(complaints) == 3
