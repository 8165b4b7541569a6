"""Every benchmark of the project, with its target."""

from importlib.util import find_spec
from pathlib import Path

from tools.bench.horde.likeness import MOST_PERCENT, TOLERANCE
from tools.bench.row import Figure, Program, Row

_LABELS = {"emberframe": "Emberframe", "panda3d": "Panda3D", "moderngl": "moderngl"} | {
    "panda3d_instanced": "Panda3D, instanced by hand",
    "pybevy": "PyBevy, with no renderer",
}
_LINEAR = 12
"""The most that ten times the work may cost."""


def headline_rows(model: Path | None) -> list[Row]:
    """Those of docs/performance.md. With no `model`, the animated mob is our wolf."""
    return [*_horde_rows(model), *_step_rows(), *_draw_rows(), *_fight_rows(), *_launch_rows(), *_village_rows()]


def other_rows() -> list[Row]:
    """Those whose figures stand in the manual beside what they measure. Each program repeats its work by itself."""
    return [
        *_world_rows(),
        *_pybevy_horde_rows(),
        *_rendering_rows(),
        *_character_rows(),
        *_navigation_rows(),
        *_compiler_rows(),
        *_sound_and_text_rows(),
        *_reload_rows(),
        *_dev_rows(),
        *_leak_rows(),
        _soft_row(),
        *_limits_rows(),
        _scene_test_row(),
        _width_row(),
        *_model_rows(),
    ]


def _horde_rows(model: Path | None) -> list[Row]:
    def race(name: str, work: str, rival: str, *flags: str, drawing: bool, most: float | None) -> Row:
        ours, theirs = (Figure(_LABELS[peer], _horde(peer, *flags, drawing=drawing)) for peer in ("emberframe", rival))
        return Row(name, work, ours, theirs, most)

    boxes, skinned = "--mobs=10000", ("--mobs=1000", f"--model={model.resolve()}" if model else "--model")
    mobs = f"1,000 animated mobs (`{model.name if model else 'wolf.glb'}`)"
    likeness = _ours(Program("horde.likeness"), "differing_percent")
    return [
        race("boxes-off", "10,000 boxes, drawing off", "panda3d", boxes, "--frames=100", drawing=False, most=1 / 50),
        race("boxes-best", "The same", "panda3d_instanced", boxes, "--frames=100", drawing=False, most=None),
        race("models-off", f"{mobs}, drawing off", "panda3d", *skinned, "--frames=100", drawing=False, most=1 / 50),
        race("boxes", "10,000 boxes, drawn at 1280x720", "moderngl", boxes, "--frames=60", drawing=True, most=1.25),
        race("models", f"{mobs}, drawn", "panda3d", *skinned, "--frames=20", drawing=True, most=1),
        Row("likeness", f"Pixels over {TOLERANCE} levels from moderngl's boxes", likeness, most=MOST_PERCENT, unit="%"),
    ]


def _pybevy_horde_rows() -> list[Row]:
    flags = "--mobs=10000", "--frames=100"
    ours, theirs = (Figure(_LABELS[peer], _horde(peer, *flags, drawing=False)) for peer in ("emberframe", "pybevy"))
    return [Row("boxes-pybevy", "10,000 boxes, drawing off", ours, theirs)] if find_spec("pybevy") else []


def _step_rows() -> list[Row]:
    small, large = Program("step", ("--mobs=10000",)), Program("step", ("--mobs=100000",))
    a_tenth = Figure("10,000 mobs", small, "mean_ms")
    return [
        Row("step", "A step of 10,000 mobs with all their AI", _ours(small, "mean_ms"), _panda3d_boxes(1000), most=1),
        Row("step-large", "A step of 100,000", _ours(large, "mean_ms"), a_tenth, most=_LINEAR),
        Row("step-memory", "Its memory for each mob", _ours(large, "bytes_a_mob"), most=1000, unit="B"),
    ]


def _draw_rows() -> list[Row]:
    def row(name: str, work: str, draws: Program) -> Row:
        return Row(name, work, _ours(draws, "effect_ms"), Figure("moderngl", draws, "moderngl_ms"), most=3)

    return [
        row("draws", "2,000 separate draws, each with a changed constant", Program("draws")),
        row("draws-off", "The same, drawing off", Program("draws", drawing=False)),
    ]


