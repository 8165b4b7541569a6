"""Parses variables, structs, functions, constant buffers and namespaces."""

import re
from abc import abstractmethod

from engine.shader.hlsl import literals, syntax
from engine.shader.hlsl.lexer import Kind, Token
from engine.shader.hlsl.parser.statements import StatementParser
from engine.shader.hlsl.report import AS_GLSL, SourceError

_REGISTER = re.compile(r"([a-z])([0-9]{0,6})")
_SPACE = re.compile(r"space([0-9]{1,9})")
_COMPONENTS = {letter: index % 4 for index, letter in enumerate("xyzwrgba")}


class DeclarationParser(StatementParser):
    lost_a_declaration = False

    @abstractmethod
    def state_blocks(self) -> list[list[syntax.State]]:
        """Parse a block of states, or a list of such blocks."""

    def unit(self) -> syntax.Unit:
        at, declarations = self.token, self._declarations()
        while stray := self.accept("}"):
            self.report.error(stray, "this '}' closes nothing")
            declarations += self._declarations()
        if self.lost_a_declaration:  # checking what is left would report much that is not wrong
            self.report.stop_if_failed()
        return syntax.Unit(at, declarations, self.skipped_names)

    def _declarations(self) -> list[syntax.Statement]:
        declarations = []
        while not self.done and self.token.text != "}":
            if self.accept(";"):
                continue
            if declaration := self.attempt(self._attributed):
                declarations.append(declaration)
            else:
                self.lost_a_declaration = True
        return declarations

    def members(self) -> list[syntax.Statement]:
        opening = self.expect("{")
        members = self.nested(self._declarations)
        self.close_brace(opening)
        return members

    def _attributed(self) -> syntax.Statement:
        attributes = self.attributes()
        declaration = self.declaration()
        declaration.attributes = attributes
        return declaration

    def declaration(self) -> syntax.Statement:
        if self.token.text in ("shared", "uniform", "const") and self.peek().text in ("cbuffer", "tbuffer"):
            self.advance()
        if self.token.text in ("cbuffer", "tbuffer"):
            return self._constant_buffer()
        if self.accept("namespace"):
            return syntax.Namespace(self.identifier(), self.members())
        if self.token.text in ("template", "enum"):
            raise SourceError(self.token, f"{self.token!r} is not part of shader model 5, and is not supported")
        if self.token.text in ("precision", "layout", "varying", "attribute") and not self.is_type(self.token.text):
            raise SourceError(self.token, f"{self.token!r} is GLSL; {AS_GLSL}")
        type = self._type()
        if self.at_identifier() and self.peek(self.last_of_name(0) + 1).text == "(":
            return self._function(type)
        return self._declarators(type)

    def variables(self) -> syntax.Variables:
        return self._declarators(self._type())

    def _type(self) -> syntax.TypeName:
        is_interface, type = self.token.text == "interface", self.type_name()
        if type.is_struct and self.token.text in ("{", ":"):
            self.declare(type.at, is_type=True)
            bases: list[syntax.TypeName] = []
            while self.accept("," if bases else ":"):
                bases.append(self.type_name())
            self.scopes.append({})
            type.definition = syntax.StructBody(type.at, bases, self.members(), is_interface)
            self.scopes.pop()
        return type

    def _declarators(self, type: syntax.TypeName) -> syntax.Variables:
        variables = syntax.Variables(type.at, type, [])
        # After a struct's closing brace, a type on the next line means that the semicolon was forgotten.
        bare = type.is_struct and (self.token.text == ";" or self.peek().kind is Kind.NAME or self.done)
        while not bare and (not variables.declarators or self.accept(",")):
            variables.declarators.append(self._declarator(self.identifier(), "typedef" in type.modifiers))
        self.end_statement()
        return variables

    def _declarator(self, name: Token, is_type: bool = False) -> syntax.Declarator:
        self.declare(name, is_type)
        declarator = self._bindings(syntax.Declarator(name, self.sizes()))
        if self.accept("="):
            if self.token.text in ("sampler_state", "stateblock_state"):
                self.advance()
                declarator.state_blocks = self.state_blocks()
            else:
                declarator.initialiser = self.initialiser()
        elif self.token.text == "{":
            declarator.state_blocks = self.state_blocks()
        return declarator

    def _bindings(self, declarator: syntax.Declarator) -> syntax.Declarator:
        while self.accept(":"):
            if self.accept("register"):
                declarator.registers.append(self._register())
            elif self.accept("packoffset"):
                declarator.packoffset = self._register()
            else:
                declarator.semantic = self.identifier("a semantic")
        declarator.annotations = self.annotations()
        return declarator

    def _register(self) -> syntax.Register:
        self.expect("(")
        profile = ""
        if self.token.text[:2] in ("vs", "ps", "cs", "gs", "hs", "ds") and self.peek().text == ",":
            profile = self.advance().text[:2]
            self.advance()
        register = syntax.Register(self.token, "", 0, profile=profile)
        if slot := _REGISTER.fullmatch(self.token.text.lower()):
            self.advance()
            register.letter, register.number = slot[1], int(slot[2] or 0)
            if self.accept("["):
                register.number += min(literals.integer(self.advance()), 1 << 20)
                self.expect("]")
            if self.accept("."):
                if self.token.text not in _COMPONENTS:
                    raise self.unexpected("x, y, z or w")
                register.component = _COMPONENTS[self.advance().text]
        if not slot or self.accept(","):
            if not (space := _SPACE.fullmatch(self.token.text.lower())):
                raise self.unexpected("a space, such as space1" if slot else "a register, such as t0")
            self.advance()
            register.space = int(space[1])
        self.expect(")")
        return register

    def annotations(self) -> list[syntax.Variables]:
        annotations = []
        if self.accept("<"):
            self.scopes.append({})
            while not self.token.text.startswith(">"):
                if not self.accept(";"):
                    annotations.append(self.nested(self.variables))
            self.scopes.pop()
            self.expect_closing_angle()
        return annotations

    def _function(self, result: syntax.TypeName) -> syntax.Function:
        name = self.name()
        if name.qualifiers is None and self.is_type(name.at.text):
            self.declare(name.at, is_type=False)
        self.expect("(")
        if self.token.text == "void" and self.peek().text == ")":
            self.advance()
        self.scopes.append({})
        parameters = self.listed(self._parameter, ")")
        self.accept("const")
        semantic = self._bindings(syntax.Declarator(name.at)).semantic
        if self.token.text not in (";", "{"):
            raise self.unexpected("the function's body")
        body = None if self.accept(";") else self.block()
        self.scopes.pop()
        return syntax.Function(name.at, result, name, parameters, semantic, body)

    def _parameter(self) -> syntax.Variables:
        attributes, type = self.attributes(), self.type_name()
        name = self.advance() if self.at_identifier() else type.at.respelled(Kind.NAME, "")
        return syntax.Variables(type.at, type, [self._declarator(name)], attributes=attributes)

    def _constant_buffer(self) -> syntax.ConstantBuffer:
        at = self.advance()
        head = self._bindings(syntax.Declarator(self.advance() if self.at_identifier() else at))
        return syntax.ConstantBuffer(at, head, self.members())
