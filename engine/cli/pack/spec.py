"""The PyInstaller spec. It runs in PyInstaller's process, which has not imported the game."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

from engine.cli.pack.layout import CONTENTS, Layout

PLAN_FILE, MANIFEST_FILE = "plan.json", "manifest.json"

# These come with every Linux desktop. A newer Mesa or glibc on the player's machine cannot load beside an older copy.
_SYSTEM_LIBRARY = re.compile(r"lib(stdc\+\+|gcc_s|z|mvec|X11|Xau|Xdmcp)\.so\.\d+")
_LOCAL_PATH_RECORD = re.compile(r".*\.dist-info[/\\]direct_url\.json")


class Plan(msgspec.Struct):
    """What to freeze."""

    name: str
    title: str
    system: str
    script: str
    paths: list[str]
    modules: list[str]
    data: list[tuple[str, str]]
    """Each file, with the folder that it goes into."""
    excluded: list[str]
    optional: dict[str, list[str]]
    """For each package, the modules that are left out unless something besides the engine imports that package."""
    loose: list[str]
    """Packages that stay outside the program, as source files."""


class Manifest(msgspec.Struct):
    """What was frozen. Each name maps to the file that it came from."""

    files: dict[str, str]
    modules: dict[str, str]
    """Those inside the program."""


def build(folder: Path) -> None:
    from PyInstaller.building.api import COLLECT, EXE, PYZ
    from PyInstaller.building.osx import BUNDLE

    plan = msgspec.json.decode((folder / PLAN_FILE).read_bytes(), type=Plan)
    found = _analyse(plan, plan.optional, folder / "hooks")
    if wanted := {package for package in plan.optional if _is_imported_by_others(found.graph, package)}:
        found = _analyse(plan, plan.optional.keys() - wanted, folder / "hooks")
    files = [
        (name, source, kind)
        for name, source, kind in (*found.binaries, *found.datas)
        if not _SYSTEM_LIBRARY.fullmatch(name) and not _LOCAL_PATH_RECORD.fullmatch(name)
    ]
    manifest = Manifest(
        {Path(name).as_posix(): source for name, source, kind in files if kind != "SYMLINK"},
        {name: source for name, source, _ in (*found.pure, *found.scripts) if source not in (None, "-")},
    )
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))

    # A bundle whose program has a console would run as a background application, with no keyboard focus.
    options = {"console": plan.system not in ("win32", "darwin"), "contents_directory": CONTENTS}
    program = EXE(PYZ(found.pure), found.scripts, exclude_binaries=True, name=plan.title, **options)
    collected = COLLECT(program, files, name=plan.title)
    if (layout := Layout(folder, plan.title, plan.system)).is_bundle:
        BUNDLE(collected, name=layout.root.name, info_plist=_info_plist(plan), bundle_identifier=_identifier(plan))


def _analyse(plan: Plan, trimmed: Collection[str], hooks: Path) -> Any:
    from PyInstaller.building.build_main import Analysis

    hooks.mkdir(exist_ok=True)
    (hook := hooks / "hook-pygame.py").unlink(missing_ok=True)
    if "pygame" in trimmed:
        hook.touch()  # in place of pygame's own, which adds a font and, on Windows, every DLL
    return Analysis(
        [plan.script],
        pathex=plan.paths,
        datas=plan.data,
        hiddenimports=list(plan.modules),
        hookspath=[str(hooks)],
        excludes=[*plan.excluded, *(module for package in trimmed for module in plan.optional[package])],
        module_collection_mode=dict.fromkeys(plan.loose, "py"),
    )


def _is_imported_by_others(graph: Any, package: str) -> bool:
    modules = [node.identifier for node in graph.iter_graph() if node.identifier.partition(".")[0] == package]
    importers = {name.partition(".")[0] for module in modules for name, _ in graph.get_importers(module)}
    return bool(importers - {"engine", package})


def _identifier(plan: Plan) -> str:
    """It may hold only ASCII letters, digits, hyphens and dots."""
    return f"emberframe.game.{plan.title.lower().replace('_', '-').encode('punycode').decode().strip('-')}"


def _info_plist(plan: Plan) -> dict[str, object]:
    return {"CFBundleDisplayName": plan.name, "LSApplicationCategoryType": "public.app-category.games"}
