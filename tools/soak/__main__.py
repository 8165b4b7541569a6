"""The soaks. Each prints its figures, and exits with 1 if its promise is broken."""

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from engine import cResourceMgr
from engine.content.memo import memoizing
from engine.runtime.game import load_game
from tools.fresh import fresh_engine
from tools.soak.endurance import MOST_GROWTH, Round, growth, play_rounds
from tools.soak.monkey import PLACES, SIZE, monkey, monkey_from

_STEPS_A_MINUTE = 60 * 60

_seed = click.option("--seed", default=0, show_default=True)
_driver = click.option("--driver", default="auto", show_default=True)
_draw_every = click.option("--draw-every", default=60, show_default=True, help="Draw one step in so many.")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--count", default=1000, show_default=True, help="How many kills must land inside a save.")
@click.option("--folder", type=click.Path(exists=True, file_okay=False), help="On the disk that is to be tried.")
@_seed
def kills(count: int, folder: str | None, seed: int) -> None:
    """Kill two copies of a game while they write saves and options, and inspect the files each time."""
    from tools.soak.kills import IN_A_SAVE, LostSaveError, kill_writers

    landed = Counter[str]()
    with tempfile.TemporaryDirectory(dir=folder) as user_dir, tqdm(total=count, disable=None) as bar:
        try:
            for landed in kill_writers(Path(user_dir), count, seed):
                bar.update(landed[IN_A_SAVE] - bar.n)
        except LostSaveError as error:
            raise click.ClickException(f"after {landed.total()} kills, {error}") from None
    print(f"{landed.total():,} kills lost nothing:", ", ".join(f"{n:,} {place}" for place, n in sorted(landed.items())))


@main.command()
@click.option("--minutes", default=60.0, show_default=True, help="Of game time. The last round is played to its end.")
@click.option("--window", is_flag=True, help="Use a real window and the sound card.")
@_seed
@_driver
@_draw_every
def autopilot(minutes: float, window: bool, seed: int, driver: str, draw_every: int) -> None:
    """Play Ashvale through, again and again, and see whether the process grows after the first round."""
    # With threads, llvmpipe holds up to 30 MiB more or less by their timing, which would hide or feign as much growth.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    rounds: list[Round] = []
    with _playing("ashvale", seed=seed, driver=driver, headless=not window, placeholders=False) as owner:
        for played in play_rounds(owner, draw_every):
            rounds.append(played)
            so_far = sum(each.steps for each in rounds) / _STEPS_A_MINUTE
            held = ", ".join(f"{name} {amount:,.0f}" for name, amount in played.held.items())
            print(f"round {len(rounds)} ends at {so_far:.1f} min: {held}", flush=True)
            if missed := owner._settings.game.scenes.keys() - played.scenes:
                raise click.ClickException(f"the autopilot never came to {', '.join(sorted(missed))}")
            if so_far >= minutes and len(rounds) > 1:
                break
    print("most growth:", ", ".join(f"{name} {share:+.1%}" for name, share in growth(rounds).items()))
    if max(growth(rounds).values()) >= MOST_GROWTH:
        raise click.ClickException(f"something grew by {MOST_GROWTH:.0%} or more")


@main.command()
@click.argument("seeds", nargs=-1, type=int, required=True)
def endings(seeds: tuple[int, ...]) -> None:
    """Have the autopilot play Ashvale to its ending once with each seed, with nothing drawn."""
    for seed in seeds:
        with _playing("ashvale", seed=seed, driver="null", headless=True, placeholders=False) as owner:
            print(f"seed {seed}: {next(play_rounds(owner, sys.maxsize)).steps:,} steps", flush=True)


@main.command("input")
@click.argument("places", nargs=-1)
@click.option("--game", default="ashvale", show_default=True, help="A game's folder.")
@click.option("--minutes", default=10.0, show_default=True, help="Of game time in each place.")
@_seed
@_driver
@_draw_every
def random_input(places: tuple[str, ...], game: str, minutes: float, seed: int, driver: str, draw_every: int) -> None:
    """Feed random input to each of a game's scenes, and to Ashvale's menus. The same arguments give the same run."""
    steps = round(minutes * _STEPS_A_MINUTE)
    feed, known = (monkey, PLACES) if game == "ashvale" else (monkey_from, load_game(game).scenes)
    if unknown := set(places) - known.keys():
        raise click.UsageError(f"there is no {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    for name in places or known:
        spent = Counter[str]()
        with (
            memoizing(),
            _playing(game, seed=seed, driver=driver, headless=True) as owner,
            tqdm(total=steps, disable=None) as bar,
        ):
            for spent in feed(owner, name, steps, seed, draw_every):
                bar.update(spent[name] - bar.n)
        print(f"{name}: {spent[name]:,} steps, and {spent.total() - spent[name]:,} where they led", flush=True)


@contextmanager
def _playing(game: str, **settings: Any) -> Iterator[cResourceMgr]:
    with fresh_engine(game=game, size=SIZE, quality="low", **settings) as owner:
        yield owner
    if owner.leaks:
        raise click.ClickException(f"never released: {', '.join(owner.leaks)}")


if __name__ == "__main__":
    main()
