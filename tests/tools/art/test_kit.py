import numpy as np
import pytest

from tools.art.kit import shapes, synth
from tools.art.kit.canvas import Canvas
from tools.art.kit.gltf import Model, glb
from tools.art.kit.mesh import join
from tools.art.kit.motion import keyed
from tools.art.kit.paint import Swatch
from tools.art.kit.rig import Joint, Rig, symmetric

GREY = Swatch("#000000", "#ffffff")
LEGS = Rig(
    Joint("root", None, (0, 0.5, 0)),
    Joint("hips", "root", (0, 1, 0)),
    Joint("thigh.L", "hips", (0.1, 1, 0)),
    Joint("shin.L", "thigh.L", (0.15, 0.5, 0.05)),
    Joint("foot.L", "shin.L", (0.1, 0, 0), bends=(0, 0, 1)),
)


def volume(part):
    """Negative for a solid that is inside out."""
    return np.linalg.det(part.points[part.triangles()[0]]).sum() / 6


@pytest.mark.parametrize(
    ("solid", "expected"),
    [
        (shapes.block((1, 2, 3), GREY), 6),
        (shapes.block((1, 2, 3), GREY, bevel=0.02), 6),
        (shapes.block((1, 2, 3), GREY).moved(5).mirrored(), 6),
        (shapes.ball(1, GREY, 48, 24), 4 / 3 * np.pi),
        (shapes.lathe([(0, 1), (3, 0)], GREY, 48), np.pi),
        (shapes.tube([(0, 0, 0, 1), (3, 4, 0, 1)], GREY, 48, flat=0.5), 2.5 * np.pi),
        (shapes.plate(shapes.oval(1, 2, 48), [(0, 1), (1, 1)], GREY), 2 * np.pi),
    ],
)
def test_solids_are_closed_and_face_outward(solid, expected):
    assert volume(solid) == pytest.approx(expected, rel=0.01)


def test_a_boulder_has_no_holes():
    for seed in range(10):
        lump = shapes.boulder(1, GREY, np.random.default_rng(seed), 20)
        edges = [(face[i - 1], face[i]) for face in lump.faces for i in range(3)]
        assert sorted(edges) == sorted((b, a) for a, b in set(edges))
        assert volume(lump) > 2


def test_only_sharp_edges_split_vertices():
    box = shapes.block((1, 1, 1), GREY)
    assert len(join([box]).positions) == 24
    assert len(join([box.smooth()]).positions) == 8


def test_a_neighbour_darkens_the_side_that_faces_it():
    box = shapes.block((1, 1, 1), GREY).shaded(1, 1)
    mesh = join([box, box.scaled((1, 2, 2)).moved(1.3)])
    shades, x = mesh.shades[:24], mesh.normals[:24, 0]
    assert shades[x > 0.9].max() < 0.95 < shades[x < -0.9].min()


def test_a_mark_lies_on_its_part_and_follows_its_joints():
    wall = shapes.block((2, 2, 2), GREY).across({"low": -1, "high": 1})
    mark = shapes.project(shapes.polygon([(0, 0, 0), (0.5, 0, 0), (0, 0.5, 0)], GREY), wall, lift=0.1)
    assert mark.points[:, 2] == pytest.approx(1.1)
    assert mark.weights["high"] == pytest.approx([0.5, 0.5, 0.75])
    with pytest.raises(ValueError, match=r"\(3.000, 0.000\) misses the part"):
        shapes.project(mark.moved(3), wall)


def test_a_limb_reaches_its_goal_with_a_flat_foot_and_a_forward_knee():
    placed = LEGS.place(symmetric({"hips": (20, 0, 0), "hips.move": (0, -0.2, 0), "foot.L.at": (0.3, 0.1, 0.2)}))
    for side, sign in (("L", 1), ("R", -1)):
        knee = np.linalg.multi_dot(
            [placed[name].matrix() for name in ("root", "hips", f"thigh.{side}", f"shin.{side}")]
        )
        foot = knee @ placed[f"foot.{side}"].matrix()
        assert foot[:3, 3] == pytest.approx([0.3 * sign, 0.1, 0.2])
        assert foot[:3, :3] == pytest.approx(np.eye(3))
        assert knee[2, 3] > 0.3


def test_mistakes_in_a_model_are_named():
    with pytest.raises(ValueError, match=r"no channel 'fot\.L'"):
        LEGS.place({"fot.L": (0, 0, 0)})
    with pytest.raises(ValueError, match="follows no joint"):
        glb("loose", Model([shapes.block((1, 1, 1), GREY)], LEGS))


def test_a_keyed_motion_meets_its_keys_without_overshooting():
    motion = keyed({"hips": (1, 0, 0)}, {0.1: {"hips": (9, 0, 0)}, 0.8: {"hips": (10, 0, 0)}})
    pitches = np.array([motion(phase)["hips"][0] for phase in np.linspace(0, 1, 101)])
    assert pitches[[0, 10, 80, 100]] == pytest.approx([1, 9, 10, 1])
    assert (pitches.min(), pitches.max()) == pytest.approx((1, 10))


def test_paint_that_leaves_a_canvas_comes_in_on_the_other_sides():
    canvas = Canvas(np.zeros((16, 16, 3)))
    canvas.fill([(-0.2, -0.2), (0.2, -0.2), (0.2, 0.2), (-0.2, 0.2)], np.ones(3))
    pixels = canvas.pixels()
    assert pixels[::15, ::15].min() == 1
    assert pixels[8].max() == 0


@pytest.mark.parametrize("frequency", [440, 3000])
def test_tones_and_noise_sound_at_their_pitch(frequency):
    t = synth.clock(1)
    for signal in synth.tone(np.full(len(t), frequency)), synth.hiss(np.random.default_rng(0), t, frequency, 0.3):
        power = np.abs(np.fft.rfft(signal)) ** 2
        assert np.average(np.arange(len(power)), weights=power) == pytest.approx(frequency, rel=0.06)
