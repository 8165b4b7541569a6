"""Parses what effect files add to HLSL: techniques, passes, state blocks and `compile`."""

from engine.shader.hlsl import literals, syntax
from engine.shader.hlsl.lexer import Kind
from engine.shader.hlsl.parser.declarations import DeclarationParser
from engine.shader.hlsl.report import SourceError

_TECHNIQUE_WORDS = ("technique", "technique10", "technique11")


class EffectParser(DeclarationParser):
    def declaration(self) -> syntax.Statement:
        if self.token.text.lower() in _TECHNIQUE_WORDS and not self.is_type(self.token.text):
            return self._technique()
        if self.token.text == "fxgroup":
            return self._group()
        return super().declaration()

    def primary(self) -> syntax.Expression:
        word = self.token.text
        if word == "compile" and self.peek().kind is Kind.NAME:
            self.advance()
            return syntax.Compile(self.advance(), self._entry_call())
        if word == "CompileShader":
            self.advance()
            self.expect("(")
            profile = self.identifier("a profile, such as ps_5_0")
            self.expect(",")
            compiled = syntax.Compile(profile, self._entry_call())
            self.expect(")")
            return compiled
        if word == "asm" and self.peek().text == "{":
            at = self.advance()
            while not self.done and self.advance().text != "}":
                pass
            return syntax.Assembly(at)
        return super().primary()

    def _entry_call(self) -> syntax.Call:
        name = self.name("the name of the shader's function")
        return syntax.Call(name.at, name, self.arguments())

    def _optional_name(self) -> str:
        return self.advance().text if self.token.kind is Kind.NAME else ""

    def _technique(self) -> syntax.Technique:
        technique = syntax.Technique(self.advance(), self._optional_name(), self.annotations(), [])
        opening = self.expect("{")
        while self.token.text.lower() == "pass":
            technique.passes.append(
                syntax.Pass(self.advance(), self._optional_name(), self.annotations(), self._states())
            )
            self.accept(";")
        if self.token.text != "}" and not self.done:
            raise self.unexpected("'pass'")
        self.close_brace(opening)
        return technique

    def _group(self) -> syntax.Namespace:
        """The techniques of `fxgroup G` are named `G|technique`, as in Direct3D 11."""
        self.advance()
        name = self.identifier()
        self.annotations()
        members = self.members()
        for member in members:
            if not isinstance(member, syntax.Technique) or member.at.text.lower() == "technique":
                raise SourceError(member.at, "an fxgroup holds only technique10 and technique11 blocks")
            member.name = f"{name.text}|{member.name}"
        return syntax.Namespace(name, members)

    def state_blocks(self) -> list[list[syntax.State]]:
        if self.peek().text not in ("{", "sampler_state"):
            return [self._states()]
        self.expect("{")
        return self.listed(self._states, "}")

    def _states(self) -> list[syntax.State]:
        self.accept("sampler_state")
        self.expect("{")
        states = []
        while not self.accept("}"):
            if not self.accept(";"):
                states.append(self._state())
        return states

    def _state(self) -> syntax.State:
        state = syntax.State(self.identifier("a state's name"), [])
        if self.token.text == "(":
            state.values, state.is_call = self.arguments(), True
        else:
            if self.accept("["):
                state.index = literals.integer(self.advance())
                self.expect("]")
            self.expect("=")
            if self.accept("<"):
                state.values = [self.unary()]
                self.expect(">")
            else:
                state.values = [self.initialiser()]
        self.end_statement()
        return state
