"""Resolves names and types, and enforces the language's rules: syntax in, checked tree out."""

from engine.shader.hlsl import syntax, tree
from engine.shader.hlsl.checker.templates import Checker
from engine.shader.hlsl.report import Report


def check(unit: syntax.Unit, report: Report, is_effect: bool = False) -> tree.Program:
    checker = Checker(unit, report, is_effect)
    checker.declarations(unit.declarations)
    report.stop_if_failed()
    return checker.program
