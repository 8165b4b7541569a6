"""Times one peer's horde and prints one JSON line: `python -m tools.bench.horde --peer emberframe`. Linux only.

The mobs stand on a ground of 128 x 128 m, and walk toward a target that circles the centre. Time advances 1/60 s a
frame, so every peer draws the same frames: offscreen through EGL, with Lambert light and no shadows or multisampling.
A frame is update + draw + glFinish. The horde bunches up over time, so compare only runs with equal --frames.
"""

import argparse
import contextlib
import json
import math
import os
import resource
import statistics
import sys
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from tools.bench.horde.scene import Horde, Peer, target_at

PEERS = ("emberframe", "panda3d", "ursina", "moderngl")
ANIMATING_PEERS = ("emberframe", "panda3d")
OUR_MODEL = Path(__file__).parents[3] / "assets" / "models" / "wolf.glb"
WARMUP_FRAMES = 10


def start(name: str, horde: Horde) -> Peer:
    try:
        peer: Peer = import_module(f"tools.bench.horde.{name}_peer").start(horde)
    except ModuleNotFoundError as error:
        sys.exit(f"the {name} peer needs the module {error.name}; install the peers with: pip install -e '.[bench]'")
    return peer


def seconds_since_launch() -> float:
    ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
    return time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")


def measure(peer: Peer, frames: int) -> dict[str, float]:
    samples = []
    for index in range(WARMUP_FRAMES + frames):
        began, began_cpu = time.perf_counter(), time.thread_time()
        peer.frame(*target_at(index))
        samples.append((1e3 * (time.perf_counter() - began), 1e3 * (time.thread_time() - began_cpu)))
        if index == 0:
            first_frame = seconds_since_launch()
    wall, cpu = (sorted(column) for column in zip(*samples[WARMUP_FRAMES:], strict=True))
    return {
        "median_ms": round(statistics.median(wall), 3),
        "p99_ms": round(wall[math.ceil(0.99 * len(wall)) - 1], 3),
        "main_thread_cpu_median_ms": round(statistics.median(cpu), 3),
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
    who = {"peer": args.peer, "version": version(args.peer), "renderer": peer.renderer}
    what = {"mobs": args.mobs, "model": args.model and args.model.name, "size": args.size, "frames": args.frames}
    print(json.dumps(who | what | figures))


if __name__ == "__main__":
    main()
