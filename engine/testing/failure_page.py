"""One HTML page that shows every golden that failed in a run."""

from __future__ import annotations

import hashlib
import html
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MARKER = ".emberframe"  # tells the plugin that the folder is ours to clear
_HEAD = """<!doctype html>
<meta charset="utf-8">
<title>Golden images that differ</title>
<style>
  body { font: 15px/1.4 system-ui, sans-serif; margin: 2em; background: #17171c; color: #e8e6e1 }
  h2 { margin: 1.6em 0 0 }
  p { margin: .3em 0 .8em; color: #aaa }
  div { display: grid; grid-template-columns: repeat(3, 1fr); gap: 1em }
  figure { margin: 0 }
  img { width: 100%; image-rendering: pixelated }
</style>
<h1>Golden images that differ</h1>
"""


class FailurePage:
    """Each failure leaves a section in a file of its own, so that parallel workers never write to the same one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = folder / "index.html"

    def clear(self) -> None:
        pictures = (f"*.{role}.png" for role in ("expected", "actual", "difference", "last"))
        for pattern in ("index.html", "*.section", "*-??????.rec", *pictures, _MARKER):
            for path in self._folder.glob(pattern):
                path.unlink(missing_ok=True)

    def claim_folder(self) -> Path:
        self._folder.mkdir(exist_ok=True)
        (self._folder / _MARKER).touch()
        return self._folder

    def add(self, test: str, name: str, problem: str, pictures: Mapping[str, NDArray[np.uint8]]) -> Path:
        from engine.runtime.screenshots import write_png

        stem = f"{name}-{hashlib.sha256(test.encode()).hexdigest()[:6]}"
        figures = ""
        for role, pixels in pictures.items():
            write_png(self._folder / f"{stem}.{role}.png", pixels)
            link = quote(f"{stem}.{role}.png")
            figures += f'<figure><a href="{link}"><img src="{link}" alt="{role}"></a><figcaption>{role}</figure>\n'
        section = f"<h2>{html.escape(name)}</h2>\n<p>{html.escape(f'{test}: {problem}')}</p>\n<div>\n{figures}</div>\n"
        self.claim_folder()
        (self._folder / f"{stem}.section").write_text(section, encoding="utf-8")
        return self.path

    def assemble(self) -> bool:
        """Write the page if there is anything to show, and say whether there was."""
        parts = sorted(self._folder.glob("*.section"))
        if parts:
            self.path.write_text(_HEAD + "".join(part.read_text(encoding="utf-8") for part in parts), encoding="utf-8")
        for part in parts:
            part.unlink()
        return bool(parts)
