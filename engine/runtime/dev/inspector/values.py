"""Widgets for the object tree, and for shaders' constants."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from slimgui import imgui

from engine.d3d import Effect
from engine.managers.option import OptionMgr
from engine.platform.events import Edited, EditedValue
from engine.runtime import object_tree
from engine.runtime.object_tree import Key, Path

Edit = Callable[[Edited], object]
T = TypeVar("T")

_PAGE = 100
_COLOR_WORDS = ("color", "colour", "tint", "background")
_DRAGS: dict[int, Callable[..., Any]] = {2: imgui.drag_float2, 3: imgui.drag_float3, 4: imgui.drag_float4}
_SLIDERS: dict[int, Callable[..., Any]] = {2: imgui.slider_float2, 3: imgui.slider_float3, 4: imgui.slider_float4}
_COLOR_FLAGS = imgui.ColorEditFlags.FLOAT | imgui.ColorEditFlags.HDR


def paged(items: Sequence[T]) -> Iterator[T]:
    """Yield the items, or of many, only those in the pages that are open."""
    if len(items) <= _PAGE:
        yield from items
        return
    stride = _PAGE
    while stride * _PAGE < len(items):
        stride *= _PAGE
    for start in range(0, len(items), stride):
        if imgui.tree_node(f"{start} to {min(start + stride, len(items)) - 1}###page{start}"):
            yield from paged(items[start : start + stride])
            imgui.tree_pop()


def show_children(node: Any, path: Path, edit: Edit) -> None:
    for key in paged(object_tree.keys(node)):
        value = object_tree.read(node, key)
        if (plain := object_tree.plain(value)) is not None and object_tree.can_assign(node, key):
            if (new := _widget(str(key), plain, **_hints(node, key))) is not None:
                edit(Edited((*path, key), new))
        elif not object_tree.keys(value):
            imgui.text_disabled(f"{key}: {reprlib.repr(value) if plain is None else _rounded(plain)}")
        elif imgui.tree_node(f"{key}  {type(value).__name__}###{key}"):
            show_children(value, (*path, key), edit)
            imgui.tree_pop()


def show_constants(effects: Iterable[Effect], edit: Edit) -> None:
    """The annotations UIName, UIMin, UIMax and UIWidget choose the widget, as in Direct3D's effect editors."""
    for file, effect in {effect.label: effect for effect in effects}.items():
        if not imgui.tree_node(file, imgui.TreeNodeFlags.DEFAULT_OPEN):
            continue
        for parameter in effect.compiled.parameters.values():
            notes: Mapping[str, Any] = {name.lower(): value for name, value in parameter.annotations.items()}
            is_tunable = parameter.kind == "constant" and (notes or parameter.default is not None)
            if is_tunable and (value := object_tree.plain(effect[parameter.name])) is not None:
                label = f"{notes.get('uiname', parameter.name)}###{parameter.name}"
                between = (notes.get("uimin", 0), notes["uimax"]) if "uimax" in notes else None
                is_color = str(notes.get("uiwidget", "")).lower() == "color"
                if (new := _widget(label, value, between=between, is_color=is_color)) is not None:
                    edit(Edited(("shaders", file, parameter.name), new))
        imgui.tree_pop()


def _hints(node: Any, key: Key) -> dict[str, Any]:
    if not isinstance(node, OptionMgr):
        return {}
    setting = node.setting(str(key))
    return {"between": setting.between, "choices": list(setting.choices or ())}


def _widget(
    label: str,
    value: EditedValue,
    *,
    between: tuple[Any, Any] | None = None,
    choices: Sequence[Any] = (),
    is_color: bool = False,
) -> EditedValue | None:
    """Return the new value if the user has changed it."""
    new: Any
    if value in choices:
        changed, index = imgui.combo(label, choices.index(value), [str(each) for each in choices])
        new = choices[index]
    elif isinstance(value, bool):
        changed, new = imgui.checkbox(label, value)
    elif isinstance(value, str):
        changed, new = imgui.input_text(label, value, imgui.InputTextFlags.ENTER_RETURNS_TRUE)
    elif isinstance(value, int) and abs(value) < 2**30:
        low, high = map(int, between or (0, 0))
        changed, new = imgui.slider_int(label, value, low, high) if between else imgui.drag_int(label, value)
    elif not isinstance(value, list):
        speed = max(abs(value) / 100, 0.01)
        changed, new = imgui.slider_float(label, value, *between) if between else imgui.drag_float(label, value, speed)
    elif len(value) > 2 and (is_color or any(word in label.lower() for word in _COLOR_WORDS)):
        picker: Callable[..., Any] = imgui.color_edit3 if len(value) == 3 else imgui.color_edit4
        changed, new = picker(label, tuple(value), _COLOR_FLAGS)
    elif between:
        changed, new = _SLIDERS[len(value)](label, tuple(value), *between)
    else:
        changed, new = _DRAGS[len(value)](label, tuple(value), 0.02)
    return (list(new) if isinstance(value, list) else new) if changed else None


def _rounded(value: EditedValue) -> object:
    if isinstance(value, list):
        return [round(part, 3) for part in value]
    return round(value, 3) if isinstance(value, float) else value
