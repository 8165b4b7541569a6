"""Creates, plays and frees the engine again and again: `python -m tools.bench.cycles`."""

import time

import click
from tqdm import trange

from tools.bench.process import holdings, print_growth
from tools.fresh import fresh_engine


@click.command()
@click.option("--cycles", type=click.IntRange(min=2), default=200, show_default=True)
@click.option("--driver", default="gl", show_default=True)
@click.option("--window", is_flag=True, help="Open a real window and the sound card each time.")
def main(cycles: int, driver: str, window: bool) -> None:
    """Print how much the process grew after the first tenth of the run."""
    early, start = {}, time.perf_counter()
    for cycle in trange(cycles, disable=None):
        with fresh_engine(game="ashvale", headless=not window, driver=driver, size=(160, 90), seed=cycle) as owner:
            owner.start("field")
            owner.key.tap("attack")
            owner.step(10)
            owner.frame()
        if cycle == cycles // 10:
            early = holdings()
    print(f"{cycles} cycles of {(time.perf_counter() - start) / cycles:.2f} s")
    print_growth(early, holdings())


if __name__ == "__main__":
    main()
