"""What an editor asks about a shader: its diagnostics, the meaning of a name, and the names that may come next."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from engine.shader.errors import Diagnostic, Position, ShaderError
from engine.shader.glsl_frontend import library, names, parser, textures
from engine.shader.glsl_frontend.driver import GlslCompilation, glsl_messages
from engine.shader.guard import guarded
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.checker.scope import Member, Overloads, Scope, Symbol
from engine.shader.hlsl.checker.templates import Checker
from engine.shader.hlsl.checker.typenames import TypeChecker
from engine.shader.hlsl.driver import Compilation
from engine.shader.hlsl.lexer import Kind, Source, Token, lex, spell
from engine.shader.hlsl.library import catalogue
from engine.shader.hlsl.macros import Macro
from engine.shader.hlsl.parser import parse
from engine.shader.hlsl.parser.expressions import KEYWORDS, MODIFIERS
from engine.shader.hlsl.preprocessor import preprocess
from engine.shader.hlsl.report import Report, SourceError
from engine.shader.hlsl.types import Array, Form, Numeric, Object, Role, Struct, Type
from engine.shader.languages import language_of, stages_of
from engine.shader.sources import SourceFiles, absolute, digest

EntryKind = Literal["variable", "field", "function", "method", "struct", "constant", "keyword"]

_INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
_PROBE = "0000000000"  # a literal that nobody writes, to find the probe by
_SHOWN_MODIFIERS = ("uniform", "static", "groupshared", "const", "in", "out")


class Entry(NamedTuple):
    """A name with its declaration as text, and where that is if the user wrote it."""

    name: str
    kind: EntryKind
    detail: str = ""
    position: Position | None = None


class _Use(NamedTuple):
    at: Token
    value: tree.Expression
    scope: Scope


class _EditedFiles(SourceFiles):
    """Reads the editor's text in place of a file that it has open."""

    def __init__(self, include_dirs: Sequence[Path], edited: Mapping[str, str]) -> None:
        super().__init__(include_dirs)
        self._edited = edited

    def read(self, path: Path) -> str:
        if (text := self._edited.get(absolute(path))) is None:
            return super().read(path)
        self.digests[absolute(path)] = digest(text.encode(errors="replace"))
        return text


class _Index(Report):
    """A report that ignores errors, since the text is half written, and records what each name turns out to mean."""

    def __init__(self) -> None:
        super().__init__()
        self.uses: list[_Use] = []
        self.observer = lambda at, value, scope: self.uses.append(_Use(at, value, scope))
        self.checkers: list[TypeChecker] = []
        self.macros: dict[str, Macro] = {}

    def add(self, error: SourceError) -> None:
        pass


