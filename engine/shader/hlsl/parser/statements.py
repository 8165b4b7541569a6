"""Parses statements, and resumes after one that is wrong."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from engine.shader.hlsl import syntax
from engine.shader.hlsl.cursor import MissingError
from engine.shader.hlsl.lexer import Kind, Token
from engine.shader.hlsl.parser.expressions import KEYWORDS, STRUCT_WORDS, ExpressionParser
from engine.shader.hlsl.preprocessor import Preprocessed
from engine.shader.hlsl.report import Report, SourceError

_BRACKETS = {"{": 1, "}": -1}


class StatementParser(ExpressionParser, ABC):
    def __init__(self, text: Preprocessed, report: Report) -> None:
        super().__init__(text, report)
        self.skipped_names: set[str] = set()

    @abstractmethod
    def variables(self) -> syntax.Statement:
        """Parse a local declaration, with its semicolon."""

    def end_statement(self) -> None:
        """A semicolon that is missing at the end of a line is reported, and parsing goes on as if it were there."""
        try:
            self.expect(";")
        except MissingError as error:
            self.report.add(error)

    def attempt(self, parse: Callable[[], syntax.Statement]) -> syntax.Statement | None:
        """Call `parse`; if it fails, report that and move to where the next statement seems to begin."""
        start, scopes = self.index, len(self.scopes)
        try:
            return parse()
        except SourceError as error:
            self.report.add(error)
        del self.scopes[scopes:]
        failed_at, depth = self.index, 0
        self.seek(start)
        while not self.done and (depth or self.token.text != "}" or self.index == start):
            token = self.advance()
            self.skipped_names.add(token.text)
            depth = max(depth + _BRACKETS.get(token.text, 0), 0)
            in_header = self._tokens[start].text == "for" and self.peek(0).position.line == token.position.line
            ended = token.text == "}" or (token.text == ";" and not in_header)
            if ended and not depth and self.index > failed_at and self.token.text != "else":
                break
        return None

    def attributes(self) -> tuple[syntax.Attribute, ...]:
        found: list[syntax.Attribute] = []
        while self.accept("["):
            found += self.listed(self._attribute, "]") if self.accept("[") else [self._attribute()]
            self.expect("]")
        return tuple(found)

    def _attribute(self) -> syntax.Attribute:
        name = self.name("an attribute")
        spelled = "::".join(word.text for word in (*(name.qualifiers or ()), name.at))
        return syntax.Attribute(name.at, spelled.lower(), self.arguments() if self.token.text == "(" else [])

    def block(self) -> syntax.Block:
        at = self.expect("{")
        self.scopes.append({})
        statements = self._statements(until=("}",))
        self.scopes.pop()
        self.close_brace(at)
        return syntax.Block(at, statements)

    def close_brace(self, opening: Token) -> None:
        if not self.accept("}"):
            raise SourceError(opening, "this '{' has no closing '}'")

    def _statements(self, until: tuple[str, ...]) -> list[syntax.Statement]:
        statements = []
        while not self.done and self.token.text not in until:
            if statement := self.attempt(self._inner):
                statements.append(statement)
        return statements

    def _inner(self) -> syntax.Statement:
        return self.nested(self._statement)

    def _statement(self) -> syntax.Statement:
        attributes = self.attributes()
        parse = self._BY_KEYWORD.get(self.token.text)
        statement = parse(self) if parse else self._simple()
        statement.attributes = attributes
        return statement

    def _simple(self) -> syntax.Statement:
        if at := self.accept(";"):
            return syntax.Block(at, [])
        if self._at_declaration():
            return self.variables()
        statement = syntax.Evaluate(self.token, self.expression())
        self.end_statement()
        return statement

    def _at_declaration(self) -> bool:
        if self.at_modifier():
            return True
        if self.token.text in STRUCT_WORDS:
            return self.peek().kind is Kind.NAME or self.peek().text == "{"
        last = self.last_of_name(0)
        name, following = self.peek(last), self.peek(last + 1)
        if name.kind is not Kind.NAME or name.text in KEYWORDS:
            return name.text == "void"
        return following.kind is Kind.NAME or (
            following.text == "<" and self.is_type(name.text) and not self.is_value(last + 1)
        )

    def _parenthesised(self) -> syntax.Expression:
        self.expect("(")
        expression = self.expression()
        self.expect(")")
        return expression

    def _if(self) -> syntax.If:
        """A chain of `else if` is read in a loop, since it does not look nested to its author."""
        first = last = syntax.If(self.advance(), self._parenthesised(), self._inner(), None)
        while self.accept("else"):
            if self.token.text != "if":
                last.otherwise = self._inner()
                break
            last.otherwise = following = syntax.If(self.advance(), self._parenthesised(), self._inner(), None)
            last = following
        return first

    def _for(self) -> syntax.Loop:
        at = self.advance()
        self.expect("(")
        start = self._simple()
        condition = None if self.token.text == ";" else self.loop_condition()
        self.expect(";")
        step = None if self.token.text == ")" else self.expression()
        self.expect(")")
        return syntax.Loop(at, start, condition, step, self._inner())

    def _while(self) -> syntax.Loop:
        at, _, condition, _ = self.advance(), self.expect("("), self.loop_condition(), self.expect(")")
        return syntax.Loop(at, None, condition, None, self._inner())

    def loop_condition(self) -> syntax.Expression:
        return self.expression()

    def _do(self) -> syntax.Loop:
        at, body = self.advance(), self._inner()
        self.expect("while")
        loop = syntax.Loop(at, None, self._parenthesised(), None, body)
        self.end_statement()
        return loop

    def _switch(self) -> syntax.Switch:
        switch = syntax.Switch(self.advance(), self._parenthesised(), [])
        opening = self.expect("{")
        while not self.done and self.token.text != "}":
            if self.token.text not in ("case", "default"):
                raise self.unexpected("'case' or 'default'")
            at = self.advance()
            label = self.expression() if at.text == "case" else None
            self.expect(":")
            switch.cases.append(syntax.Case(at, label, self._statements(until=("case", "default", "}"))))
        self.close_brace(opening)
        return switch

    def _return(self) -> syntax.Return:
        statement = syntax.Return(self.advance(), None if self.token.text == ";" else self.expression())
        self.end_statement()
        return statement

    def _jump(self) -> syntax.Jump:
        statement = syntax.Jump(self.advance())
        self.end_statement()
        return statement

    _BY_KEYWORD: ClassVar[dict[str, Callable[["StatementParser"], syntax.Statement]]] = {
        "{": block,
        "if": _if,
        "for": _for,
        "while": _while,
        "do": _do,
        "switch": _switch,
        "return": _return,
        "break": _jump,
        "continue": _jump,
        "discard": _jump,
    }
