"""Where the parts of a packed game lie: in a folder, or on macOS in an application bundle."""

import sys
from dataclasses import dataclass
from pathlib import Path

from engine.base.packed import GAME_FILE

CONTENTS = "_internal"


@dataclass(frozen=True)
class Layout:
    parent: Path
    title: str
    system: str = sys.platform

    @property
    def is_bundle(self) -> bool:
        """Gatekeeper approves a downloaded bundle as a whole, but refuses each library of a bare folder."""
        return self.system == "darwin"

    @property
    def root(self) -> Path:
        return self.parent / (f"{self.title}.app" if self.is_bundle else self.title)

    @property
    def program(self) -> Path:
        if self.is_bundle:
            return self.root / "Contents" / "MacOS" / self.title
        return self.root / (f"{self.title}.exe" if self.system == "win32" else self.title)

    @property
    def contents(self) -> Path:
        """Holds the packages and the assets. A bundle keeps its libraries in `Frameworks`, with links from here."""
        return self.root / "Contents" / "Resources" if self.is_bundle else self.root / CONTENTS

    @property
    def licenses(self) -> Path:
        """Nothing but `Contents` may lie at the top of a signed bundle."""
        return (self.contents if self.is_bundle else self.root) / "LICENSES"

    @property
    def holds_a_game(self) -> bool:
        return (self.contents / GAME_FILE).is_file()