def _fight_rows() -> list[Row]:
    fight = Program("fight", drawing=False)
    return [
        Row("fight", "Ashvale's horde fight on `low`, drawing off", _ours(fight), _panda3d_boxes(600), most=0.7),
        Row("fight-p99", "Its 99th percentile", _ours(fight, "p99_ms"), Figure("Its median", fight), most=1.5),
    ]


def _width_row() -> Row:
    growth = _ours(Program("width"), "worst_growth")
    return Row("width", "The steepest growth of any feature's cost, as an exponent", growth, most=1.25, unit="")


def _model_rows() -> list[Row]:
    def row(name: str, work: str, *flags: str) -> Row:
        ours, theirs = (
            Figure(_LABELS[peer], Program("loading", (f"--peer={peer}", *flags)), "cpu_ms")
            for peer in ("emberframe", "panda3d")
        )
        return Row(name, work, ours, theirs, most=0.5)

    animation = Program("animation", drawing=False)
    layered, plain = _ours(animation, "layered_us"), Figure("A plain one", animation, "plain_us")
    return [
        Row("layers", "A character with two layers and IK", layered, plain, most=2, unit="us"),
        row("loading", "A model of a million triangles, to its first frame"),
        row("loading-cached", "The same, from the model cache", "--cached"),
    ]


def _launch_rows() -> list[Row]:
    def figure(label: str, *arguments: str, key: str = "first_frame_s") -> Figure:
        return Figure(label, Program("launch", arguments), key)

    box, panda3d, ursina = figure("Emberframe", "box"), figure("Panda3D", "panda3d"), figure("Ursina", "ursina")
    rows = [Row("launch-box", "Launch to one box", box, panda3d, most=1.25, unit="s")]
    for caches, flags, most in (("warm", (), 1.25), ("cold", ("--cold", "--runs=1"), 4)):
        menu, village = (figure("Emberframe", "ashvale", *flags, key=key) for key in ("first_frame_s", "map_s"))
        rows += [
            Row(f"launch-menu-{caches}", f"To Ashvale's menu, {caches} caches", menu, ursina, most=most, unit="s"),
            Row(f"launch-village-{caches}", "To the village behind it", village, ursina, most=2 * most, unit="s"),
        ]
    return rows


def _village_rows() -> list[Row]:
    def row(quality: str, width: int, height: int, frames: int = 20, most: float | None = None) -> Row:
        village = Program("village", (f"--quality={quality}", "--size", str(width), str(height), f"--frames={frames}"))
        work = f"`village` on `{quality}` at {width}x{height}"
        return Row(f"village-{quality}-{height}", work, _ours(village), most=most)

    playable = row("low", 640, 360, frames=120, most=33.3)
    return [playable, row("low", 1280, 720), row("medium", 640, 360), row("high", 640, 360)]


def _rendering_rows() -> list[Row]:
    def added(name: str, work: str, rival: str, program: Program, most: float, key: str = "with_ms") -> Row:
        return Row(name, work, _ours(program, key), Figure(rival, program, "without_ms"), most=most)

    def case(name: str, quality: str) -> Program:
        return Program("rendering", (name, f"--quality={quality}"), drawing=name != "view")

    def objects(name: str, work: str, *options: str) -> Row:
        ours, panda3d = (
            Program("objects", (f"--peer={peer}", *options), drawing=False) for peer in ("emberframe", "panda3d")
        )
        return Row(name, work, _ours(ours), Figure("Panda3D", panda3d), 0.5)

    rows = [
        objects("objects", "2,000 PBR objects with shadows, drawing off"),
        objects("objects-singly", "The same, each given to `draw.model` on every frame", "--singly"),
        objects("objects-mixed", "The same as entities, with almost no two alike", "--mixed"),
    ]
    for each in ("low", "high"):
        rows += [
            added(f"lights-{each}", f"256 point lights on `{each}`", "8", case("lights", each), 2),
            added(f"lamps-{each}", f"16 shadowed lamps on `{each}`", "No shadows", case("lamps", each), 1.5),
            added(
                f"view-{each}",
                f"A second view on `{each}`, drawing off",
                "The frame",
                case("view", each),
                0.5,
                "added_ms",
            ),
        ]
    return rows


