"""Lazy packages, whose names are imported on first use, so that a program loads only the features that it uses.

`from package import Name` loads that name's module at once. After `from parent import package`, nothing is loaded until
`package.Name` is read.
"""

import ast
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


def lazy_exports(package: str, submodules: Sequence[str] = ()) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return a package's `__getattr__` and `__dir__`. Its names are those that its `__init__.pyi` imports.

    Type checkers read the same file, so the names are listed in one place.
    """
    module = sys.modules[package]

    @cache
    def homes() -> dict[str, str]:
        statements = ast.parse(Path(module.__path__[0], "__init__.pyi").read_bytes()).body
        imports = [statement for statement in statements if isinstance(statement, ast.ImportFrom)]
        return {alias.name: str(statement.module) for statement in imports for alias in statement.names}

    def get(name: str) -> object:
        if name == "__all__":
            return sorted(homes())
        if name in submodules:
            return import_module(f"{package}.{name}")
        if name not in homes():
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = vars(module)[name] = getattr(import_module(homes()[name]), name)
        return value

    return get, lambda: [*homes(), *submodules]