class Document:
    def __init__(
        self, path: Path, edited: Mapping[str, str], include_dirs: Sequence[Path] = (), language: str | None = None
    ) -> None:
        """`edited` has the text of each open file by its absolute path."""
        self._name = absolute(path)
        self._edited = {name: re.sub(r"\r\n?", "\n", text) for name, text in edited.items()}
        self._include_dirs = include_dirs
        self._text = self._files().read(path)
        self._is_glsl = (language or language_of(self._name, self._text)) == "glsl"

    def diagnostics(self) -> Sequence[Diagnostic]:
        """Those of `emberframe check`."""
        compilation: Compilation | GlslCompilation
        try:
            with guarded(self._name):
                if self._is_glsl:
                    compilation = GlslCompilation(self._name, self._text, {}, self._files(), optimize=False)
                else:
                    compilation = Compilation(self._name, self._text, {}, self._files(), optimize=False, is_effect=True)
                compilation.everything()
        except ShaderError as error:
            return error.diagnostics
        return compilation.report.diagnostics

    def meaning(self, line: int, column: int) -> Entry | None:
        """Of the name or the `#include` at a place. Lines and columns count from 1."""
        text = self._text.split("\n")[line - 1 : line]
        if text and (include := _INCLUDE.match(text[0])):
            with suppress(ShaderError):
                found = absolute(self._files().find(include[1], [Path(self._name)]))
                return Entry(include[1], "constant", f'#include "{found}"', Position(found, 1, 1))
        words = re.finditer(r"[A-Za-z_]\w*", "".join(text))
        if not (word := next((each for each in words if each.start() < column <= each.end() + 1), None)):
            return None
        place, index = Position(self._name, line, word.start() + 1), self._index(self._text)
        with glsl_messages(self._is_glsl):
            if macro := index.macros.get(word[0]):
                return _macro(macro)
            for use in index.uses:
                if not use.at.expanded_from and use.at.position == place and (entry := self._used(use, index)):
                    return entry
            declared = [entry for scope in _scopes(index) for entry in _entries(scope, index) if entry.name == word[0]]
            return next((each for each in declared if each.position == place), declared[0] if declared else None)

    def completions(self, line: int, column: int) -> list[Entry]:
        """The statement at the cursor seldom parses, so the text is cut there, and ends with a probe in its place."""
        lines = self._text.split("\n")[:line]
        before = re.sub(r"\w*$", "", lines.pop()[: column - 1]) if lines else ""
        source = Source("", "\n".join([*lines, before]))
        tokens = [token for row in lex(source) if row[0].text != "#" for token in row]
        start, depth = _statement_start(tokens)
        is_member = before.rstrip().endswith(".") and bool(tokens) and tokens[-1].text == "."
        probe = spell(_operand(tokens[:-1])) if is_member else "0"
        head = source.text[: tokens[start].offset] if start < len(tokens) else source.text
        index = self._index(f"{head}\n{_PROBE}, {probe};{'}' * depth}" if depth else head)
        use = next((each for each in index.uses if _is_probe(each.value)), None)
        with glsl_messages(self._is_glsl):
            if is_member:
                return [*self._members(use.value.type, index)] if use else []
            scopes = use.scope.outwards() if use else (checker.global_scope for checker in index.checkers)
            own = [entry for scope in scopes for entry in _entries(scope, index)]
            every = [*own, *map(_macro, index.macros.values()), *self._built_in()]
            return [*{entry.name: entry for entry in reversed(every) if entry.name.isidentifier()}.values()]

    def _files(self) -> SourceFiles:
        return _EditedFiles(self._include_dirs, self._edited)

    def _index(self, text: str) -> _Index:
        index = _Index()
        with suppress(ShaderError), guarded():
            if not self._is_glsl:
                tokens = preprocess(Source(self._name, text), {}, self._files(), index)
                index.macros = tokens.macros
                index.checkers.append(checker := Checker(unit := parse(tokens, index), index, is_effect=True))
                checker.declarations(unit.declarations)
                return index
            compilation = GlslCompilation(self._name, text, {}, self._files(), optimize=False)
            compilation.report = index
            for stage in stages_of(self._name, self._text):
                checked = compilation.check(stage)
                index.checkers.append(checked.checker)
                index.macros |= checked.macros
        return index

    def _used(self, use: _Use, index: _Index) -> Entry | None:
        name, value = use.at.text, use.value
        match value:
            case tree.Reference(variable=variable):
                return _variable(name, variable)
            case tree.Call(function=function, from_prelude=False):
                return Entry(name, "function", str(function), function.at.position)
            case tree.Call(arguments=arguments):
                return Entry(
                    name, "function", f"{value.type} {name}({', '.join(str(each.type) for each in arguments)})"
                )
            case tree.BuiltinCall(builtin=builtin, arguments=named) if builtin.name == name or (
                self._is_glsl and name.startswith(("texture", "shadow"))
            ):
                listed = ", ".join(
                    f"{each.type} {parameter}" for parameter, each in named.items() if parameter != "self"
                )
                return Entry(name, "function", f"{value.type} {name}({listed})")
            case tree.Field(base=base):
                owner = base.base.type if isinstance(value, tree.Bits) and isinstance(base, tree.Field) else base.type
                return next((each for each in self._members(owner, index) if each.name == name), None)
            case tree.Swizzle():
                return Entry(name, "field", f"{value.type} {name}")
        return None

    def _members(self, type: Type, index: _Index) -> Iterator[Entry]:
        if isinstance(type, Object) and type.role is Role.CONSTANTS and type.element:
            type = type.element
        scope = next((each.struct_scopes[type] for each in index.checkers if type in each.struct_scopes), None)
        if isinstance(type, Struct) and scope:
            yield from (_symbol(name, symbol, type) for name, symbol in scope.members.items() if name.isidentifier())
        elif isinstance(type, Numeric) and type.form is not Form.MATRIX:
            for letters in ("xyzw", "rgba"):
                swizzles = [*letters[: type.count], *(letters[:size] for size in range(2, type.count + 1))]
                yield from (Entry(each, "field", f"{types.row(type.base, len(each))} {each}") for each in swizzles)
        elif isinstance(type, Object) and not self._is_glsl:
            yield from (Entry(name, "method", each[0].signature) for name, each in catalogue.methods(type).items())
        elif isinstance(type, Array | Numeric) and self._is_glsl:
            yield Entry("length", "method", "int length()")

    def _built_in(self) -> Iterator[Entry]:
        functions = library.functions() if self._is_glsl else catalogue.functions()
        yield from (Entry(name, "function", each[0].signature) for name, each in functions.items())
        yield from (Entry(name, "struct") for name in (names.TYPES if self._is_glsl else types.BUILT_IN))
        yield from (
            Entry(word, "keyword")
            for word in (parser.KEYWORDS | parser.QUALIFIERS if self._is_glsl else KEYWORDS | MODIFIERS)
        )
        if self._is_glsl:
            yield from (Entry(name, "function", textures.examples(name)[0].describe(name)) for name in textures.names())
            yield from (Entry(name, "variable", f"{each.type} {name}") for name, each in names.VARIABLES.items())
            toy = names.SHADERTOY if "mainImage" in self._text else {}
            yield from (Entry(name, "variable", text.removesuffix(";")) for name, text in toy.items())


