"""The licences of what is installed: Python, its distributions, and the system's packages."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from engine.cli.pack.licenses.components import Component, folder_name, standard_texts

_LICENSE_WORD = re.compile(r"(?<![A-Za-z])(LICEN[CS]ES?|COPYING|COPYRIGHT|NOTICE|OFL|L?GPL)(?![A-Za-z])")
_WEAK_COPYLEFT = re.compile(r"LGPL|Lesser General|Library General", re.IGNORECASE)
_INTERPRETER = re.compile(r"(lib)?python3[\d.]*t?\.(dll|dylib|so[\d.]*)|base_library\.zip")
_LONGEST_NAME = 200  # characters; some put a whole licence where its name belongs


def is_license_file(name: str) -> bool:
    """In lower case only a text file counts, since notice.glb is a model and license.py is code."""
    return bool(_LICENSE_WORD.search(name.upper() if name.lower().endswith((".txt", ".md", ".rst")) else name))


def declared_license(distribution: metadata.Distribution) -> str:
    fields = distribution.metadata
    classifiers = [
        each.rpartition(" :: ")[2] for each in fields.get_all("Classifier", []) if each.startswith("License")
    ]
    names = [*fields.get_all("License-Expression", []), *fields.get_all("License", []), ", ".join(classifiers)]
    return next((name for name in names if len(name) <= _LONGEST_NAME and "\n" not in name), "")


def copyleft_packages() -> list[str]:
    """The top-level packages under the LGPL, which a player must be able to replace."""
    found = (each for each in metadata.distributions() if _WEAK_COPYLEFT.search(declared_license(each)))
    modules = (file for each in found for file in each.files or () if file.suffix == ".py")
    return sorted({file.parts[0].removesuffix(".py") for file in modules} - {".."})


def owners() -> dict[str, metadata.Distribution]:
    """The distribution of each installed file, by `path_key`."""
    found: dict[str, metadata.Distribution] = {}
    for distribution in metadata.distributions():
        root = os.path.realpath(str(distribution.locate_file("")))
        found |= {path_key(f"{root}/{file}"): distribution for file in distribution.files or ()}
    return found


def path_key(path: str | Path) -> str:
    return os.path.normcase(os.path.normpath(path))


def from_distribution(distribution: metadata.Distribution) -> Component:
    name, license = distribution.name, declared_license(distribution)
    texts: dict[str, bytes] = {}
    for file in distribution.files or ():
        in_metadata = file.parts[0].endswith(".dist-info")
        path = Path(file.locate())
        if (is_license_file(file.name) or (in_metadata and file.parts[1] == "licenses")) and path.is_file():
            place = "/".join(file.parts[1:]).removeprefix("licenses/") if in_metadata else file.name
            if (text := path.read_bytes()) not in texts.values():
                texts[place if place not in texts else folder_name(file.as_posix())] = text
    texts = texts or {f"{identifier}.txt": text.encode() for identifier, text in standard_texts(license)}
    if crates := "\n\n".join(_rust_notices(distribution)):
        texts["RUST-CRATES.txt"] = crates.encode()
    places = {f"{folder_name(name)}/{place}": text for place, text in texts.items()}
    return Component(name, distribution.version, license, _home_page(distribution), places)


def _home_page(distribution: metadata.Distribution) -> str:
    links = [each.partition(",")[::2] for each in distribution.metadata.get_all("Project-URL", [])]
    sources = [url for label, url in links if re.search("source|repository", label, re.IGNORECASE)]
    return str(
        next(iter([*sources, *distribution.metadata.get_all("Home-page", []), *dict(links).values()]), "")
    ).strip()


def _rust_notices(distribution: metadata.Distribution) -> Iterator[str]:
    """The crates that are linked into a wheel, by its CycloneDX bill of materials, and then their licences' texts."""
    bills = (file for file in distribution.files or () if file.parent.name == "sboms" and file.suffix == ".json")
    expressions = []
    for crate in (each for bill in bills for each in json.loads(bill.read_binary()).get("components", ())):
        if crate.get("purl", "").startswith("pkg:cargo/") and crate.get("scope") != "excluded":
            expressions.append(" AND ".join(each.get("expression", "") for each in crate.get("licenses", ())))
            authors = crate.get("author") or f"the authors of {crate['name']}"
            yield f"{crate['name']} {crate.get('version', '')}\n  {expressions[-1]}\n  Copyright {authors}"
    yield from (f"{identifier}\n\n{text}" for identifier, text in standard_texts(" ".join(expressions)))


def python() -> Component:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    files = [file for place in places for file in sorted(place.glob("LICENSE*.txt"))]
    texts = {"Python/LICENSE.txt": files[0].read_bytes()} if files else {}
    return Component("Python", platform.python_version(), "PSF-2.0", "https://www.python.org/downloads/source/", texts)


def is_python(path: Path) -> bool:
    """Whether a file that no distribution lists is a part of the interpreter or the standard library."""
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_exec_prefix, "DLLs"))
    in_library = any(path.is_relative_to(folder.resolve()) for folder in folders) and "site-packages" not in path.parts
    in_framework = "Python.framework" in path.parts and path.name in ("Python", "Info.plist")
    return in_library or in_framework or bool(_INTERPRETER.fullmatch(path.name))


def from_system(library: Path) -> Component | None:
    """The Debian package that installed `library`, on a system that has those."""
    if not shutil.which("dpkg-query") or not any(map(library.is_relative_to, ("/usr/lib", "/lib"))):
        return None
    # A package may know its file under /lib or under /usr/lib, which are one folder.
    owner = _dpkg("--search", f"*/{library.parent.name}/{library.name}").partition(": ")[0]
    if not owner or not (notice := Path("/usr/share/doc", owner.partition(":")[0], "copyright")).is_file():
        return None
    name, _, version = _dpkg("--show", "--showformat=${Package} ${Version}", owner).partition(" ")
    texts = {f"{name}/copyright": notice.read_bytes()}
    for cited in re.findall(rb"/usr/share/common-licenses/[\w.-]*\w", notice.read_bytes()):
        if (path := Path(cited.decode())).is_file():
            texts[f"common-licenses/{path.name}"] = path.read_bytes()
    return Component(name, version, "", f"the source package of {name}, in the system that packed the game", texts)


def _dpkg(*arguments: str) -> str:
    return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout
