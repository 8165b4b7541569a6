"""Reads Wavefront OBJ, with its MTL materials. The file has no axes or unit, and is taken as y up and in metres."""

import math
import re
from contextlib import suppress

from engine.base.errors import ContentError
from engine.base.limits import MODEL_BYTES, MODEL_PARTS, MODEL_TEXT_BYTES, Budget, Limit
from engine.base.text import decode_text
from engine.content.assimp.convert import convert_scene
from engine.content.assimp.process import import_scene
from engine.content.assimp.surfaces import Color, Map, Slot, Surface
from engine.content.messages import explain_unknown
from engine.content.model import Model
from engine.content.search_path import Source
from engine.content.textures import find_texture

_STATEMENT = re.compile(r"\n[ \t]*+(#|mtllib\b|usemtl\b|[lp]\b)([^\n]*+)")
_FACE = re.compile(r"\n[ \t]*+f[ \t]")
_VERTEX = re.compile(r"\n[ \t]*+v[ \t]")
_SMOOTHING = re.compile(r"\n[ \t]*+s[ \t]++(?!off|0)")
_MAPS: dict[str, Slot] = {
    "map_kd": "color",
    "map_d": "opacity",
    "map_ke": "emissive",
    "map_pr": "roughness",
    "map_pm": "metallic",
    "norm": "normal",
    "map_kn": "normal",
    "bump": "bump",
    "map_bump": "bump",
}
_BLENDER_MAPS: dict[str, Slot] = {"map_ns": "roughness", "map_refl": "metallic", "refl": "metallic"}
_OPTION = re.compile(r"-([A-Za-z]\w*)((?:\s+[-+]?[\d.]+(?=\s))+|\s+\w+(?=\s))\s+")


def read_obj(source: Source) -> Model:
    text = "\n" + _read_text(source, MODEL_BYTES)
    if not _VERTEX.search(text):
        raise ContentError(source.path, explain_unknown(text.encode(), "an OBJ model, since it has no vertices"))
    if not _FACE.search(text):
        raise ContentError(source.path, "has vertices but no faces; export it again")
    libraries: dict[str, None] = {}
    numbers: dict[str, int] = {}
    budget = Budget(source.path)

    def rewrite(statement: re.Match[str]) -> str:
        """Assimp sees no library, and only numbers for the materials."""
        keyword, argument = statement[1], statement[2].strip()
        if keyword == "mtllib":
            libraries[argument] = None
        elif keyword in ("l", "p"):  # assimp-py refuses a scene that has anything but triangles
            source.warn("its loose edges and points are left out")
        if keyword != "usemtl":
            return "\n"
        budget.spend(1, MODEL_PARTS)
        return f"\nusemtl {numbers.setdefault(argument, len(numbers))}"

    plain = _STATEMENT.sub(rewrite, text).replace("mtllib", "mtl_lib")  # nor one after a continued line
    scene = import_scene(f"{plain}\n".encode(), source.path, smooth=bool(_SMOOTHING.search(plain)))
    defined: dict[str, Surface] = {}
    for reference in libraries:
        for library in _find_libraries(source, reference, budget):
            defined |= _read_library(library, budget)
    if defined and (
        unknown := [name for name in numbers if name not in defined and name not in ("None", "(null)", "")]
    ):
        source.warn(f"its material library does not define {unknown[0]!r:.100}, which is left grey")
    by_number = {str(number): defined.get(name, Surface(name)) for name, number in numbers.items()}
    return convert_scene(scene, source, [by_number.get(each.get("NAME"), Surface()) for each in scene["materials"]])


def _read_text(source: Source, limit: Limit) -> str:
    """Exporters write comments and names in the system's code page. Escapes keep such names apart."""
    return decode_text(source.read(limit), source.path, source.encoding, errors="backslashreplace")


def _find_libraries(source: Source, reference: str, budget: Budget) -> list[Source]:
    """The statement may hold one name with spaces, or several. Renaming a pair of files leaves it out of date."""
    budget.spend(1000 * (1 + reference.count(" ")), MODEL_PARTS)  # each costs a search
    for names in [reference.strip('"')], reference.split(), [f"{source.path.stem}.mtl"]:
        with suppress(ContentError):
            return [find_texture(source, name, other_suffix="") for name in names]
    source.warn(f"its material library {reference!r:.300} is missing, so the model is grey; put it beside the model")
    return []


def _read_library(source: Source, budget: Budget) -> dict[str, Surface]:
    text = _read_text(source, MODEL_TEXT_BYTES)
    budget.spend(text.count("\n"), MODEL_PARTS)
    maps = _MAPS | _BLENDER_MAPS if "Blender" in text[:200] else _MAPS
    surfaces: dict[str, Surface] = {}
    surface, seen = Surface(), set[str]()
    for number, line in enumerate(text.split("\n"), 1):
        keyword, _, rest = line.strip().replace("\t", " ").partition(" ")
        keyword, rest = keyword.lower(), rest.strip()
        try:
            if keyword == "newmtl":
                surface, seen = Surface(rest), set()
                surfaces[rest] = surface
            elif keyword in maps and rest:
                surface.maps[maps[keyword]] = _read_map(rest, source)
            else:
                _read_factor(surface, keyword, rest, seen)
        except (ValueError, IndexError):
            raise ContentError(source.path, f"line {number}: {line.strip()!r:.100} needs numbers; mend it") from None
        seen.add(keyword)
    return surfaces


def _read_factor(surface: Surface, keyword: str, text: str, seen: set[str]) -> None:
    if keyword == "kd":
        surface.color = _color(text)
    elif keyword == "ke":
        surface.emissive = _color(text)
    elif keyword == "d":
        surface.opacity = _numbers(text.removeprefix("-halo"))[0]
    elif keyword == "tr" and "d" not in seen:
        surface.opacity = 1 - _numbers(text)[0] or 1  # exporters disagree on whether 1 is clear or solid
    elif keyword == "pr":
        surface.roughness = _numbers(text)[0]
    elif keyword == "ns" and "pr" not in seen:
        surface.roughness = 1 - math.sqrt(max(_numbers(text)[0], 0) / 1000)  # the inverse of what Blender writes
    elif keyword == "pm":
        surface.metallic = _numbers(text)[0]


def _read_map(text: str, source: Source) -> Map:
    options, at = {}, 0
    while option := _OPTION.match(text, at):
        options[option[1]], at = option[2].strip(), option.end()
    scale, offset = [*_numbers(options.get("s", "")), 1, 1], [*_numbers(options.get("o", "")), 0, 0]
    is_clamped, strength = options.get("clamp") == "on", _numbers(options.get("bm", "1"))[0]
    return Map(source, text[at:].strip('"'), (scale[0], scale[1]), (offset[0], offset[1]), is_clamped, strength)


def _color(text: str) -> Color:
    """One number is a grey."""
    numbers = _numbers(text)
    return (numbers[0], numbers[0], numbers[0]) if len(numbers) == 1 else (numbers[0], numbers[1], numbers[2])


def _numbers(text: str) -> list[float]:
    """An exporter may write them in its system's notation, with a decimal comma."""
    numbers = [float(word.replace(",", ".")) for word in text.partition("#")[0].split()]
    if not all(abs(number) < 1e30 for number in numbers):
        raise ValueError(text)
    return numbers