def _is_probe(value: tree.Expression) -> bool:
    return isinstance(value, tree.Sequence) and value.parts[0].at.text == _PROBE


def _scopes(index: _Index) -> list[Scope]:
    """All that the checker was seen in, the global ones first."""
    inner = [
        *(use.scope for use in index.uses),
        *(each for one in index.checkers for each in one.struct_scopes.values()),
    ]
    outer = [each.global_scope for each in index.checkers]
    return [*dict.fromkeys([*outer, *(each for scope in dict.fromkeys(inner) for each in scope.outwards())])]


def _entries(scope: Scope, index: _Index) -> Iterator[Entry]:
    owners = (type for each in index.checkers for type, own in each.struct_scopes.items() if own is scope)
    owner = next(owners, types.VOID)
    yield from (_symbol(name, symbol, owner) for name, symbol in scope.members.items())
    for name, alias in scope.types.items():
        fields = alias.type.fields if isinstance(alias.type, Struct) else []
        detail = f"struct {name} {{ {''.join(f'{each.type} {each.name}; ' for each in fields)}}}"
        yield Entry(
            name,
            "struct",
            detail if fields else name if alias.template else f"typedef {alias.type} {name}",
            alias.at.position,
        )


def _symbol(name: str, symbol: Symbol, owner: Type) -> Entry:
    match symbol:
        case tree.Variable():
            return _variable(name, symbol)
        case Overloads():
            return Entry(name, "function", "\n".join(map(str, symbol.functions)) or name, symbol.at.position)
        case Member() if isinstance(owner, Struct):
            type = symbol.bitfield.type if symbol.bitfield else owner.fields[symbol.index].type
            return Entry(name, "field", f"{type} {name}", symbol.at.position)
    return Entry(name, "struct" if isinstance(symbol, Scope) else "variable", name, symbol.at.position)


def _variable(name: str, variable: tree.Variable) -> Entry:
    words = " ".join(word for word in _SHOWN_MODIFIERS if word in variable.modifiers).replace("in out", "inout")
    semantic = f" : {variable.semantic.text}" if variable.semantic else ""
    is_written = variable.at.source.text.startswith(variable.at.text, variable.at.offset) and not name.startswith("gl_")
    return Entry(
        name,
        "variable",
        f"{words} {variable.type} {name}{semantic}".strip(),
        variable.at.position if is_written else None,
    )


def _macro(macro: Macro) -> Entry:
    name, parameters = macro.name, "" if macro.parameters is None else f"({', '.join(macro.parameters)})"
    position = None if name.source.name == "<defines>" else name.position
    return Entry(name.text, "constant", f"#define {name.text}{parameters} {spell(macro.body)}".strip(), position)


def _statement_start(tokens: Sequence[Token]) -> tuple[int, int]:
    """The index at which the last statement begins, and how many braces are open there."""
    start, depth, parentheses = 0, 0, 0
    for at, token in enumerate(tokens):
        parentheses = max(parentheses + (token.text == "(") - (token.text == ")"), 0)
        if token.text in ("{", "}") or (token.text == ";" and not parentheses):
            start, depth, parentheses = at + 1, max(depth + (token.text == "{") - (token.text == "}"), 0), 0
    return start, depth


def _operand(tokens: list[Token]) -> list[Token]:
    """The postfix expression that `tokens` end with, such as `lights[i].color`."""
    depth = 0
    for at in reversed(range(len(tokens))):
        token, previous = tokens[at], tokens[at - 1] if at else None
        depth += (token.text in (")", "]")) - (token.text in ("(", "["))
        if depth <= 0 and token.text not in (".", "::", "["):
            is_call = token.text == "(" and previous and previous.kind is Kind.NAME and previous.text not in KEYWORDS
            if not (is_call or (previous and previous.text in (".", "::"))):
                return tokens[at:]
    return tokens
