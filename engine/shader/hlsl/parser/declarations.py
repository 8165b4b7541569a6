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
    _in_template = False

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
        if self.token.text == "template" and self.peek().text == "<":
            return self.nested(self._template)
        if self._at_enum() or self._at_using():
            return self.variables()
        if self.token.text == "operator" and self.is_type(self.peek().text):  # a conversion
            at, result = self.advance(), self.type_name()
            return self._function(result, syntax.Name(at.respelled(Kind.NAME, f"operator {result.at.text}")))
        if self.token.text in ("precision", "layout", "varying", "attribute") and not self.is_type(self.token.text):
            raise SourceError(self.token, f"{self.token!r} is GLSL; {AS_GLSL}")
        type = self._type()
        if self.token.text == "operator" and (name := self._operator()):
            return self._function(type, name)
        following = self.peek(self.last_of_name(0) + 1).text
        if self.at_identifier() and (
            following == "(" or (following == "<" and self.token.text in self.function_templates)
        ):
            name = self.name()
            name.arguments = self.type_arguments() if following == "<" else None
            return self._function(type, name)
        return self._declarators(type)

    def variables(self) -> syntax.Statement:
        if self._at_enum():
            return self._enum()
        if not self._at_using():
            return self._declarators(self._type())
        at, name, _, type = self.advance(), self.identifier(), self.expect("="), self.type_name()
        type.modifiers["typedef"] = at
        self.declare(name, is_type=True)
        alias = syntax.Variables(at, type, [syntax.Declarator(name, self.sizes())])
        self.end_statement()
        return alias

    # HLSL 2021. Its keywords are ordinary names in older code, so each counts only where nothing else would parse.

    def _at_using(self) -> bool:
        return self.token.text == "using" and self.peek(2).text == "=" and not self.is_type("using")

    def _at_enum(self) -> bool:
        return self.token.text == "enum" and (
            self.peek().text in ("{", ":", "class", "struct") or self.peek(2).text in ("{", ":")
        )

    def _at_declaration(self) -> bool:
        return self._at_enum() or super()._at_declaration()

    def _enum(self) -> syntax.Enum:
        at, is_scoped = self.advance(), bool(self.accept("class") or self.accept("struct"))
        if self.at_identifier():
            self.declare(at := self.advance(), is_type=True)
        enum = syntax.Enum(at, is_scoped, self.type_name() if self.accept(":") else None, [])
        self.expect("{")
        while self.token.text != "}":
            name = self.identifier()
            enum.enumerators.append(
                syntax.Declarator(name, initialiser=self.assignment() if self.accept("=") else None)
            )
            self.scopes[-1].setdefault(name.text, False)
            if not self.accept(","):
                break
        self.expect("}")
        self.end_statement()
        return enum

    def _operator(self) -> syntax.Name | None:
        size = 2 if self.peek().text + self.peek(2).text in ("()", "[]") else 1
        if self.peek().kind is not Kind.PUNCTUATION or self.peek(size + 1).text != "(":
            return None
        at = self.advance()
        return syntax.Name(at.respelled(Kind.NAME, "operator" + "".join(self.advance().text for _ in range(size))))

    def _template(self) -> syntax.Template:
        at, _, parameters = self.advance(), self.advance(), list[syntax.TemplateParameter]()
        self.scopes.append({})
        while not self.token.text.startswith(">") and (not parameters or self.accept(",")):
            is_type = self.token.text in ("typename", "class") and self.peek(2).text not in ("<", "::")
            type = None if is_type and self.advance() else self.type_name()
            name = self.advance() if self.at_identifier() else self.token.respelled(Kind.NAME, f"#{len(parameters)}")
            self.scopes[-1][name.text] = is_type
            parameters.append(syntax.TemplateParameter(name, type, self.type_or_value() if self.accept("=") else None))
        self.expect_closing_angle()
        outer, self._in_template = self._in_template, True
        try:
            declaration = self._attributed()
        finally:
            self._in_template = outer
        self.scopes.pop()
        is_struct = (
            isinstance(declaration, syntax.Variables) and declaration.type.is_struct and not declaration.declarators
        )
        if not (isinstance(declaration, syntax.Function) or (is_struct and isinstance(declaration, syntax.Variables))):
            raise SourceError(at, "only a function or a struct can be a template")
        if is_struct:
            self.declare(declaration.at, is_type=True)
        return syntax.Template(at, parameters, declaration)

    def _type(self) -> syntax.TypeName:
        is_interface, type = self.token.text == "interface", self.type_name()
        if type.is_struct and self.token.text in ("{", ":"):
            self.declare(type.at, is_type=True)
            bases: list[syntax.TypeName] = []
            while self.accept("," if bases else ":"):
                bases.append(self.type_name())
            self.scopes.append({})
            outer, self._in_template = self._in_template, False
            type.definition = syntax.StructBody(type.at, bases, self.members(), is_interface)
            self._in_template = outer
            self.scopes.pop()
        return type

    def _declarators(self, type: syntax.TypeName) -> syntax.Variables:
        variables = syntax.Variables(type.at, type, [])
        # After a struct's closing brace, a type on the next line means that the semicolon was forgotten.
        bare = type.is_struct and (self.token.text == ";" or self.peek().kind is Kind.NAME or self.done)
        while not bare and (not variables.declarators or self.accept(",")):
            variables.declarators.append(self._declarator(self._declared_name(), "typedef" in type.modifiers))
        self.end_statement()
        return variables

    def _declared_name(self) -> Token:
        is_padding = self.token.text == ":" and self.peek().kind is Kind.NUMBER  # a bitfield with no name
        return self.token.respelled(Kind.NAME, "") if is_padding else self.identifier()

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
            elif self.token.kind is Kind.NUMBER or self.token.text == "(":
                declarator.width = self._binary(1)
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
                    annotations.append(self.nested(lambda: self._declarators(self._type())))
            self.scopes.pop()
            self.expect_closing_angle()
        return annotations

    def _function(self, result: syntax.TypeName, name: syntax.Name) -> syntax.Function:
        if self._in_template:
            self.function_templates.add(name.at.text)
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
