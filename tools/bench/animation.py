"""What layers and IK add to a character: `python -m tools.bench.animation [--characters N]`.

Each figure is the thread's CPU time for a character's step and draw: that of a frame, less that of an empty scene's.
"""

import json
import statistics
import time

import click

from engine import Environment, Scene
from tools.fresh import fresh_engine

_FRAMES, _ROUNDS = 20, 15


@click.command()
@click.option("--characters", type=click.IntRange(min=1), default=1, show_default=True)
def main(characters: int) -> None:
    """Print the median microseconds as JSON."""
    samples: dict[str, list[float]] = {"empty": [], "plain": [], "layered": []}
    with fresh_engine(game="ashvale", driver="gl", debug=False, size=(320, 180), quality="low") as owner:
        owner.start(Scene())
        owner.draw.environment = Environment.plain()
        owner.camera.fixed((0, 12, -20), (0, 0, 0))
        model = owner.data.model("models/hero.glb")
        for kind in [*samples] * _ROUNDS:
            places = [(n % 10 * 2 - 9, n // 10 * 2) for n in range(0 if kind == "empty" else characters)]
            heroes = [owner.character.spawn(model, place) for place in places]
            for hero in heroes:
                hero.play("run")
                if kind == "layered":
                    hero.add_layer("chest").play("attack1")
                    hero.add_layer(additive=True).play("hit")
                    hero.reach_with("hand.L", hero.position + (0, 1, 0.3))  # noqa: RUF005 - a vector
            owner.frame()
            began = time.thread_time()
            for frame in range(_FRAMES):
                for hero in heroes:
                    hero.move((0, 1 if frame % 2 else -1))
                owner.frame()
            samples[kind].append((time.thread_time() - began) / _FRAMES)
            for hero in heroes:
                hero.release()
    empty, plain, layered = map(statistics.median, samples.values())
    figures = {"plain_us": plain - empty, "layered_us": layered - empty}
    click.echo(json.dumps({name: round(1e6 * seconds / characters, 1) for name, seconds in figures.items()}))


if __name__ == "__main__":
    main()
