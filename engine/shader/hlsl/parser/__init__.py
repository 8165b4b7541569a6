"""A recursive-descent parser, in layers: expressions, statements, declarations and effects."""

from engine.shader.hlsl import syntax
from engine.shader.hlsl.parser.effects import EffectParser
from engine.shader.hlsl.preprocessor import Preprocessed
from engine.shader.hlsl.report import Report


def parse(text: Preprocessed, report: Report) -> syntax.Unit:
    return EffectParser(text, report).unit()
