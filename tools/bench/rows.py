"""Every benchmark of the project, with its target."""

from pathlib import Path

from tools.bench import draws, fight, launch, soft, village
from tools.bench.horde.likeness import MOST_PERCENT, TOLERANCE
from tools.bench.row import Figure, Program, Row

_LABELS = {"emberframe": "Emberframe", "panda3d": "Panda3D", "moderngl": "moderngl"}


def headline_rows(model: Path | None) -> list[Row]:
    """Those of docs/performance.md. With no `model`, the animated mob is our wolf."""
    return [
        *_horde_rows(model),
        *_step_rows(),
        *draws.ROWS,
        *fight.ROWS,
        *launch.ROWS,
        *village.ROWS,
        *village.PRESET_ROWS,
    ]


def other_rows() -> list[Row]:
    """Those whose figures stand in the manual beside what they measure. Each program repeats its work by itself."""
    compiler, latency, stall = Program("compiler"), Program("reload", ("latency",)), Program("reload", ("stall",))
    reloads, cycles = Program("reload", ("soak", "--reloads=150")), Program("cycles", ("--cycles=40",))
    glslang, small = Figure("glslang, SPIRV-Cross", compiler, "glslang_ms"), Figure("200 lines", compiler, "small_ms")
    return [
        Row("compiler", "A 200-line shader, from HLSL to GLSL", _ours(compiler, "ours_ms"), glslang, 1),
        Row("compiler-large", "Ten times that source", _ours(compiler, "large_ms"), small, 12),
        Row("reload", "From saving a small shader to its pixels", _ours(latency, "small_median_ms"), None, 250),
        Row(
            "reload-standard",
            "The standard material, without the driver's work",
            _ours(latency, "standard_without_driver_median_ms"),
            None,
            500,
        ),
        Row("reload-stall", "The most that its reloads add to a frame", _ours(stall, "standard_worst_ms"), None, 5),
        Row("reload-growth", "Growth over 150 reloads", _ours(reloads, "worst_growth_percent"), None, 5, "%"),
        Row(
            "cycles",
            "Growth over 40 starts and ends of the engine",
            _ours(cycles, "worst_growth_percent"),
            None,
            5,
            "%",
        ),
        *soft.ROWS,
        *_limits_rows(),
        Row("scene-test", "A test of 120 steps of `field`", _ours(Program("scene_test"), "median_s"), None, 0.3, "s"),
    ]


def _horde_rows(model: Path | None) -> list[Row]:
    def row(name: str, work: str, rival: str, most: float, *flags: str, drawing: bool) -> Row:
        ours, theirs = (_horde(peer, *flags, drawing=drawing) for peer in ("emberframe", rival))
        return Row(name, work, ours, theirs, most)

    boxes, skinned = "--mobs=10000", ("--mobs=1000", f"--model={model.resolve()}" if model else "--model")
    mobs = f"1,000 animated mobs (`{model.name if model else 'wolf.glb'}`)"
    likeness = _ours(Program("horde.likeness"), "differing_percent")
    return [
        row("boxes-off", "10,000 boxes, drawing off", "panda3d", 1 / 50, boxes, "--frames=100", drawing=False),
        row("models-off", f"{mobs}, drawing off", "panda3d", 1 / 50, *skinned, "--frames=100", drawing=False),
        row("boxes", "10,000 boxes, drawn at 1280x720", "moderngl", 1.25, boxes, "--frames=60", drawing=True),
        row("models", f"{mobs}, drawn", "panda3d", 1, *skinned, "--frames=20", drawing=True),
        Row("likeness", f"Pixels over {TOLERANCE} levels from moderngl's boxes", likeness, None, MOST_PERCENT, "%"),
    ]


def _step_rows() -> list[Row]:
    small, large = Program("step", ("--mobs=10000",)), Program("step", ("--mobs=100000",))
    boxes = Figure("Panda3D, 1,000 boxes", Program("horde", ("--peer=panda3d", "--mobs=1000"), drawing=False))
    return [
        Row("step", "A step of 10,000 mobs with all their AI", _ours(small, "mean_ms"), boxes, 1),
        Row("step-large", "A step of 100,000", _ours(large, "mean_ms"), Figure("10,000 mobs", small, "mean_ms"), 12),
        Row("step-memory", "Its memory for each mob", _ours(large, "bytes_a_mob"), None, 1000, "B"),
    ]


def _limits_rows() -> list[Row]:
    """A case of each family, since all of them take minutes."""
    refusals = Program("limits", ("many_csv_rows", "many_nodes", "many_xml_objects", "doubling_macros"))
    growth = Program("limits.growth", ("table-csv", "gltf", "map-tiles", "hlsl"))
    return [
        Row("limits", "The slowest refusal of four files over a limit", _ours(refusals, "slowest_s"), None, 2, "s"),
        Row(
            "limits-growth",
            "The worst cost of ten times a file, of four",
            _ours(growth, "most_time"),
            None,
            12,
            "times",
        ),
    ]


def _horde(peer: str, *flags: str, drawing: bool) -> Figure:
    return Figure(_LABELS[peer], Program("horde", (f"--peer={peer}", *flags), drawing))


def _ours(program: Program, key: str) -> Figure:
    return Figure("Emberframe", program, key)