def _world_rows() -> list[Row]:
    def hierarchy(style: str, most: float) -> Row:
        flags = f"--style={style}", "--nodes=100000"
        ours, theirs = (Program("hierarchy", (f"--peer={peer}", *flags)) for peer in ("emberframe", "pybevy"))
        rival = Figure("PyBevy", theirs) if find_spec("pybevy") else None  # it needs Python 3.12
        return Row(
            f"hierarchy-{style}", f"100,000 nodes, moved as {style}", _ours(ours), rival, most if rival else None
        )

    pile, bullet = (Program("pile", (f"--peer={peer}",)) for peer in ("emberframe", "panda3d"))
    rest, cycles = Program("entities", ("rest", "--singly"), drawing=False), Program("entities", ("cycles",))
    empty, growth = Figure("An empty frame", rest, "empty_ms"), _ours(cycles, "worst_growth_percent")
    return [
        hierarchy("arrays", most=0.5),
        hierarchy("objects", most=1),
        Row("pile", "2,000 boxes in a pile", _ours(pile), Figure("Panda3D", bullet), most=0.5),
        Row("entities", "100,000 entities at rest, 1,000 in view, drawing off", _ours(rest), empty, most=2),
        Row("entities-memory", "The memory for each", _ours(rest, "bytes_an_entity"), most=500, unit="B"),
        Row("entities-cycles", "Growth over 200 worlds with physics", growth, most=5, unit="%"),
    ]


def _character_rows() -> list[Row]:
    def figure(label: str, peer: str, count: int) -> Figure:
        return Figure(label, Program("characters", (f"--peer={peer}", f"--characters={count}"), drawing=False))

    ours, edit = figure("Emberframe", "emberframe", 200), Program("map_edit")
    work, many = "200 walking, animated characters, drawing off", figure("Emberframe", "emberframe", 1000)
    return [
        Row("characters", work, ours, figure("Panda3D", "panda3d", 200), most=0.5),
        Row("characters-large", "1,000 of them", many, figure("200", "emberframe", 200), most=6),
        Row(
            "map-edit", "One solid thing on a 1 km map", _ours(edit, "large_ms"), Figure("128 m", edit, "small_ms"), 1.2
        ),
    ]


def _navigation_rows() -> list[Row]:
    nav, level = Program("navigation"), Program("level")
    tower, field = Program("step", ("--mobs=10000", "--floors=4")), Program("step", ("--mobs=10000",))
    bake, panda3d = _ours(nav, "bake_ms"), Figure("Panda3D", level, "panda3d_s")
    their_bake, their_route = (Figure("pynavmesh", nav, key) for key in ("peer_bake_ms", "peer_route_ms"))
    open_map, small = Figure("On open ground", field, "mean_ms"), Figure("60 x 60 m", nav, "bake_ms")
    return [
        Row("step-floors", "A step of 10,000 mobs on four floors", _ours(tower, "mean_ms"), open_map, most=2),
        Row("bake", "Baking 60 x 60 m of two floors", bake, their_bake, most=1 / 30),
        Row("bake-large", "Ten times that area", _ours(nav, "large_bake_ms"), small, most=_LINEAR),
        Row("route", "One route across it", _ours(nav, "route_ms"), their_route, most=1 / 2),
        Row("level", "A level of 5,000 nodes, to its first frame", _ours(level, "cold_s"), panda3d, most=2, unit="s"),
        Row("level-warm", "The same, with warm caches", _ours(level, "warm_s"), panda3d, most=1 / 2, unit="s"),
    ]


def _compiler_rows() -> list[Row]:
    compiler = Program("compiler")
    glslang, small = Figure("glslang, SPIRV-Cross", compiler, "glslang_ms"), Figure("200 lines", compiler, "small_ms")
    return [
        Row("compiler", "A 200-line shader, from HLSL to GLSL", _ours(compiler, "ours_ms"), glslang, most=0.5),
        Row(
            "compiler-glsl",
            "The same, written in GLSL",
            _ours(compiler, "ours_glsl_ms"),
            Figure("glslang, SPIRV-Cross", compiler, "glslang_glsl_ms"),
            most=0.5,
        ),
        Row("compiler-large", "Ten times that source", _ours(compiler, "large_ms"), small, most=_LINEAR),
    ]


