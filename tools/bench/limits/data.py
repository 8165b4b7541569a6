"""JSON, TOML, tables, strings, options, saves and recordings."""

import base64
import io
import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from engine.base import limits
from engine.base.compression import zstd
from engine.content.search_path import Source
from tools.bench.limits.case import case, repeated
from tools.fuzz.workbooks import workbook, worksheet

_SAVE = '{{"format": 1, "version": 1, "data": {}}}'
_STEP = '[[],"00"]\n'


def _load_save(path: Path) -> object:
    from engine.managers.data.save_queue import SaveQueue
    from engine.managers.data.saves import SaveSlots

    return SaveSlots[Any](path.parent, Any, 1, {}, SaveQueue()).read(path.stem)


def _load_recording(path: Path) -> object:
    from engine.runtime.recording_file import read_recording

    return read_recording(path)


def _recording(steps: str = "", **fields: object) -> str:
    label = {"format": "emberframe-recording", "version": 1, "engine": "0", "game": "Limits", "scene": "first"}
    return json.dumps(label | {"seed": 0, "size": [8, 8], "managers": [], "user_files": {}} | fields) + "\n" + steps


def _gltf(extras: str) -> str:
    return f'{{"asset": {{"version": "2.0", "extras": {extras}}}}}'


@case(limits.NESTING, "a.gltf")
def nested_json(depth: int) -> str:
    return _gltf("[" * (depth - 2) + "]" * (depth - 2))


@case(limits.JSON_VALUES, "a.gltf")
def many_json_values(count: int) -> str:
    return _gltf(f"[{'0,' * (count - 4)}0]")


@case(limits.JSON_PARTS, "a.gltf")
def many_json_lists(count: int) -> str:
    return _gltf(f"[{'[],' * (count - 6)}0]")


@case(limits.NESTING, "options.toml")
def nested_toml_lists(depth: int) -> str:
    return "mod = " + "[" * (depth - 1) + "]" * (depth - 1)


@case(limits.NESTING, "en.toml")
def dotted_toml_key(depth: int) -> str:
    return ".".join("a" * depth) + ' = "text"'


@case(limits.TOML_TOKENS, "en.toml")
def many_strings(tokens: int) -> str:
    return repeated('key{n} = "Text {n}, {{name}}."\n', tokens // 2) + "#" * (tokens % 2)


@case(limits.TOML_KEY, "en.toml")
def long_toml_heading(length: int) -> str:
    return f'[{"a" * (length - 2)}]\nb = "text"'


@case(limits.STRINGS_BYTES, "en.toml")
def large_strings(size: int) -> str:
    return "a = '".ljust(size - 1, "x") + "'"


@case(limits.TEXT_BYTES, "notes.txt", read=lambda path: Source(path).read_text())
def large_text(size: int) -> str:
    return "x" * size


@case(limits.OPTIONS_BYTES, "options.toml")
def large_options(size: int) -> str:
    return repeated("mod.key{n:07} = 1\n", size // 20).ljust(size)


@case(limits.TABLE_BYTES, "items.json")
def large_table(size: int) -> str:
    return '[{"id": 1}]'.ljust(size)


@case(limits.TABLE_ROWS, "items.csv")
def many_csv_rows(lines: int) -> str:
    return "id,prices\n" + repeated("{n},1|2\n", lines - 1)


@case(limits.TABLE_ROWS, "items.json")
def many_json_rows(rows: int) -> str:
    return json.dumps([{"id": n, "prices": [1, 2]} for n in range(rows)])


@case(limits.TABLE_COLUMNS, "items.csv")
def many_csv_columns(count: int) -> str:
    return "id" + repeated(",note{n}", count - 1)


@case(limits.TABLE_COLUMNS, "items.json")
def many_json_columns(count: int) -> str:
    return json.dumps([{"id": 1} | {f"note{n}": 0 for n in range(count)}])


@case(limits.TABLE_DELIMITERS, "items.csv", share=0.99)
def many_cells(count: int) -> str:
    return repeated("{n}" + ",x" * 20 + "\n", count // 20 + 1).replace("0", "id", 1)


@case(limits.WORKBOOK_BYTES, "items.xlsx")
def large_workbook(size: int) -> bytes:
    sheet = worksheet([["id"], [1]])
    least = sum(each.file_size for each in ZipFile(io.BytesIO(workbook({"a": sheet}))).infolist())
    return workbook({"a": sheet + " " * (size - least)})


@case(limits.WORKBOOK_CELLS, "items.xlsx")
def sparse_workbook(count: int) -> bytes:
    last = f'<row><c r="T{-(-count // 20)}"><v>0</v></c></row></sheetData>'
    return workbook({"a": worksheet([["id"], [1]]).replace("</sheetData>", last)})


@case(limits.SAVE_BYTES, "slot.json", read=_load_save)
def large_save(size: int) -> str:
    return _SAVE.format(f'"{"x" * (size - len(_SAVE.format("")) - 2)}"')


@case(limits.SAVE_ARRAY_BYTES, "slot.json", read=_load_save)
def large_saved_array(size: int) -> str:
    data = {"$array": ["|u1", [size], 0]}
    blob = base64.b64encode(zstd.compress(bytes(size), 1)).decode()
    return json.dumps({"format": 2, "version": 1, "data": data, "blobs": [blob]})


@case(limits.RECORDING_BYTES, "run.jsonl", read=_load_recording)
def large_recording(size: int) -> str:
    return (_recording(_STEP) + " ").ljust(size)


@case(limits.RECORDING_STEPS, "run.jsonl", read=_load_recording)
def many_steps(count: int) -> str:
    return _recording(_STEP * count)


@case(limits.RECORDING_FILES, "run.jsonl", read=_load_recording)
def many_recorded_saves(count: int) -> str:
    return _recording(user_files={f"saves/{n}.json": "" for n in range(count)})


@case(limits.IMAGE_SIDE, "run.jsonl", read=_load_recording)
def recorded_resize(side: int) -> str:
    return _recording(f'[[["Resized",[{side},1]]],"00"]\n')
