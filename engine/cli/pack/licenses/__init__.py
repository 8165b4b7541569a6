"""Writes a pack's `LICENSES` folder."""

import textwrap
from pathlib import Path

from engine.base import packed
from engine.base.errors import log
from engine.cli.pack.layout import Layout
from engine.cli.pack.licenses.components import Component
from engine.cli.pack.licenses.tracing import UNKNOWN, Tracer
from engine.cli.pack.spec import Manifest
from engine.render.gpu import precompiled
from engine.runtime.game import Game

_INTRODUCTION = (
    "{game} includes the software that is listed below. The texts that an entry names are in this folder, and FILES.txt"
    " gives the entries for each file of the game.",
    "The libraries under the GNU Lesser General Public License (LGPL) are separate files in {contents}. Their code is"
    " unchanged, and their source is at the address given. You may replace them with compatible versions of your own,"
    " and reverse-engineer the game as far as is needed to debug such a change.",
)
_SIGNING = "After replacing one, sign the application again: codesign --force --deep --sign - {root}"
_MOST_NAMED = 5  # files in a warning


def write(layout: Layout, manifest: Manifest, game: Game, home: Path) -> None:
    """`home` is the folder that holds the game's code. Files whose licence cannot be found get a warning."""
    tracer = Tracer(game.name, home, [Path(root) for root in game.assets], layout.parent)
    traced = {source: tracer.trace(Path(source)) for source in (*manifest.files.values(), *manifest.modules.values())}

    files = {layout.contents / name: traced[source] for name, source in manifest.files.items()}
    for compiled in (layout.contents / precompiled.FILE, *(layout.contents / packed.CACHE).glob("*/*")):
        files[compiled] = [tracer.game, tracer.installed("emberframe")]
    for added in (*layout.root.glob("Contents/Info.plist"), *layout.contents.glob("icon-*.icns")):  # to a bundle
        files[added] = [tracer.installed("pyinstaller")]
    in_program = (each for source in manifest.modules.values() for each in traced[source])
    files[layout.program] = list(dict.fromkeys([tracer.game, tracer.installed("pyinstaller"), *in_program]))

    components = sorted({each for found in files.values() for each in found} - {UNKNOWN}, key=lambda c: c.name.lower())
    root = layout.root.resolve()  # a bundle's libraries are reached through links
    listing = "".join(
        f"{path.resolve().relative_to(root).as_posix()}\t{'; '.join(each.name for each in found)}\n"
        for path, found in sorted(files.items())
    )
    texts = {place: text for component in components for place, text in component.texts.items()}
    texts["FILES.txt"] = listing.encode(errors="backslashreplace")
    texts["README.txt"] = _summary(layout, game.name, components).encode()
    for place, text in texts.items():
        (path := layout.licenses / place).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)
    _warn([source for source, found in traced.items() if UNKNOWN in found])


def _summary(layout: Layout, game: str, components: list[Component]) -> str:
    blanks = {"game": game, "contents": layout.contents.relative_to(layout.root).as_posix(), "root": layout.root.name}
    paragraphs = [
        textwrap.fill(each.format(**blanks), 100) for each in (*_INTRODUCTION, *[_SIGNING] * layout.is_bundle)
    ]
    for component in components:
        facts = [
            ("Licence", component.license),
            ("Source", component.source),
            *(("Text", at) for at in component.texts),
        ]
        lines = (f"    {label}: {fact}" for label, fact in facts if fact)
        paragraphs.append("\n".join([f"{component.name} {component.version}".strip(), *lines]))
    return "\n\n".join(paragraphs) + "\n"


def _warn(unknown: list[str]) -> None:
    if unknown:
        more = f" and {len(unknown) - _MOST_NAMED} more" * (len(unknown) > _MOST_NAMED)
        remedy = "find its terms, and save them beside the game's code as LICENSE-NAME.txt, which is packed"
        log.warning("no licence was found for %s%s; %s", ", ".join(unknown[:_MOST_NAMED]), more, remedy)
