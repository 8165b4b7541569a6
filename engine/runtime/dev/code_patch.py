"""Applies the patches of `code_diff.py` to running modules, in place, so that instances and callbacks follow."""

from __future__ import annotations

import gc
import inspect
import marshal
import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property, partial, partialmethod
from types import CellType, CodeType, FunctionType, GeneratorType, ModuleType
from typing import Any

from engine.runtime.dev.code_diff import REMOVED, REOPEN, SET_DEFAULTS, CodeKey, Patch

_MAX_MOVED = 2000
_MISSING = object()
_TARGET = "__target__"
_SET_BY_CLASS_STATEMENT = frozenset(
    ("__module__", "__qualname__", "__firstlineno__", "__static_attributes__", "__classdictcell__", "__type_params__")
)

_Defaults = tuple[tuple[Any, ...], dict[str, Any]]


class LiveModule:
    """One of the game's modules, and the version of its source that is running."""

    def __init__(self, module: ModuleType, source: bytes) -> None:
        self.module, self.source = module, source
        self._moved: dict[CodeKey, CodeKey] = {}
        """For code that may survive under an older key, such as a closure whose lines have moved: its key now."""
        self._has_orphans = False

    def key_of(self, code: CodeType) -> CodeKey:
        return self._moved.get(key := CodeKey.of(code), key)

    def find_functions(self, patch: Patch) -> tuple[list[FunctionType], bool]:
        """The functions to patch, and whether that is all of them.

        Searching the whole heap takes milliseconds, so it is done only for functions not reachable by name.
        """
        named = list(_named_functions(self.module))
        found = {self.key_of(function.__code__) for function in named}
        if patch.changed <= found and not self._has_orphans and len(self._moved) < _MAX_MOVED:
            return named, False
        return [each for each in gc.get_referrers(vars(self.module)) if _is_defined_in(each, self.module)], True

    def swap_code(
        self, patch: Patch, functions: Sequence[FunctionType], is_complete: bool, defaults: dict[int, _Defaults]
    ) -> Iterator[str]:
        """Give the functions their new code, and yield what could not be done."""
        changed_generators, stuck = [], {}
        for cached in (each for each in _members(self.module) if hasattr(type(each), "cache_clear")):
            if affected_code(self, patch, cached):
                cached.cache_clear()
        for function in functions:
            old, key = function.__code__, self.key_of(function.__code__)
            if key in patch.changed and old.co_flags & inspect.CO_GENERATOR:
                changed_generators.append(old)
            new_key, code = patch.functions.get(key, (key, b""))
            if new_key.line in defaults and "<" not in key.qualname:
                function.__defaults__, function.__kwdefaults__ = defaults[new_key.line]
            if not (code and _set_code(function, marshal.loads(code), self.module)) and key in patch.changed:
                stuck[key] = f"{old.co_filename}:{key.line}: the callback {key.qualname} cannot be changed in this way"
        yield from stuck.values()
        for generator in gc.get_referrers(*changed_generators) if changed_generators else ():
            if isinstance(generator, GeneratorType) and generator.gi_frame is not None:
                code_object = generator.gi_code
                yield f"{code_object.co_filename}:{code_object.co_firstlineno}: {generator.__qualname__} is running"
        if patch.source is not None:
            renamed = {key: new_key for key, (new_key, _) in patch.functions.items()}
            moved = {} if is_complete else {key: renamed.get(now, now) for key, now in self._moved.items()} | renamed
            current = set(renamed.values())
            self._moved = {key: now for key, now in moved.items() if key not in current}
            self.source = patch.source
        self._has_orphans |= patch.redefines


def apply(patches: Sequence[tuple[LiveModule, Patch]]) -> list[str]:
    """Apply all of the patches, or none if a statement raises. Return the changes that need a restart."""
    found = [live.find_functions(patch) for live, patch in patches]
    with ExitStack() as undo:
        defaults = [_run_statements(live.module, patch, undo) for live, patch in patches]
        undo.pop_all()
    unpatchable = []
    for (live, patch), (functions, is_complete), new_defaults in zip(patches, found, defaults, strict=True):
        unpatchable += [*patch.unpatchable[:1], *live.swap_code(patch, functions, is_complete, new_defaults)]
    return unpatchable


