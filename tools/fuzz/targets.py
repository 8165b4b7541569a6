"""The parsers to fuzz. Each imports the engine only when it is called, so that atheris can instrument it."""

import logging
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tools.fuzz import seeds
from tools.fuzz.seeds import Seeds

if TYPE_CHECKING:
    from engine.content.search_path import Source

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Target:
    read: Callable[[Path], object]
    seeds: Callable[[], Seeds]
    code: str
    """Patterns, under engine/, of the files whose coverage counts and whose strings the mutations may use."""

    @property
    def files(self) -> list[Path]:
        found = {pattern: list((ROOT / "engine").glob(f"{pattern}.py")) for pattern in self.code.split()}
        assert all(found.values()), f"a pattern matches no file: {found}"
        return sorted(path for paths in found.values() for path in paths)


class Seedbed:
    """A folder of a target's seeds, which may refer to each other, and in which one at a time is replaced."""

    def __init__(self, target: Target, folder: Path) -> None:
        self.folder = folder
        self.seeds = target.seeds()
        self.names = list(self.seeds)
        self._read = target.read
        for name, content in self.seeds.items():
            (folder / name).write_bytes(content)

    def accepts(self, name: str, content: bytes) -> bool:
        """Whatever this raises is a fault. So is a warning of Python's or NumPy's, since a user would see it."""
        from engine.base.errors import EngineError

        path = self.folder / name
        path.write_bytes(content)
        logging.disable(logging.WARNING)
        try:
            with warnings.catch_warnings(action="error"):
                self._read(path)
        except EngineError as error:
            str(error)  # a shader's message is laid out only now
            return False
        finally:
            logging.disable(logging.NOTSET)
            path.write_bytes(self.seeds[name])
        return True


def _source(path: Path) -> "Source":
    from engine.content.search_path import SearchPath, Source

    source = Source(path, SearchPath([path.parent]))
    source.placeholder_errors = {} if path.stat().st_size % 2 else None  # half are read as in play, with placeholders
    return source


def _hlsl(path: Path) -> None:
    from engine import shader

    main = path.with_name("ps_macros.hlsl") if path.suffix == ".hlsli" else path
    shader.to_glsl(shader.compile_file(main, stage=main.name[:2], cache=False), 460)


def _glsl(path: Path) -> None:
    from engine import shader

    shader.to_glsl(shader.compile_file(path, stage=path.name[:2], cache=False, language="glsl"), 460)


def _effect(path: Path) -> None:
    from engine import shader

    shader.compile_effect(path, optimize=False, cache=False, roots=[path.parent])


def _spirv(path: Path) -> None:
    from engine import shader
    from engine.shader import reflector
    from engine.shader.guard import guarded

    bytecode = path.read_bytes()
    shader.disassemble(bytecode)
    with guarded():
        reflector.reflect(bytecode)  # past the cache
    shader.optimize(bytecode)
    shader.to_glsl(bytecode, 460 if path.name.startswith("cs") or len(bytecode) % 8 else 330)


def _spirv_text(path: Path) -> None:
    from engine import shader
    from engine.base.text import decode_lossy

    bytecode = shader.assemble(decode_lossy(path.read_bytes()), str(path))
    shader.disassemble(bytecode)
    if path.name != "tour.spvasm":  # which is well spelt, but means nothing
        shader.to_glsl(bytecode, 460)


def _gltf(path: Path) -> None:
    from engine.content.gltf import read_model

    read_model(_source(path))


def _converted_model(path: Path) -> None:
    from engine.content.model_files import decode_model

    decode_model(_source(path if path.suffix == ".fbx" else path.with_name("model.obj")))


def _image(path: Path) -> None:
    from engine.content.image_files import read_image

    read_image(_source(path)).to_rgba8()


def _tiled(path: Path) -> None:
    from engine.managers.map.map_file import read_map_file

    user = "map.tmj" if path.suffix.endswith("j") else "map.tmx"
    read_map_file(_source(path if path.suffix in (".tmx", ".tmj") else path.with_name(user)))