def _sound_and_text_rows() -> list[Row]:
    sound, text = Program("sound"), Program("text")
    return [
        Row("music", "Memory for an hour of music", _ours(sound, "hour_of_music_mb"), most=10, unit="MB"),
        Row("play", "Starting a sound", _ours(sound, "play_and_start_us"), most=50, unit="µs"),
        Row("voices", "The share of a core for 64 voices", _ours(sound, "64_voices_percent"), most=3, unit="%"),
        Row("text", "Text of words never seen before", _ours(text, "new words"), unit="µs"),
    ]


def _reload_rows() -> list[Row]:
    latency, stall = Program("reload", ("latency",)), Program("reload", ("stall",))
    small, standard = _ours(latency, "small_median_ms"), _ours(latency, "standard_without_driver_median_ms")
    return [
        Row("reload", "From saving a small shader to its pixels", small, most=250),
        Row("reload-standard", "The standard material, without the driver's work", standard, most=500),
        Row("reload-stall", "The most that a reload of either adds to a frame", _ours(stall, "worst_ms"), most=5),
    ]


def _dev_rows() -> list[Row]:
    python, replay = Program("dev", ("python",)), Program("dev", ("replay",))
    overhead, play = _ours(Program("dev", ("overhead",)), "percent"), Figure("Play", replay, "play_ms")
    return [
        Row("reload-python", "From saving Python to its first step", _ours(python, "worst_ms"), most=100),
        Row("reload-python-stall", "The most that this adds to a frame", _ours(python, "worst_stall_ms"), most=5),
        Row("rewind", "Replaying a minute of Ashvale's field", _ours(replay, "replay_ms"), play, most=1 / 20),
        Row("dev-overhead", "What development mode adds to a frame of the fight", overhead, most=3, unit="%"),
    ]


def _leak_rows() -> list[Row]:
    def row(name: str, work: str, program: Program) -> Row:
        return Row(name, work, _ours(program, "worst_growth_percent"), most=5, unit="%")

    return [
        row("reload-growth", "Growth over 150 reloads", Program("reload", ("soak", "--reloads=150"))),
        row("cycles", "Growth over 40 starts and ends of the engine", Program("cycles", ("--cycles=40",))),
    ]


def _soft_row() -> Row:
    soft, llvmpipe = Figure("`soft`", Program("soft"), "soft_ms"), Figure("llvmpipe", Program("soft"), "llvmpipe_ms")
    return Row("soft", "Ashvale's village at 640x360 on `low`", soft, llvmpipe, most=2)


def _limits_rows() -> list[Row]:
    """A case of each family, since all of them take minutes."""
    refusals = Program("limits", ("many_csv_rows", "many_nodes", "many_xml_objects", "doubling_macros"))
    growth = Program("limits.growth", ("table-csv", "gltf", "map-tiles", "hlsl"))
    slowest, time, memory = _ours(refusals, "slowest_s"), _ours(growth, "most_time"), _ours(growth, "most_memory")
    return [
        Row("limits", "The slowest refusal of four files over a limit", slowest, most=2, unit="s"),
        Row("limits-growth", "The worst time for ten times a file, of four", time, most=_LINEAR, unit="times"),
        Row("limits-memory", "The worst memory for the same", memory, most=_LINEAR, unit="times"),
    ]


def _scene_test_row() -> Row:
    median = _ours(Program("scene_test"), "median_s")
    return Row("scene-test", "A test of 120 steps of `field`", median, most=0.12, unit="s")


def _horde(peer: str, *flags: str, drawing: bool) -> Program:
    return Program("horde", (f"--peer={peer}", *flags), drawing)


def _panda3d_boxes(count: int) -> Figure:
    """A yardstick that follows the machine's speed, for work that no other engine does."""
    return Figure(f"Panda3D, {count:,} boxes", _horde("panda3d", f"--mobs={count}", drawing=False))


def _ours(program: Program, key: str = "median_ms") -> Figure:
    return Figure("Emberframe", program, key)
