"""Compares the running version of a game's modules with the saved one, and plans how to patch the difference in.

It runs in a worker process and executes nothing. `code_patch.py` applies the plan.
"""

import ast
import copy
import inspect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import decode_source, resolve_name
from marshal import dumps
from pathlib import Path
from traceback import format_exception_only
from types import CodeType
from typing import NamedTuple

from engine.base.errors import EngineError

# The helpers that `code_patch.py` injects into the module while a patch's statements run.
REOPEN, REMOVED, SET_DEFAULTS = "__reopen__", "__removed__", "__set_defaults__"

_RECORD_BASES = ("NamedTuple", "TypedDict", "Struct", "Enum", "Flag")
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class CodeKey(NamedTuple):
    """Identifies a function's code in one version of a file. `end` tells apart lambdas on one line."""

    qualname: str
    line: int
    end: tuple[int | None, ...]

    @classmethod
    def of(cls, code: CodeType) -> "CodeKey":
        end = max((span for span in code.co_positions() if None not in span), default=())
        return cls(code.co_qualname, code.co_firstlineno, end if code.co_name == "<lambda>" else ())


class Module(NamedTuple):
    name: str
    package: str
    path: str
    running_source: bytes | None
    """`None` if the file has not been saved since it was imported or patched."""


@dataclass
class Patch:
    """The changes to one module. Code objects are marshalled, since they cannot be pickled."""

    module: str
    source: bytes | None = None
    statements: bytes = b""
    """To run in the module: new definitions, imports, and constants that have changed."""
    functions: dict[CodeKey, tuple[CodeKey, bytes]] = field(default_factory=dict)
    """The new version of each function, including those that have only moved."""
    changed: set[CodeKey] = field(default_factory=set)
    """The functions that behave differently. One with no entry in `functions` cannot be patched."""
    constants: set[str] = field(default_factory=set)
    """The names that have new values, here or in a module before this one."""
    redefines: bool = False
    """Whether a function is redefined, so that callbacks may still hold its old version."""
    unpatchable: list[str] = field(default_factory=list)


