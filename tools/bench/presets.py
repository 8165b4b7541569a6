"""What a frame of Ashvale's field costs on each preset, in CPU time, which other work on the machine disturbs least."""

import time

from engine import cResourceMgr

_CASES = [("low", (640, 360)), ("low", (1280, 720)), ("medium", (640, 360)), ("high", (640, 360))]
_FRAMES = 15


def measure(quality: str, size: tuple[int, int]) -> tuple[float, float]:
    """Return the milliseconds of all threads, and of the frame's own, in the best frame."""
    owner = cResourceMgr.instance(game="ashvale", headless=True, driver="gl", quality=quality, size=size, seed=1)
    with owner:
        owner.start("field")
        owner.step(100)
        everything, own = [], []
        for _ in range(_FRAMES):
            began = time.process_time(), time.thread_time()
            owner.frame()
            everything.append(time.process_time() - began[0])
            own.append(time.thread_time() - began[1])
    return min(everything) * 1000, min(own) * 1000


def main() -> None:
    print("| Preset | Size | All threads | The frame's thread |\n|---|---|---|---|")
    for quality, size in _CASES:
        everything, own = measure(quality, size)
        print(f"| `{quality}` | {size[0]}x{size[1]} | {everything:.0f} ms | {own:.0f} ms |")


if __name__ == "__main__":
    main()
