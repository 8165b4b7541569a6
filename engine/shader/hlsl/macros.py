"""Macro definitions and their expansion, by the rules of C."""

from dataclasses import dataclass

from engine.base import limits
from engine.shader.hlsl.lexer import Kind, Source, Token, lex, spell
from engine.shader.hlsl.report import Report, SourceError, counted, note, over_limit

_REST = "__VA_ARGS__"


@dataclass(slots=True, eq=False)
class Macro:
    name: Token
    parameters: list[str] | None  # None for a macro that takes no parentheses
    body: list[Token]
    active: bool = False  # its expansion is being rescanned


# What is left to scan, last first. A macro among the tokens marks the end of its expansion.
_Pending = list[Token | Macro]


class Macros:
    def __init__(self, report: Report) -> None:
        self._report = report
        self.defined: dict[str, Macro] = {}
        self._charged = 0
        self._counter = 0
        self._dynamic = {"__LINE__": self._line, "__FILE__": self._file, "__COUNTER__": self._count}
        self.changes = 0  # counts the definitions that have been made, changed or removed

    def __contains__(self, name: str) -> bool:
        return name in self.defined or name in self._dynamic

    def reachable(self, tokens: list[Token]) -> dict[str, Macro | None]:
        """The present meaning of every name that expanding `tokens` could look up."""
        found: dict[str, Macro | None] = {}
        pending = [*tokens]
        while pending:
            if (token := pending.pop()).kind is Kind.NAME and token.text not in found:
                macro = found[token.text] = self.defined.get(token.text)
                pending += macro.body if macro else ()
                self.charge(token, len(macro.body) if macro else 0)
            self.changes += token.text in ("##", "__COUNTER__")  # what these give cannot be foreseen
        return found

    def define(self, name: Token, rest: list[Token]) -> None:
        macro = Macro(name, None, rest)
        if rest and rest[0].text == "(" and not rest[0].spaced:
            macro.parameters, macro.body = _split_parameters(rest)
        for end in macro.body[:1] + macro.body[-1:]:
            if end.text == "##":
                raise SourceError(end, "'##' needs a token on each side")
        old = self.defined.get(name.text)
        if old and (old.parameters, spell(old.body)) == (macro.parameters, spell(macro.body)):
            return
        if old:
            self._report.warn(name, f"macro {name!r} is redefined", note(old.name, "the earlier definition is here"))
        self.defined[name.text] = macro
        self.changes += 1

    def undefine(self, name: str) -> None:
        self.defined.pop(name, None)
        self.changes += 1

    def charge(self, at: Token, tokens: int) -> None:
        """Count work against the limit, so that no text can make expansion run away."""
        self._charged += tokens
        if self._charged > limits.SHADER_TOKENS.most:
            raise over_limit(at, limits.SHADER_TOKENS, "look for a macro or an include that multiplies itself")

    def expand(self, tokens: list[Token], depth: int = 0) -> list[Token]:
        output: list[Token] = []
        pending: _Pending = [*reversed(tokens)]
        while pending:
            token = pending.pop()
            if isinstance(token, Macro):
                token.active = False
            elif (macro := self.defined.get(token.text)) is None:
                output.append(self._dynamic[token.text](token) if token.text in self._dynamic else token)
            elif macro.active or token.no_expand:
                output.append(_no_expand(token))
            elif macro.parameters is not None and not _opens_arguments(pending):
                output.append(token)
            else:
                self._replace(macro, token, pending, depth)
        return output

    def _replace(self, macro: Macro, use: Token, pending: _Pending, depth: int) -> None:
        if depth + use.generation >= limits.SHADER_NESTING.most:
            raise over_limit(use, limits.SHADER_NESTING, "nest fewer macros")
        try:
            replacement = self._substitute(macro, use, self._arguments(macro, use, pending), depth)
        except SourceError as error:
            self._report.add(error)
            return
        macro.active = True
        pending.append(macro)
        pending.extend(reversed(replacement))

    def _arguments(self, macro: Macro, use: Token, pending: _Pending) -> dict[str, list[Token]]:
        if macro.parameters is None:
            return {}
        wanted, variadic = len(macro.parameters), _REST in macro.parameters
        arguments = _take_arguments(use, pending, most=wanted if variadic else None)
        self.charge(use, sum(map(len, arguments)))
        if variadic and len(arguments) == wanted - 1:
            arguments.append([])
        if len(arguments) != wanted and (wanted or arguments != [[]]):
            message = f"macro {use!r} takes {counted(wanted, 'argument')}, but is given {len(arguments)}"
            raise SourceError(use, message, note(macro.name, "it is defined here"))
        return dict(zip(macro.parameters, arguments, strict=False))

    def _substitute(self, macro: Macro, use: Token, arguments: dict[str, list[Token]], depth: int) -> list[Token]:
        body, index = macro.body, 0
        expanded: dict[str, list[Token]] = {}
        output: list[Token] = []
        run_start = 0  # where the operand to the left of a '##' begins in the output; it may be empty
        while index < len(body):
            pasting = body[index].text == "##"
            token = body[index + pasting]
            index += 1 + pasting
            following = body[index].text if index < len(body) else ""
            if token.text == "#" and following in arguments:
                piece = [self._stringify(token, arguments[following])]
                index += 1
            elif token.text not in arguments:
                piece = [
                    Token(token.kind, token.text, token.source, token.offset, token.spaced, use, use.generation + 1)
                ]
            elif pasting or following == "##":
                piece = arguments[token.text]
            else:
                if token.text not in expanded:
                    expanded[token.text] = self.expand(arguments[token.text], depth + 1)
                piece = expanded[token.text]
            self.charge(use, len(piece) + 1)
            if not pasting:
                run_start = len(output)
            elif piece and len(output) > run_start:
                piece = self._paste(output.pop(), piece[0]) + piece[1:]
            output += piece
        return output

    def _paste(self, left: Token, right: Token) -> list[Token]:
        """Like Microsoft's preprocessor, leave two tokens where they do not join into one."""
        text = left.text + right.text
        self.charge(left, len(text))
        return [left.respelled(token.kind, token.text) for line in lex(Source("", text)) for token in line]

    def _stringify(self, at: Token, tokens: list[Token]) -> Token:
        self.charge(at, sum(len(token.text) for token in tokens))
        return _string(at, spell(tokens))

    def _line(self, at: Token) -> Token:
        return at.respelled(Kind.NUMBER, str(at.position.line))

    def _file(self, at: Token) -> Token:
        return _string(at, at.position.file)

    def _count(self, at: Token) -> Token:
        self._counter += 1
        return at.respelled(Kind.NUMBER, str(self._counter - 1))