def plan(modules: Sequence[Module]) -> list[Patch]:
    """`modules` come after those that they import, so one pass carries a constant to all that depends on it."""
    patches, rebound = [], dict[str, set[str]]()
    for module in modules:
        constants = set[str]().union(*rebound.values())
        saved = module.running_source is not None
        if not (saved or constants):
            continue
        try:
            source = Path(module.path).read_bytes()
            text = decode_source(source)
            if not (saved or "import *" in text or any(name in text for name in constants)):
                continue
            new = ast.parse(source, module.path)
            new_code = _compile(new, module.path)
        except (OSError, SyntaxError, ValueError) as error:
            if saved:
                raise EngineError(_describe(error, module.path)) from None
            continue
        old = ast.parse(module.running_source, module.path) if module.running_source is not None else new
        patch = Patch(module.name, source if saved else None)
        statements = _StatementDiff(module, rebound, patch)
        body = statements.diff(old.body, new.body)
        futures = [each for each in new.body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
        patch.statements = dumps(_compile(ast.fix_missing_locations(ast.Module(futures + body, [])), module.path))
        rebound[module.name] = statements.rebound
        patch.constants = constants | statements.rebound
        if saved:
            _pair_functions(_compile(old, module.path), new_code, patch)
        patches.append(patch)
    return patches


def _compile(tree: ast.Module, path: str) -> CodeType:
    return compile(tree, path, "exec", dont_inherit=True)


def _describe(error: Exception, path: str) -> str:
    if not isinstance(error, SyntaxError):
        return f"{path}: cannot be read: {error}"
    _, *excerpt, _ = "".join(format_exception_only(error)).splitlines() if error.text else ("", "")
    return "\n".join([f"{path}:{error.lineno}:{error.offset}: {type(error).__name__}: {error.msg}", *excerpt])


# Functions


def _pair_functions(old: CodeType, new: CodeType, patch: Patch) -> None:
    """Match old functions to new ones. Lambdas share a name: unchanged ones match by content, the rest by order."""
    versions = defaultdict[str, tuple[list[CodeType], list[CodeType]]](lambda: ([], []))
    for side, root in enumerate((old, new)):
        for code in _functions(root):
            versions[code.co_qualname][side].append(code)
    for before, after in versions.values():
        edited = []
        for code in before:
            if same := next((other for other in after if _behaviour(other) == _behaviour(code)), None):
                after.remove(same)
                patch.functions[CodeKey.of(code)] = CodeKey.of(same), dumps(same)
            else:
                edited.append(code)
        if after:
            patch.changed.update(map(CodeKey.of, edited))
        if len(edited) == len(after):
            for code, other in zip(edited, after, strict=True):
                # A closure's defaults were computed by the function that made it, so its parameters must stay.
                if "<locals>" not in code.co_qualname or _parameters(code) == _parameters(other):
                    patch.functions[CodeKey.of(code)] = CodeKey.of(other), dumps(other)


def _functions(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            if _is_function(inner):
                yield inner
            yield from _functions(inner)


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_OPTIMIZED) and code.co_name not in _COMPREHENSIONS


def _parameters(code: CodeType) -> tuple[int, int]:
    return code.co_argcount, code.co_kwonlyargcount


def _behaviour(code: CodeType) -> tuple[object, ...]:
    """Everything but line numbers and the bodies of inner functions."""
    constants = [
        (each.co_name if _is_function(each) else _behaviour(each)) if isinstance(each, CodeType) else repr(each)
        for each in code.co_consts
    ]
    names = code.co_names, code.co_varnames, code.co_freevars
    return code.co_code, code.co_exceptiontable, code.co_flags, _parameters(code), names, constants


# Statements


class _StatementDiff:
    """Chooses the statements of a module, or of a class in it, that have to run."""

    def __init__(self, module: Module, rebound_elsewhere: Mapping[str, set[str]], patch: Patch) -> None:
        self._module, self._rebound_elsewhere, self._patch = module, rebound_elsewhere, patch
        self._attributes = set[str]().union(*rebound_elsewhere.values())  # as in `settings.SPEED`
        self.rebound: set[str] = set()

    def diff(self, old: list[ast.stmt], new: list[ast.stmt], inside: ast.ClassDef | None = None) -> list[ast.stmt]:
        old, new = _effective(old), _effective(new)
        known, kept = set(map(_fingerprint, old)), set(map(_fingerprint, new))
        definitions = {each.name: each for each in old if isinstance(each, _Function | ast.ClassDef)}
        body: list[ast.stmt] = []
        for statement in new:
            is_edited = _fingerprint(statement) not in known
            match statement:
                case ast.ClassDef(name) if isinstance(before := definitions.get(name), ast.ClassDef):
                    body += self._class(before, statement)
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    body += self._function(old, statement)
                case ast.ClassDef():
                    body.append(statement)
                case ast.Import() | ast.ImportFrom():
                    body += self._import(statement, is_edited)
                case ast.Assign() | ast.AnnAssign() if _targets(statement):
                    body += self._assignment(statement, is_edited, inside)
                case _ if is_edited or self._is_stale(statement):
                    self._mark_unpatchable(statement, "this statement runs only once, at the start")
        names = {name for statement in new for name in _targets(statement)}
        for statement in old:
            if _fingerprint(statement) in kept or set(_targets(statement)) & names:
                continue
            if inside and isinstance(statement, _Function):
                body.append(ast.Assign([ast.Name(statement.name, ast.Store())], ast.Name(REMOVED, ast.Load())))
            elif inside and _is_field(statement, inside):
                self._mark_unpatchable(inside, f"the fields of {inside.name} have changed")
            elif not _targets(statement) and not isinstance(statement, ast.Import | ast.ImportFrom):
                self._mark_unpatchable(statement, "a statement that has run was changed or removed")
        return body

    def _class(self, old: ast.ClassDef, new: ast.ClassDef) -> list[ast.stmt]:
        """A class statement whose metaclass edits the existing class, so that its instances follow."""
        if _dump(old.bases, old.keywords, old.decorator_list) != _dump(new.bases, new.keywords, new.decorator_list):
            self._mark_unpatchable(new, f"the bases or decorators of {new.name} have changed")
        if not (body := self.diff(old.body, new.body, new)):
            return []
        reopened = copy.copy(new)
        keywords = {"metaclass": REOPEN, "existing": new.name}
        reopened.keywords = [ast.keyword(key, ast.Name(name, ast.Load())) for key, name in keywords.items()]
        reopened.bases, reopened.decorator_list, reopened.body = [], [], body
        return [reopened]

    def _function(self, old: list[ast.stmt], new: _Function) -> list[ast.stmt]:
        same_name = [each for each in old if isinstance(each, _Function) and each.name == new.name]
        before = next((each for each in same_name if _dump(each.decorator_list) == _dump(new.decorator_list)), None)
        # A property's setter is defined again along with its getter.
        if before is None or any(new.name in _reads(each) and self._is_stale(each) for each in new.decorator_list):
            self._patch.redefines |= bool(same_name)
            self.rebound.add(new.name)
            return [new]
        defaults = _defaults(new)
        if _dump(_defaults(before)) == _dump(defaults) and not any(map(self._is_stale, defaults)):
            return []
        line = min([new.lineno, *(each.lineno for each in new.decorator_list)])
        return [ast.Expr(ast.Call(ast.Name(SET_DEFAULTS, ast.Load()), [ast.Constant(line), *defaults], []))]

    def _import(self, statement: ast.Import | ast.ImportFrom, is_edited: bool) -> list[ast.stmt]:
        if isinstance(statement, ast.ImportFrom):
            changed: set[str] = set()
            with suppress(ImportError):
                source = resolve_name("." * statement.level + (statement.module or ""), self._module.package)
                changed = self._rebound_elsewhere.get(source, changed)
            aliases = [ast.alias(name) for name in sorted(changed)] if statement.names[0].name == "*" else []
            aliases += [alias for alias in statement.names if alias.name in changed]
            self.rebound.update(alias.asname or alias.name for alias in aliases)
            if aliases and not is_edited:
                return [ast.copy_location(ast.ImportFrom(statement.module, aliases, statement.level), statement)]
        return [statement] if is_edited else []

    def _assignment(
        self, statement: ast.Assign | ast.AnnAssign, is_edited: bool, inside: ast.ClassDef | None
    ) -> list[ast.stmt]:
        """Upper-case names are constants. A module's other variables are state, and a call may have side effects."""
        if not (is_edited or self._is_stale(statement)):
            return []
        names = _targets(statement)
        if inside and _is_field(statement, inside):
            self._mark_unpatchable(inside, f"the fields of {inside.name} have changed")
        elif statement.value is not None:
            calls = {ast.unparse(node.func) for node in ast.walk(statement.value) if isinstance(node, ast.Call)}
            is_constant = inside or all(map(str.isupper, names))
            if (is_constant or (is_edited and not calls)) and not calls & {"Game", "engine.Game"}:
                self.rebound.update(names)
                targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
                return [ast.copy_location(ast.Assign(list(targets), statement.value), statement)]
            self._mark_unpatchable(statement, f"{names[0]} is set only once, at the start")
        return []

    def _is_stale(self, node: ast.AST) -> bool:
        """Whether evaluating it reads something that has a new value."""
        attributes = {each.attr for each in _evaluated(node) if isinstance(each, ast.Attribute)}
        return not (self.rebound.isdisjoint(_reads(node)) and self._attributes.isdisjoint(attributes))

    def _mark_unpatchable(self, statement: ast.stmt, reason: str) -> None:
        self._patch.unpatchable.append(f"{self._module.path}:{statement.lineno}: {reason}")


def _effective(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Without docstrings, `pass`, future imports and `if TYPE_CHECKING:`."""

    def has_effect(statement: ast.stmt) -> bool:
        match statement:
            case ast.Expr(ast.Constant()) | ast.Pass() | ast.ImportFrom("__future__"):
                return False
            case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"), orelse=[]):
                return False
        return True

    return list(filter(has_effect, statements))


def _evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run when `node` does, which the bodies of its functions do not."""
    yield node
    for name, value in ast.iter_fields(node):
        if not (name == "body" and isinstance(node, _Function | ast.Lambda)):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _evaluated(child)


def _fingerprint(statement: ast.stmt) -> str:
    """Equal for two statements that differ only in their places and in the bodies of their functions."""
    leaves = (
        (type(node).__name__, [value for _, value in ast.iter_fields(node) if _is_leaf(value)])
        for node in _evaluated(statement)
    )
    return repr(list(leaves))


def _is_leaf(value: object) -> bool:
    return not isinstance(value, ast.AST | list)


def _dump(*groups: Sequence[ast.AST]) -> list[list[str]]:
    return [[ast.dump(node) for node in group] for group in groups]


def _reads(node: ast.AST) -> set[str]:
    return {each.id for each in _evaluated(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}


def _targets(statement: ast.stmt) -> list[str]:
    """The names that it defines. There are none for an assignment to an attribute or an item."""
    if isinstance(statement, _Function | ast.ClassDef):
        return [statement.name]
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    nodes = [node for target in targets for node in ast.walk(target)]
    if any(isinstance(node, ast.Attribute | ast.Subscript) for node in nodes):
        return []
    return [node.id for node in nodes if isinstance(node, ast.Name)]


def _defaults(function: _Function) -> list[ast.expr]:
    """Expressions for `__defaults__` and `__kwdefaults__`."""
    arguments = function.args
    named = {each.arg: value for each, value in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if value}
    return [ast.Tuple(arguments.defaults, ast.Load()), ast.Dict([*map(ast.Constant, named)], [*named.values()])]


def _is_field(statement: ast.stmt, owner: ast.ClassDef) -> bool:
    """Whether it shaped the class when that was made: a dataclass's field, an enum's member, `__slots__`."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    if "__slots__" in _targets(statement) or any(ast.unparse(base).endswith(_RECORD_BASES) for base in owner.bases):
        return True
    is_annotated = isinstance(statement, ast.AnnAssign) and "ClassVar" not in ast.unparse(statement.annotation)
    return is_annotated and bool(owner.decorator_list)
