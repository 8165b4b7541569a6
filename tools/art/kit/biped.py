"""What two-legged characters share: a skeleton, the way it runs, and skirts that follow it."""

from dataclasses import replace

from tools.art.kit.motion import Gait, wave
from tools.art.kit.part import Part
from tools.art.kit.rig import Joint, Pose, Rig
from tools.art.kit.space import Vector, mix, ramp


def biped(*more: Joint, hip: Vector, ankle: Vector, shoulder: Vector, hand: Vector, neck: Vector) -> Rig:
    """A skeleton from the places of the left side's joints. Knees and elbows lie halfway along straight limbs."""
    body = Rig(
        Joint("root", None, (0, hip[1], 0)),
        Joint("hips", "root", (0, hip[1], 0)),
        Joint("chest", "hips", (0, 0.7 * hip[1] + 0.3 * shoulder[1], 0)),
        Joint("head", "chest", neck),
        Joint("arm.L", "chest", shoulder),
        Joint("forearm.L", "arm.L", mix(shoulder, hand, 0.5)),
        Joint("hand.L", "forearm.L", hand, bends=(0.3, 0, -1)),
        Joint("thigh.L", "hips", hip),
        Joint("shin.L", "thigh.L", mix(hip, ankle, 0.5)),
        Joint("foot.L", "shin.L", ankle, bends=(0.15, 0, 1)),
    )
    return Rig(*body.joints.values(), *more)  # in two steps, since `more` may hang on the right side


def draped(garment: Part, hem: float, waist: float, chest: float) -> Part:
    """Skin a tunic to the spine, and each side of its skirt to that thigh, so that a knee does not come through."""
    x, y, _ = garment.points.T
    below, above, left = ramp(y, waist, hem), ramp(y, waist, chest), ramp(x, -0.1, 0.1)
    weights = {"chest": above, "hips": 1 - above - below, "thigh.L": below * left, "thigh.R": below * (1 - left)}
    return replace(garment, weights=weights)


def running(rig: Rig, gait: Gait, phase: float, lean: float, twist: float) -> Pose:
    """Legs, trunk and head. The shoulders swing `twist` degrees against the hips, and the face stays forward."""
    left_ahead, leg = wave(phase, 0.92), rig.rest("hips")[1]
    return {
        "hips.move": (0.04 * leg * wave(phase, 0.15), leg * (0.045 * wave(2 * phase, 0.75) - 0.11), 0),
        "hips": (0.4 * lean, -0.5 * twist * left_ahead, 0),
        "chest": (0.6 * lean, 1.5 * twist * left_ahead, -3 * wave(phase, 0.25)),
        "head": (3 * wave(2 * phase, 0.4) - 0.8 * lean, -twist * left_ahead, 0),
        **gait.foot("foot.L", rig.rest("foot.L"), phase),
        **gait.foot("foot.R", rig.rest("foot.R"), phase + 0.5),
    }
