"""Checks of a packed game on Linux, from where its player stands."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.outside import close_message_box
from tests.processes import python


def licensed_files(root, licenses):
    """Every file of a pack, with the names of its entries; with none, unless each has a text or needs none."""
    covered = set()
    for heading, *facts in map(str.splitlines, (licenses / "README.txt").read_text("utf-8").split("\n\n")):
        texts = [licenses / fact.removeprefix("    Text: ") for fact in facts if fact.startswith("    Text: ")]
        assert all(text.stat().st_size for text in texts)
        if texts or {"    Licence: public domain", "    Licence: its authors' terms"} & set(facts):
            covered |= {heading, re.sub(r" \d\S*$", "", heading)}
    listed = dict(line.split("\t") for line in (licenses / "FILES.txt").read_text("utf-8").splitlines())
    files = [path for path in root.rglob("*") if path.is_file() and not path.is_symlink()]
    assert all((root / name).exists() for name in listed)
    entries = {path: listed.get(path.relative_to(root).as_posix(), "").split("; ") for path in files}
    return {
        path: names if covered.issuperset(names) else []
        for path, names in entries.items()
        if not path.is_relative_to(licenses)
    }


def size_of(root):
    return sum(path.lstat().st_size for path in root.rglob("*") if not path.is_dir())


def play(program, environment, *flags):
    """A short run, which must warn of nothing."""
    done = subprocess.run([program, "--frames", "30", *flags], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def check_licenses(root):
    files = licensed_files(root, root / "LICENSES")
    assert [path for path, entries in files.items() if not entries] == []
    assert {entry for entries in files.values() for entry in entries} >= {"Python", "pygame", "SDL", "fontpkg-inter"}
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in (root / "LICENSES/pygame/LGPL.txt").read_text()


def check_first_launch_compiles_nothing(program, environment):
    with tempfile.TemporaryDirectory() as cache:
        play(program, environment | {"EMBERFRAME_CACHE": cache}, "--headless", "--driver", "null")
        assert not any(b".fx" in entry.read_bytes() for entry in Path(cache).glob("shaders/*"))
        assert not list(Path(cache).glob("machine-code/*"))


def check_lgpl_libraries_can_be_replaced(program, environment):
    """pygame by pygame-ce, and libsndfile by the build that pygame-ce brings."""
    contents = program.parent / "_internal"
    with tempfile.TemporaryDirectory() as folder:
        python("-m", "pip", "install", "--no-compile", "--target", folder, "pygame-ce<3")
        for name in ("pygame", "pygame.libs"):
            shutil.rmtree(contents / name)
        for name in ("pygame", "pygame_ce.libs"):
            shutil.move(Path(folder, name), contents)
    (library,) = contents.glob("_soundfile_data/libsndfile*")
    library.unlink()
    library.symlink_to(next(contents.glob("pygame_ce.libs/libsndfile*")))
    with (contents / "pygame/__init__.py").open("a") as source:
        source.write("\nprint('mine:', IS_CE)\n")

    command = [program, "--driver", "soft", "--size", "64x64", "--frames", "2"]
    done = subprocess.run(command, env=environment | {"LD_DEBUG": "files"}, capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "mine: 1"), done.stderr[-3000:]
    assert re.search(r"calling init: .*libsndfile", done.stderr)


def check_a_failure_shows_a_box(program, environment):
    """This breaks the pack, so that it fails before the engine has started."""
    shutil.rmtree(program.parent / "_internal/pyglm")
    with tempfile.TemporaryDirectory() as folder:
        assert subprocess.run([program], env=environment | {"TMPDIR": folder}, capture_output=True).returncode == 1
        close_message_box(environment["DISPLAY"])
        (log,) = Path(folder).glob("*.log")
        assert "pyglm" in log.read_text().splitlines()[-1]
