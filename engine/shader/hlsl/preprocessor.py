"""The preprocessor: handles directives and expands macros, turning files into one list of tokens."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from engine.base import limits
from engine.shader.errors import ShaderError
from engine.shader.hlsl import conditions, literals
from engine.shader.hlsl.lexer import Kind, Source, Token, lex, spell
from engine.shader.hlsl.macros import Macro, Macros
from engine.shader.hlsl.report import Report, SourceError, did_you_mean, over_limit
from engine.shader.sources import SourceFiles

_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_MACRO_HEAD = re.compile(r"[A-Za-z_]\w*(\(.*\))?", re.ASCII)
_COST_OF_AN_INCLUDE = 200  # in tokens: finding a file takes about as long as lexing these
_COST_OF_A_FOLDER = 20  # in its name


@dataclass(slots=True)
class Preprocessed:
    tokens: list[Token]
    start: Token  # the place of the main file's beginning
    macros: dict[str, Macro] = field(default_factory=dict)  # as they are at the end
    # From each of these indices into `tokens` onward, whether `#pragma pack_matrix` asks for row_major.
    packings: list[tuple[int, bool]] = field(default_factory=lambda: [(0, False)])


@dataclass(slots=True)
class _Group:
    """An `#if` that is still open."""

    opening: Token
    live: bool
    settled: bool  # no later branch can be taken
    has_else: bool = False


def preprocess(source: Source, defines: Mapping[str, str], files: SourceFiles, report: Report) -> Preprocessed:
    return Preprocessor(source, files, report).run(defines)


class Preprocessor:
    def __init__(self, main: Source, files: SourceFiles, report: Report) -> None:
        self._files = files
        self._report = report
        self._macros = Macros(report)
        self.output = Preprocessed([], Token(Kind.END, "", main, 0), self._macros.defined)
        # The multiple-include optimisation, for any arrangement of guards: an inclusion that had no effect has none
        # next time either, unless one of the macros that it tested has changed.
        self._inert: dict[Path, dict[str, Macro | None]] = {}
        self._tested: dict[str, Macro | None] = {}  # by the file that is being read, and by what it includes
        self._inclusions: Counter[Path] = Counter()
        self._open_files: list[Path] = []
        self._once: set[Path] = set()
        # Text waits here until a directive might change its meaning, so a macro's arguments may span an `#if`.
        self._unexpanded: list[Token] = []
        self._expansions = 0
        self._directives: dict[str, Callable[[Token, list[Token]], None]] = {
            "define": self._define,
            "undef": lambda at, rest: self._macros.undefine(_macro_name(at, rest).text),
            "error": lambda at, rest: report.error(at, spell(rest) or "#error"),
            "warning": lambda at, rest: report.warn(at, spell(rest)),
            "include": self._include,
            "line": self._line,
            "pragma": self._pragma,
        }

    def run(self, defines: Mapping[str, str]) -> Preprocessed:
        for name, value in defines.items():
            self.predefine(name, value)
        main = self.output.start.source
        self.read(main, Path(main.name))
        self._report.stop_if_failed()
        return self.output

    def predefine(self, name: str, value: str) -> None:
        if not _MACRO_HEAD.fullmatch(name):
            raise ShaderError(f"cannot define {name!r}: a macro's name has only letters, digits and underscores")
        tokens = [token for line in lex(Source("<defines>", f"{name} {value}")) for token in line]
        try:
            self._macros.define(tokens[0], tokens[1:])
        except SourceError as error:
            self._report.add(error)

    def read(self, source: Source, path: Path, skipping_is_free: bool = False) -> None:
        self._open_files.append(path)
        groups: list[_Group] = []
        for line in lex(source):
            live = not groups or groups[-1].live
            if live or not skipping_is_free:
                self._macros.charge(line[0], len(line))
            if line[-1].kind is Kind.OPEN_COMMENT:
                raise SourceError(
                    line[-1].respelled(Kind.PUNCTUATION, "/*"), "this comment has no closing '*/'"
                ).fatal()
            if line[0].text == "#":
                self._directive(line, groups, live)
            elif live:
                self._unexpanded += line
        for group in groups:
            self._report.error(group.opening, f"this #{group.opening.text} has no #endif")
        self._flush()
        self._open_files.pop()

    def _flush(self) -> None:
        self._expansions += bool(self._unexpanded)
        self.output.tokens += self._macros.expand(self._unexpanded)
        self._unexpanded = []

    def _directive(self, line: list[Token], groups: list[_Group], live: bool) -> None:
        if len(line) == 1:
            return
        name, rest = line[1], line[2:]
        try:
            if name.text in _CONDITIONALS:
                self._conditional(name, rest, groups, live)
            elif live and name.text in self._directives:
                self._flush()
                self._directives[name.text](name, rest)
            elif live:
                hint = did_you_mean(name.text, [*self._directives, *_CONDITIONALS])
                raise SourceError(name, f"unknown directive '#{name.text}'{hint}")
        except SourceError as error:
            self._report.add(error)

    def _conditional(self, name: Token, rest: list[Token], groups: list[_Group], live: bool) -> None:
        if name.text.startswith("if"):
            groups.append(_Group(name, live=False, settled=not live))
        elif not groups:
            raise SourceError(name, f"#{name.text} without #if")
        group = groups[-1]
        if name.text == "endif":
            groups.pop()
            return
        if group.has_else:
            raise SourceError(name, f"#{name.text} after #else")
        group.has_else = name.text == "else"
        group.live = not group.settled and self._holds(name, rest)
        group.settled |= group.live

    def _holds(self, name: Token, rest: list[Token]) -> bool:
        if name.text in ("ifdef", "ifndef"):
            macro = _macro_name(name, rest).text
            self._tested[macro] = self._macros.defined.get(macro)
            return (macro in self._macros) == (name.text == "ifdef")
        self._tested |= self._macros.reachable(rest)
        return name.text == "else" or conditions.holds(name, rest, self._macros)

    def _include(self, directive: Token, rest: list[Token]) -> None:
        at = rest[0] if rest else directive
        self._tested |= {} if at.text[0] in '"<' else self._macros.reachable(rest)
        written = spell(rest if at.text[0] in '"<' else self._macros.expand(rest))
        quoted = re.match(r'"([^"]+)"|<([^>]+)>', written)
        if not quoted:
            raise SourceError(at, 'expected a file\'s name, as in #include "common.hlsli"')
        if len(self._open_files) > limits.SHADER_INCLUDE_DEPTH.most:
            raise over_limit(at, limits.SHADER_INCLUDE_DEPTH, "a file that includes itself needs '#pragma once'")
        self._macros.charge(at, _COST_OF_AN_INCLUDE + _COST_OF_A_FOLDER * len(re.findall(r"[/\\]", quoted[0])))
        try:
            path = self._files.find(quoted[1] or quoted[2], self._open_files)
            if (real := path.resolve()) in self._once:
                return
            tested = self._inert.get(real)
            if tested is not None and all(self._macros.defined.get(name) is old for name, old in tested.items()):
                self._macros.charge(at, len(tested) // 10)
                self._tested |= tested
                return
            text = self._files.read(path)
        except ShaderError as error:  # all that the file declares would be reported missing, so stop here
            raise SourceError(at, error.message).fatal() from None
        self._macros.charge(at, len(text) // 100)
        outer, before, self._tested = self._tested, self._progress(), {}
        self._inclusions[real] += 1
        self.read(Source(str(path), text, at), path, skipping_is_free=self._inclusions[real] == 2)
        if self._progress() == before:
            self._inert[real] = self._tested
        outer |= self._tested
        self._tested = outer

    def _progress(self) -> tuple[int, ...]:
        return len(self.output.packings), self._macros.changes, self._expansions

    def _define(self, directive: Token, rest: list[Token]) -> None:
        name = _macro_name(directive, rest)
        self._macros.define(name, rest[1:])
        self._tested[name.text] = self._macros.defined[name.text]  # repeating a definition has no effect

    def _line(self, directive: Token, rest: list[Token]) -> None:
        tokens = self._macros.expand(rest)
        if not tokens:
            raise SourceError(directive, "expected a line number after #line")
        name = tokens[1].text[1:-1].replace("\\\\", "\\") if tokens[1:] and tokens[1].kind is Kind.STRING else None
        directive.source.renumber(rest[-1].offset, min(literals.integer(tokens[0]), 1 << 30), name)

    def _pragma(self, directive: Token, rest: list[Token]) -> None:
        """Pragmas for other compilers, such as `warning` and `def`, change nothing here."""
        match [token.text.lower() for token in rest]:
            case ["once"]:
                self._once.add(self._open_files[-1].resolve())
            case ["pack_matrix", "(", "row_major" | "column_major" as order, ")", *_]:
                self.output.packings.append((len(self.output.tokens), order == "row_major"))
            case ["pack_matrix", *_]:
                self._report.warn(rest[0], "expected pack_matrix(row_major) or pack_matrix(column_major)")


def _macro_name(directive: Token, rest: list[Token]) -> Token:
    if not rest or rest[0].kind is not Kind.NAME:
        raise SourceError(rest[0] if rest else directive, f"expected a macro's name after #{directive.text}")
    return rest[0]