def _table(path: Path) -> None:
    from engine.content.search_path import SearchPath, Source
    from engine.content.tables import Catalog, plain_rows
    from tools.fuzz.schemas import Creature

    search = SearchPath([path.parent])
    reader = Catalog(search, {}).reader(path, Creature)
    plain_rows(reader(Source(path, search)), Creature)


def _strings(path: Path) -> None:
    from engine.content.strings import fill, read_strings, warn_of_unknown_arguments

    table = read_strings(_source(path))
    warn_of_unknown_arguments(path, table, read_strings(_source(path.with_name("en.toml"))))
    for key in table.forms:
        for value in (0, 3, 21.5, 10**7):
            fill(table.template(key, value), dict.fromkeys(table.arguments(key), value))


def _options(path: Path) -> None:
    from engine.managers.option.file import check_options, write_options

    check_options(path)
    write_options(path, {"video.max_fps": 90, "hud": "small", "keys.jump": ("space",), "audio.music": None})


def _save(path: Path) -> None:
    from engine.managers.data.save_queue import SaveQueue
    from engine.managers.data.saves import SaveSlots
    from tools.fuzz.schemas import Progress

    with tempfile.TemporaryDirectory() as folder:  # a damaged save is set aside
        Path(folder, "slot.json").write_bytes(path.read_bytes())
        SaveSlots[Progress](Path(folder), Progress, 2, {1: lambda data: data}, SaveQueue()).read("slot")


def _recording(path: Path) -> None:
    from engine.runtime.recording_file import read_recording

    with tempfile.TemporaryDirectory() as folder:
        read_recording(path).restore_user_files(Path(folder))


def _sound(path: Path) -> None:
    from engine.content.sound_headers import read_header

    with path.open("rb") as file:  # the rest is libsndfile's
        read_header(file, path, verify=True).loop(44_100)


_FRONT_END = "shader/sources shader/hlsl/* shader/hlsl/[clp]*/*"
_BACK_END = "shader/interface shader/reflector shader/spirv/[!a]* shader/ir/validate shader/passes/* shader/glsl/*"

TARGETS = {
    "hlsl": Target(_hlsl, seeds.hlsl, _FRONT_END),
    "glsl": Target(_glsl, seeds.glsl, "shader/glsl_frontend/* shader/hlsl/parser/[ds]* shader/hlsl/parser/expressions"),
    "effect": Target(_effect, seeds.effect, "shader/hlsl/effects/* shader/hlsl/parser/effects"),
    "spirv": Target(_spirv, seeds.spirv, _BACK_END),
    "spirv-text": Target(
        _spirv_text, seeds.spirv_text, "shader/spirv/*assembler shader/spirv/numbers shader/spirv/syntax"
    ),
    "gltf": Target(_gltf, seeds.gltf, "content/gltf/* content/geometry content/tangents"),
    "fbx": Target(_converted_model, seeds.fbx, "content/assimp/[cfs]* content/assimp/pivots"),
    "obj": Target(_converted_model, seeds.obj, "content/assimp/obj content/assimp/surfaces content/textures"),
    "image": Target(_image, seeds.image, "content/ktx2 content/hdr_images content/dds content/image_files"),
    "tiled": Target(_tiled, seeds.tiled, "content/tiled/* managers/map/map_file managers/map/tiled_*"),
    "table": Target(_table, seeds.table, "content/tables/* base/text"),
    "strings": Target(_strings, lambda: seeds.written("strings"), "content/strings content/dotted_toml"),
    "options": Target(_options, lambda: seeds.written("options"), "managers/option/file managers/option/settings"),
    "save": Target(_save, lambda: seeds.written("save"), "managers/data/save*"),
    "recording": Target(_recording, lambda: seeds.written("recording"), "runtime/recording_file"),
    "sound": Target(_sound, seeds.sound, "content/sound_headers"),
}