def _string(at: Token, text: str) -> Token:
    return at.respelled(Kind.STRING, '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"')


def _no_expand(token: Token) -> Token:
    copy = token.respelled(token.kind, token.text)
    copy.no_expand = True
    return copy


def _split_parameters(tokens: list[Token]) -> tuple[list[str], list[Token]]:
    close = next((index for index, token in enumerate(tokens) if token.text == ")"), None)
    if close is None:
        raise SourceError(tokens[0], "expected ')' to end the macro's parameters")
    names: dict[str, None] = {}
    for index in range(1, close + (close > 1), 2):
        name, separator = tokens[index], tokens[min(index + 1, close)]
        if name.kind is not Kind.NAME and (name.text, separator.text) != ("...", ")"):
            raise SourceError(name, f"expected a parameter's name, but found {name!r}")
        if name.text in names:
            raise SourceError(name, f"the macro has two parameters named {name!r}")
        if separator.text not in (",", ")"):
            raise SourceError(separator, f"expected ',' or ')', but found {separator!r}")
        names[_REST if name.text == "..." else name.text] = None
    return [*names], tokens[close + 1 :]


def _opens_arguments(pending: _Pending) -> bool:
    while pending:
        following = pending[-1]
        if isinstance(following, Token):
            return following.text == "("
        following.active = False
        pending.pop()
    return False


def _take_arguments(use: Token, pending: _Pending, most: int | None) -> list[list[Token]]:
    pending.pop()
    arguments: list[list[Token]] = [[]]
    depth = 0
    while pending:
        token = pending.pop()
        if isinstance(token, Macro):
            token.active = False
        elif depth == 0 and token.text == ")":
            return arguments
        elif depth == 0 and token.text == "," and len(arguments) != most:
            arguments.append([])
        else:
            depth += (token.text == "(") - (token.text == ")")
            arguments[-1].append(token)
    raise SourceError(use, f"the arguments of macro {use!r} have no closing ')'")
