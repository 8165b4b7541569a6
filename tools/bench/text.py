"""The cost of text that changes in every frame: `python -m tools.bench.text`."""

import json
import time

import click

from engine import SpriteList

CASES: dict[str, tuple[str, dict[str, float]]] = {
    "counter": ("Gold {}", {}),
    "outlined status line": ("Wave 7    Gold {}    Lives 12", {"outline": 2}),
    "wrapped paragraph": (
        "The elder counts {0} wolves at the mill, and asks you to drive them off. " * 4,
        {"wrap": 400},
    ),
    "new words": ("{1} hits {2}", {}),
    "Russian": ("Осталось волков: {}", {}),
    "Korean": ("남은 늑대 {}마리", {}),
}


def _name(number: int) -> str:
    return str(number * 7919).translate(str.maketrans("0123456789", "aeionrstlm"))


def microseconds(template: str, style: dict[str, float], first: int, frames: int = 300) -> float:
    sprites = SpriteList()
    for count in range(first - 200, first + frames):
        if count == first:  # by now every glyph is in the atlas
            began = time.process_time()
        sprites.clear()
        sprites.text(template.format(count, _name(count), _name(count + 50_000)), (0, 0), **style)  # type: ignore[arg-type]
        sprites.build()
    return (time.process_time() - began) / frames * 1e6


@click.command()
def main() -> None:
    best = {name: min(microseconds(*case, 1000 * run) for run in (1, 2, 3)) for name, case in CASES.items()}
    click.echo(json.dumps({name: round(figure) for name, figure in best.items()}))


if __name__ == "__main__":
    main()
