"""Times one peer's horde and prints one JSON line: `python -m tools.bench.horde --peer emberframe`. Linux only.

The mobs stand on a ground of 128 x 128 m, and walk toward a target that circles the centre. Time advances 1/60 s a
frame, so every peer draws the same frames: offscreen through EGL, with Lambert light and no shadows or multisampling.
A frame is update + draw + glFinish. The horde bunches up over time, so compare only runs with equal --frames.
"""

import argparse
import contextlib
import json
import os
import resource
import sys
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from tools.bench.horde.scene import Horde, Peer, target_at
from tools.bench.stopwatch import Stopwatch

PEERS = ("emberframe", "panda3d", "panda3d_instanced", "pybevy", "ursina", "moderngl")
ANIMATING_PEERS = ("emberframe", "panda3d")
OUR_MODEL = Path(__file__).parents[3] / "assets" / "models" / "wolf.glb"
WARMUP_FRAMES = 10
_START_TIME = 19  # its place in /proc/self/stat, after the program's name


def start(name: str, horde: Horde) -> Peer:
    try:
        peer: Peer = import_module(f"tools.bench.horde.{name}_peer").start(horde)
    except ModuleNotFoundError as error:
        sys.exit(f"the {name} peer needs the module {error.name}; install the peers with: pip install -e '.[bench]'")
    return peer


def seconds_since_launch() -> float:
    after_the_name = Path("/proc/self/stat").read_text().rpartition(")")[2].split()
    started = int(after_the_name[_START_TIME]) / os.sysconf("SC_CLK_TCK")
    return time.clock_gettime(time.CLOCK_BOOTTIME) - started


def measure(peer: Peer, frames: int) -> dict[str, float]:
    peer.frame(*target_at(0))
    first_frame = seconds_since_launch()
    for index in range(1, WARMUP_FRAMES):
        peer.frame(*target_at(index))
    stopwatch = Stopwatch()
    for index in range(WARMUP_FRAMES, WARMUP_FRAMES + frames):
        with stopwatch.lap():
            peer.frame(*target_at(index))
    figures = stopwatch.figures()
    return {
        **{name: figures[name] for name in ("median_ms", "p99_ms", "main_thread_cpu_median_ms")},
        "first_frame_s": round(first_frame, 2),
        "peak_rss_mib": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, 1),
    }


def size(text: str) -> tuple[int, int]:
    width, height = text.split("x")
    return int(width), int(height)


def parse_arguments() -> argparse.Namespace:
    """argparse, since importing click would count towards every peer's first frame."""
    parser = argparse.ArgumentParser("horde", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", choices=PEERS, required=True)
    parser.add_argument("--mobs", type=int, default=1000)
    parser.add_argument("--frames", type=int, default=200, help="timed frames, after a warm-up")
    parser.add_argument("--size", type=size, default=(1280, 720), metavar="WxH")
    parser.add_argument(
        "--model", type=Path, nargs="?", const=OUR_MODEL, metavar="FILE.glb", help="a skinned mob; by default our wolf"
    )
    parser.add_argument("--screenshot", metavar="FILE.png", help="save the last frame")
    args = parser.parse_args()
    if min(args.mobs, args.frames, *args.size) < 1:
        parser.error("--mobs, --frames and --size must be positive")
    if args.model and not (args.peer in ANIMATING_PEERS and args.model.is_file()):
        parser.error(f"--model needs an existing file, and --peer {' or '.join(ANIMATING_PEERS)}")
    return args


def main() -> None:
    args = parse_arguments()
    with contextlib.redirect_stdout(sys.stderr):  # keep the peers' chatter out of the result
        peer = start(args.peer, Horde(args.mobs, args.size, args.model))
        figures = measure(peer, args.frames)
        if args.screenshot and peer.screenshot(args.screenshot) is False:
            sys.exit(f"could not write {args.screenshot}")
    who = {"peer": args.peer, "version": version(args.peer.partition("_")[0]), "renderer": peer.renderer}
    what = {"mobs": args.mobs, "model": args.model and args.model.name, "size": args.size, "frames": args.frames}
    print(json.dumps(who | what | figures))


if __name__ == "__main__":
    main()