def _run_statements(module: ModuleType, patch: Patch, undo: ExitStack) -> dict[int, _Defaults]:
    """Return the new defaults of existing functions, by their first lines."""
    namespace, defaults = vars(module), dict[int, _Defaults]()
    undo.callback(namespace.update, namespace.copy())

    class Reopen(type):
        """As a metaclass, it makes a class statement edit `existing`."""

        @classmethod
        def __prepare__(cls, name: str, bases: tuple[type, ...], /, **keywords: Any) -> Any:
            return ChainMap({}, vars(keywords["existing"]))

        def __new__(cls, name: str, bases: tuple[type, ...], body: Any, *, existing: type) -> Any:
            for member, value in body.maps[0].items():
                if member == "__classcell__":  # what `super()` reads
                    value.cell_contents = existing
                elif member not in _SET_BY_CLASS_STATEMENT:
                    undo.callback(_set_member, existing, member, vars(existing).get(member, _MISSING))
                    _set_member(existing, member, value)
            return existing

    helpers = {REOPEN: Reopen, REMOVED: _MISSING, SET_DEFAULTS: lambda line, *values: defaults.update({line: values})}
    namespace.update(helpers)
    try:
        exec(marshal.loads(patch.statements), namespace)
    finally:
        for name in helpers:
            del namespace[name]
    return defaults


def _set_member(owner: type, name: str, value: object) -> None:
    if value is _MISSING:
        with suppress(AttributeError):
            delattr(owner, name)
        return
    setattr(owner, name, value)
    if set_name := getattr(type(value), "__set_name__", None):
        set_name(value, owner, name)


def _set_code(function: FunctionType, code: CodeType, module: ModuleType) -> bool:
    """A function's closure cannot be replaced. If the new code needs another, the function forwards to a new one."""
    old_names = function.__code__.co_freevars
    if code.co_freevars == old_names:
        function.__code__ = code
        return True
    cells = dict(zip(old_names, function.__closure__ or (), strict=True))
    if "__class__" in code.co_freevars and "<" not in code.co_qualname:
        owner: Any = module
        for name in code.co_qualname.split(".")[:-1]:
            owner = getattr(owner, name)
        cells["__class__"] = CellType(owner)
    if not cells.keys() >= set(code.co_freevars):
        return False
    target = FunctionType(code, vars(module), None, function.__defaults__, tuple(map(cells.get, code.co_freevars)))  # type: ignore[arg-type]
    target.__kwdefaults__ = function.__kwdefaults__
    function.__code__, function.__defaults__ = _forwarder(len(old_names)), None
    function.__kwdefaults__ = {_TARGET: target}
    return True


def _forwarder(cell_count: int) -> CodeType:
    """The code of a function with that many closure variables, which calls its default argument."""
    cells = ", ".join(f"cell{number}" for number in range(cell_count))
    text = (
        f"def outer({cells}):\n"
        f"    def forward(*args, {_TARGET}, **kwargs):\n"
        f"        [{cells}] if False else None\n"
        f"        return {_TARGET}(*args, **kwargs)\n"
    )
    code = compile(text, "<hot reload>", "exec")
    for _ in range(2):
        code = next(each for each in code.co_consts if isinstance(each, CodeType))
    return code


def _is_defined_in(value: object, module: ModuleType) -> bool:
    return isinstance(value, FunctionType) and value.__code__.co_filename == module.__file__


def _named_functions(module: ModuleType) -> Iterator[FunctionType]:
    return (each for each in _members(module) if _is_defined_in(each, module))


def _members(module: ModuleType) -> Iterator[Any]:
    """The objects reachable from the module's globals through its own classes, decorators and descriptors."""
    seen, pending = set[int](), list(vars(module).values())
    while pending:
        if id(value := pending.pop()) not in seen:
            seen.add(id(value))
            yield value
            pending += _referents(value, module)


def _referents(value: object, module: ModuleType) -> Iterable[object]:
    kind = type(value)
    if issubclass(kind, type):
        return vars(value).values() if value.__module__ == module.__name__ else ()
    if isinstance(value, FunctionType):
        contents = gc.get_referents(*value.__closure__ or ())
        return filter(callable, [*contents, *(value.__kwdefaults__ or {}).values()])
    if issubclass(kind, cached_property | partial | partialmethod):
        return [value.func]  # type: ignore[attr-defined]
    if issubclass(kind, property | staticmethod | classmethod) or hasattr(kind, "cache_clear"):
        return filter(callable, gc.get_referents(value))
    return ()


def running_code() -> Iterator[CodeType]:
    """The functions on the call stack, such as a script's `main`. They keep running their old code."""
    frame: Any = sys._getframe()  # noqa: SLF001 - documented, despite its name
    while frame := frame.f_back:
        yield frame.f_code


def affected_code(live: LiveModule, patch: Patch, function: Callable[..., object] | CodeType) -> CodeType | None:
    """Its code, if running it again would do something else. Ask before the patch is applied."""
    code = function if isinstance(function, CodeType) else getattr(inspect.unwrap(function), "__code__", None)
    if code is None or code.co_filename != live.module.__file__ or code.co_name == "<module>":
        return None
    return code if live.key_of(code) in patch.changed or not patch.constants.isdisjoint(code.co_names) else None
