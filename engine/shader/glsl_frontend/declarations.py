"""Checks GLSL's declarations: qualifiers, arrays, interface blocks, and the built-in variables."""

import re
from collections.abc import Sequence

from engine.shader import ir
from engine.shader.glsl_frontend import library, names, parser
from engine.shader.glsl_frontend.conversions import coerce
from engine.shader.glsl_frontend.expressions import ExpressionChecker
from engine.shader.hlsl import syntax, tree, types
from engine.shader.hlsl.checker import operators
from engine.shader.hlsl.checker.scope import Alias, Member, redefinition
from engine.shader.hlsl.checker.templates import Checker
from engine.shader.hlsl.lexer import Source, Token, lex
from engine.shader.hlsl.lowering.resources import register_letters
from engine.shader.hlsl.preprocessor import Preprocessed
from engine.shader.hlsl.report import Report, SourceError, UnsupportedError, did_you_mean
from engine.shader.hlsl.tree import Storage
from engine.shader.hlsl.types import Array, Attributes, Numeric, Object, Role, Struct, Type, attribute_number

_MEMORY = {"coherent", "volatile", "restrict", "readonly", "writeonly"}
_ALLOWED = {"a local variable": {"const"}, "a parameter": {"const", "in", "out", "inout", *_MEMORY}}
_STORAGE = ("const", "uniform", "buffer", "shared", "in", "out", "attribute", "varying")
_PACKINGS: dict[str, types.Packing] = {"std140": "std140", "std430": "std430", "scalar": "tight"}
_VULKAN_LAYOUTS = {
    "set",
    "push_constant",
    "constant_id",
    "input_attachment_index",
    *(f"local_size_{a}_id" for a in "xyz"),
}
_NUMBERED_LAYOUTS = {
    "location",
    "component",
    "index",
    "binding",
    "offset",
    "align",
    *(f"local_size_{a}" for a in "xyz"),
}
_NUMBERED_LAYOUTS |= _VULKAN_LAYOUTS - {"push_constant"}
_LAYOUTS = {*_PACKINGS, "shared", "packed", "row_major", "column_major", "push_constant", *ir.IMAGE_FORMATS[1:]}
_LAYOUTS |= {"origin_upper_left", "pixel_center_integer", "early_fragment_tests"}
_LAYOUTS |= {f"depth_{promise}" for promise in ("any", "greater", "less", "unchanged")}
_VULKAN_NAME = re.compile(r"[iu]?(texture[123CB]|subpassInput).*|sampler(Shadow)?|gl_(Vertex|Instance)Index")
_UNSUPPORTED_TYPE = re.compile(r"(u?int|float)(8|16|64)_t|[iuf](8|16|64)(vec|mat).*|accelerationStructure.*|rayQuery.*")


class GlslChecker(ExpressionChecker):
    def __init__(self, unit: syntax.Unit, report: Report, stage: ir.Stage, header: Checker | None) -> None:
        """`header` has checked the HLSL that the file includes, if any."""
        super().__init__(unit, report)
        if header:
            self.scope = self.global_scope = header.global_scope
            self.program, self.buffer, self.struct_scopes = header.program, header.buffer, header.struct_scopes
        self.stage = stage
        self.is_vulkan = False  # whether anything is used that only Vulkan's dialect has
        self.input_layout: Attributes = {}  # from `layout(...) in;`
        self._implicit = names.CONSTANTS
        self._defaults: dict[str, Attributes] = {"uniform": {}, "buffer": {}}
        self._row_major = False  # of the block that is being checked
        self._aliases: dict[tree.Variable, tuple[tree.Variable, int]] = {}  # members of blocks with no instance name
        self._bound: dict[tuple[str, int, int], Role] = {}
        self._statement_by_node[syntax.Function] = self._statement_by_node[parser.Qualification] = (
            self._local_declaration
        )
        self._statement_by_node[parser.InterfaceBlock] = self._local_declaration

    def check(self, unit: syntax.Unit) -> None:
        defined = {node.at.text for node in unit.declarations if isinstance(node, syntax.Function)}
        if "mainImage" in defined:
            self._implicit = self._implicit | names.SHADERTOY
        self.declarations(unit.declarations)
        if self.stage == "cs" and "main" in defined and "gl_WorkGroupSize" not in self.global_scope.symbols:
            self.report.warn(unit.at, "each group has one thread; for more, declare 'layout(local_size_x = 64) in;'")
        if "mainImage" in defined and "main" not in defined and self.stage == "ps":
            for name, text in names.SHADERTOY.items():  # used or not, so that all can be set
                if name not in self.global_scope.symbols:
                    self._declare_text(text, unit.at)
            self._declare_text(names.SHADERTOY_MAIN, self.global_scope.symbols["mainImage"].at)

    def _declare_text(self, text: str, at: Token) -> None:
        tokens = [at.respelled(token.kind, token.text) for line in lex(Source("", text)) for token in line]
        with self.inside(self.global_scope):
            self.declarations(parser.GlslParser(Preprocessed(tokens, at), self.report).unit().declarations)

    # Names

    def _name(self, node: syntax.Name) -> tree.Expression:
        at, symbol = node.at, self.find(node)
        if symbol is None:
            if at.text in self._implicit:
                self._declare_text(self._implicit[at.text], at)
            elif variable := self._system_variable(at):
                self.global_scope.symbols[at.text] = variable
            else:
                if at.text.lower().startswith(("gl_subgroup", "gl_numsubgroups")):
                    raise UnsupportedError(at, "subgroup operations are not supported")
                known = [*self.names_near(node, tree.Variable), *names.VARIABLES]
                raise (
                    SourceError(at, f"expected a value, but {at!r} is a type")
                    if at.text in names.TYPES
                    else self.unknown(at, "name", known)
                )
        elif isinstance(symbol, tree.Variable) and symbol in self._aliases:
            block, index = self._aliases[symbol]
            return tree.Field(at, symbol.type, operators.contents(tree.Reference(at, block.type, block)), index)
        value = super()._name(node)
        if (
            isinstance(value, tree.Reference)
            and "glsl" not in value.variable.modifiers
            and isinstance(value.type, Numeric)
            and value.type.is_grid
        ):
            # From an HLSL header: `M * v` is to mean its `mul(M, v)`.
            transposed = types.matrix(value.type.base, value.type.columns, value.type.rows)
            return tree.BuiltinCall(at, transposed, library.TRANSPOSE, {"x": value})
        return value

    def _system_variable(self, at: Token) -> tree.Variable | None:
        if at.text == "gl_WorkGroupSize":
            raise SourceError(at, "gl_WorkGroupSize needs a declaration such as 'layout(local_size_x = 64) in;' above")
        name = at.text.removesuffix("ARB").removesuffix("EXT")
        if not (system := names.VARIABLES.get(name)):
            return None
        self.is_vulkan |= bool(_VULKAN_NAME.fullmatch(name))
        if isinstance(known := self.global_scope.symbols.get(name), tree.Variable):
            return known
        type, is_input = names.TYPES[system.type.removesuffix("[]")], self.stage in system.inputs or not system.outputs
        variable = tree.Variable(
            name, at, type, frozenset({"glsl"}), storage=Storage.INPUT if is_input else Storage.OUTPUT
        )
        if system.type.endswith("[]"):
            variable.type = Array(type, 1)
            self.unsized.update([variable] * ("Mask" not in name))
        self.global_scope.symbols[name] = variable
        return variable

    # Types

    def type_name(self, node: syntax.TypeName, allowed: frozenset[str], what: str) -> tuple[Type, frozenset[str]]:
        """A GLSL matrix is an HLSL one of its columns, so GLSL's default packing is what HLSL calls row_major."""
        assert isinstance(node, parser.TypeName)
        type = self.with_sizes(node.at, self._named_type(node), node.sizes)
        if what != "a global variable":
            for word in node.modifiers.keys() - _ALLOWED.get(what, set()) - {"precise"}:
                self.report.error(node.modifiers[word], f"{what} cannot be '{word}'")
        orders = [each.name for each in node.layout if each.name in ("row_major", "column_major")]
        is_row_major = orders[-1] == "row_major" if orders else self._row_major
        modifiers = {
            "glsl",
            *node.modifiers,
            *(() if is_row_major else ["row_major"]),
            *["inherits_order"] * (what == "a field"),
        }
        modifiers |= (
            {"in", "out"}
            if "inout" in modifiers
            else {"globallycoherent"}
            if modifiers & {"coherent", "volatile"}
            else set()
        )
        return type, frozenset(modifiers)

    def _named_type(self, node: syntax.TypeName) -> Type:
        at, name = node.at, node.at.text
        if node.definition:
            if not node.definition.members:
                raise SourceError(at, "a struct needs at least one field")
            for member in node.definition.members:
                if not isinstance(member, syntax.Variables):
                    raise SourceError(member.at, "a struct holds only fields")
            return self.define_struct(node.definition)
        if alias := next((scope.types[name] for scope in self.scope.outwards() if name in scope.types), None):
            return alias.type
        if type := names.TYPES.get(name):
            self.is_vulkan |= isinstance(type, Object) and bool(_VULKAN_NAME.fullmatch(name))
            return type
        if _UNSUPPORTED_TYPE.fullmatch(name):
            raise UnsupportedError(at, f"the type {at!r} is not supported")
        if isinstance(hlsl := types.BUILT_IN.get(name), Numeric) and hlsl.form is types.Form.VECTOR:
            raise SourceError(at, f"{at!r} is HLSL; in GLSL write '{hlsl}'")
        raise self.unknown(
            at, "type", [*(each for scope in self.scope.outwards() for each in scope.types), *names.TYPES]
        )

    def declare_type(self, alias: Alias) -> None:
        if isinstance(names.TYPES.get(alias.at.text), Numeric):
            raise SourceError(alias.at, f"{alias.at!r} is a built-in type, and cannot be declared again")
        if (earlier := self.scope.types.setdefault(alias.at.text, alias)) is not alias:
            raise redefinition(alias.at, earlier.at)

    def _bare_struct(self, node: syntax.TypeName) -> None:
        self._named_type(node)

    def attributes(self, nodes: Sequence[syntax.Attribute]) -> Attributes:
        """Layout qualifiers, of which a later one wins, or the `[[...]]` in front of a statement."""
        found: Attributes = {}
        for node in nodes:
            found.pop(node.name, None)
            found[node.name] = tuple(self.integer(each, f"the value of {node.at!r}") for each in node.arguments)
        return found

    def _layout(self, type: syntax.TypeName) -> Attributes:
        assert isinstance(type, parser.TypeName)
        layout = self.attributes(type.layout)
        for each in type.layout:
            if each.name not in _LAYOUTS | _NUMBERED_LAYOUTS and not each.name.startswith("xfb_"):
                hint = did_you_mean(each.name, _LAYOUTS | _NUMBERED_LAYOUTS)
                raise SourceError(each.at, f"the layout qualifier {each.at!r} is not supported{hint}")
            if each.name in _NUMBERED_LAYOUTS and attribute_number(layout, each.name) is None:
                raise SourceError(each.at, f"{each.at!r} needs a number that is not negative, as in {each.name} = 1")
        self.is_vulkan |= not _VULKAN_LAYOUTS.isdisjoint(layout)
        return layout

    # Initialisers

    def _complete(self, variable: tree.Variable, declarator: syntax.Declarator) -> None:
        at, sizes = declarator.at, declarator.sizes
        if variable.type is types.VOID:
            raise SourceError(at, "a variable cannot be 'void'")
        if isinstance(names.TYPES.get(at.text), Numeric):
            raise SourceError(at, f"{at!r} is a type, so a variable cannot have that name")
        if declarator.initialiser:
            variable.initialiser = self._initialiser(declarator.initialiser, variable.type, sizes)
            variable.type = variable.initialiser.type
        elif sizes and sizes[0] is None and self.function is None:
            variable.type = Array(self.with_sizes(at, variable.type, sizes[1:]), 0)
        else:
            variable.type = self.with_sizes(at, variable.type, sizes)

    def _initialiser(
        self, node: syntax.Expression, type: Type, sizes: Sequence[syntax.Expression | None]
    ) -> tree.Expression:
        """For an array of `type` with these sizes, of which the initialiser supplies any that are missing."""
        if not isinstance(node, syntax.Braces):
            value = self.expression(node)
            return coerce(value, self._sized_like(node.at, type, sizes, value.type))
        if not node.items and None not in sizes:  # GL_EXT_null_initializer
            return tree.Cast(node.at, self.with_sizes(node.at, type, sizes), tree.Constant(node.at, types.INT, 0))
        if sizes:
            return self._array(node.at, type, sizes, [self._initialiser(item, type, sizes[1:]) for item in node.items])
        wanted = types.parts(type)
        if isinstance(type, Numeric):
            wanted = [types.row(type.base, type.columns)] * type.rows if type.is_grid else types.components(type)
        if len(node.items) != len(wanted):
            raise SourceError(node.at, f"'{type}' needs {len(wanted)} in its list, but is given {len(node.items)}")
        parts = [self._initialiser(item, part, ()) for item, part in zip(node.items, wanted, strict=True)]
        return self._construct(node.at, type, parts)

    def _sized_like(self, at: Token, type: Type, sizes: Sequence[syntax.Expression | None], model: Type) -> Type:
        if None not in sizes or not isinstance(model, Array):
            return self.with_sizes(at, type, sizes)
        length = self.integer(sizes[0], "an array's size") if sizes[0] else model.length
        return self.array(at, self._sized_like(at, type, sizes[1:], model.element), length)

    def _array(
        self, at: Token, type: Type, sizes: Sequence[syntax.Expression | None], parts: list[tree.Expression]
    ) -> tree.Expression:
        model = Array(parts[0].type if parts else type, len(parts))
        return self._construct(at, self._sized_like(at, type, sizes, model), parts)

    def _constructor(self, node: syntax.Constructor) -> tree.Expression:
        """Only that of an array; the others parse as calls."""
        assert isinstance(node.type, parser.TypeName)
        return self._array(
            node.at, self._named_type(node.type), node.type.sizes, [*map(self.expression, node.arguments)]
        )

    # Globals

    def _declaration(self, node: syntax.Statement) -> None:
        if isinstance(node, parser.InterfaceBlock):
            self._block(node)
        elif isinstance(node, parser.Qualification):
            self._qualification(node)
        else:
            super()._declaration(node)

    def _local_declaration(self, node: syntax.Statement) -> list[tree.Statement]:
        if isinstance(node, parser.InterfaceBlock) or (isinstance(node, parser.Qualification) and not node.names):
            raise SourceError(node.at, "this can be declared only outside functions")
        with self.inside(self.global_scope if isinstance(node, syntax.Function) else self.scope):
            self._declaration(node)
        return []

    def _qualification(self, node: parser.Qualification) -> None:
        layout, words = self._layout(node.qualifiers), node.qualifiers.modifiers
        for name in node.names:
            if isinstance(value := self._name(syntax.Name(name)), tree.Reference):
                value.variable.modifiers |= words.keys() & {"invariant", "precise"}
        for word in words.keys() & self._defaults:
            self._defaults[word] = _overridden(self._defaults[word], layout)
        if "in" in words:
            self.input_layout |= layout
            if any(name.startswith("local_size") for name in layout):
                self._group_size(node.at)

    def _group_size(self, at: Token) -> None:
        sizes: list[tree.Expression] = []
        for axis in "xyz":
            size: tree.Expression = tree.Constant(at, types.UINT, self.input_layout.get(f"local_size_{axis}", [1])[0])  # type: ignore[arg-type]
            if number := self.input_layout.get(f"local_size_{axis}_id"):
                constant = tree.Variable(
                    f"local_size_{axis}",
                    at,
                    types.UINT,
                    frozenset({"const"}),
                    None,
                    {"vk::constant_id": number},
                    Storage.SPECIALISED,
                    size,
                )
                size = tree.Reference(at, types.UINT, constant)
            sizes.append(size)
        value = tree.Compose(at, names.TYPES["uvec3"], sizes)
        variable = tree.Variable(
            "gl_WorkGroupSize", at, value.type, frozenset({"const", "glsl"}), storage=Storage.STATIC, initialiser=value
        )
        self.global_scope.symbols[variable.name] = variable

    def globals(self, node: syntax.Variables) -> None:
        self._layout(node.type)
        for declarator in node.declarators:
            if declarator.at.text.removesuffix("ARB") in names.VARIABLES:
                self._redeclare(node, declarator)
                return
        self.variables(node, frozenset(), "a global variable", self._global)

    def _redeclare(self, node: syntax.Variables, declarator: syntax.Declarator) -> None:
        if not (variable := self._system_variable(declarator.at)):
            raise SourceError(declarator.at, f"{declarator.at!r} is not a built-in variable")
        variable.attributes |= self._layout(node.type)
        variable.modifiers |= node.type.modifiers.keys() & {"invariant"}
        if variable in self.unsized and declarator.sizes and declarator.sizes[0]:
            variable.type = self.with_sizes(declarator.at, types.innermost(variable.type), declarator.sizes[:1])
            self.unsized.remove(variable)

    def _storage(self, at: Token, modifiers: frozenset[str]) -> Storage:
        first, *others = [word for word in _STORAGE if word in modifiers] or [""]
        if others:
            raise SourceError(at, f"{at!r} cannot be both '{first}' and '{others[0]}'")
        if first == "varying":
            first = "out" if self.stage == "vs" else "in"
        storages = {
            "uniform": Storage.UNIFORM,
            "buffer": Storage.UNIFORM,
            "shared": Storage.SHARED,
            "out": Storage.OUTPUT,
        }
        return Storage.INPUT if first in ("in", "attribute") else storages.get(first, Storage.STATIC)

    def _global(self, variable: tree.Variable, declarator: syntax.Declarator) -> None:
        at, type, layout = variable.at, variable.type, variable.attributes
        variable.storage = storage = self._storage(at, variable.modifiers)
        inner = types.innermost(type)
        if "buffer" in variable.modifiers and not isinstance(inner, Object):
            raise SourceError(at, "a buffer variable must be in a block, as in buffer Data { float values[]; };")
        if type.has_objects and storage is not Storage.UNIFORM:
            raise SourceError(at, f"a global '{type}' must be a uniform")
        if variable.initialiser and storage not in (Storage.STATIC, Storage.UNIFORM):
            raise SourceError(at, f"{at!r} is shared, an input or an output, so it cannot have an initialiser")
        if "const" in variable.modifiers and not variable.initialiser:
            raise SourceError(at, f"{at!r} is const, so it needs an initialiser")
        if isinstance(type, Array) and not type.length and not isinstance(inner, Object):
            variable.type = Array(type.element, 1)
            self.unsized.add(variable)
        if "constant_id" in layout:
            if not ("const" in variable.modifiers and isinstance(type, Numeric) and type.count == 1):
                raise SourceError(at, "a specialisation constant must be a const scalar")
            variable.storage, variable.attributes = Storage.SPECIALISED, {"vk::constant_id": layout["constant_id"]}
        elif isinstance(inner, Object):
            variable.attributes = self._resource_attributes(inner, layout)
        elif storage is Storage.UNIFORM:
            if variable.initialiser and self.evaluator.data(variable.initialiser) is None:
                raise SourceError(variable.initialiser.at, f"the default value of {at!r} must be a constant")
            variable.attributes, variable.buffer = {}, self.buffer
            self.buffer.members.append(variable)
        self.program.globals.append(variable)

    def _resource_attributes(self, kind: Object, layout: Attributes) -> Attributes:
        """A layout, as the attributes that HLSL for Vulkan would have."""
        found = {f"vk::{name}": layout[name] for name in ("push_constant", "input_attachment_index") if name in layout}
        for format in (name for name in layout if name in ir.IMAGE_FORMATS):
            found["vk::image_format"] = (format.replace("_snorm", "snorm"),)
        number, space = attribute_number(layout, "binding"), attribute_number(layout, "set") or 0
        if number is None or kind.role is Role.STRUCTURED:  # atomic counters share their bindings
            return found
        # OpenGL numbers textures, images and buffers apart, where Direct3D has only t and u. One that clashes moves.
        if self._bound.setdefault((register_letters(kind)[0], space, number), kind.role) is kind.role:
            found["vk::binding"] = number, space
        return found

    # Interface blocks

    def _block(self, node: parser.InterfaceBlock) -> None:
        at, words = node.at, frozenset(node.qualifiers.modifiers)
        members = [each for each in node.members if isinstance(each, syntax.Variables)]
        if not members or len(members) < len(node.members):
            raise SourceError(at, "a block holds only variables, and at least one")
        if at.text in ("gl_PerVertex", "gl_PerFragment"):
            for member in members:
                for declarator in member.declarators:
                    self._redeclare(member, declarator)
            return
        storage, is_buffer = self._storage(at, words), "buffer" in words
        if storage not in (Storage.UNIFORM, Storage.INPUT, Storage.OUTPUT):
            raise SourceError(at, "a block must be 'uniform', 'buffer', 'in' or 'out'")
        defaults = self._defaults["buffer" if is_buffer else "uniform"] if storage is Storage.UNIFORM else {}
        layout = _overridden(defaults, self._layout(node.qualifiers))
        struct = self._block_struct(at, members, layout, is_buffer)
        type: Type = struct
        if storage is Storage.UNIFORM:
            stated = [_PACKINGS[name] for name in layout if name in _PACKINGS]
            packing = stated[-1] if stated else "std430" if is_buffer or "push_constant" in layout else "std140"
            is_read_only = "readonly" in words or all("readonly" in each.modifiers for each in struct.fields)
            type = Object(
                at.text,
                Role.CONSTANTS,
                writable=is_buffer and not is_read_only,
                element=struct,
                packing=packing,
                is_storage=is_buffer,
            )
        is_coherent = not words.isdisjoint({"coherent", "volatile"}) or any(
            "globallycoherent" in each.modifiers for each in struct.fields
        )
        head = node.instance or syntax.Declarator(at)
        block = tree.Variable(
            head.at.text, head.at, type, words | {"glsl", "block", *["globallycoherent"] * is_coherent}, None, layout
        )
        self._complete(block, head)
        self._global(block, head)
        if node.instance:
            self.scope.declare(head.at, block)
        for index, field in enumerate(() if node.instance else struct.fields):
            alias = tree.Variable(field.name, field.at, field.type, storage=storage)
            self.scope.declare(field.at, alias)
            self._aliases[alias] = block, index

    def _block_struct(self, at: Token, members: list[syntax.Variables], layout: Attributes, is_buffer: bool) -> Struct:
        struct = Struct(at.text)
        scope = self.struct_scopes[struct] = self.scope.child(at)
        self._row_major = [name for name in layout if name.endswith("_major")][-1:] == ["row_major"]
        try:
            for node in members:
                own = {name: layout[name] for name in ("align",) if name in layout} | self._layout(node.type)
                type, modifiers = self.type_name(node.type, frozenset(), "a global variable")
                for declarator in node.declarators:
                    member = tree.Variable(declarator.at.text, declarator.at, type, modifiers, None, own)
                    self._complete(member, declarator)
                    if member.initialiser or member.type.has_objects:
                        raise SourceError(member.at, "a block's member can be neither a texture nor initialised")
                    if not member.type.count and not (is_buffer and declarator is members[-1].declarators[-1]):
                        raise SourceError(member.at, "only the last member of a buffer can be an array with no size")
                    scope.declare(member.at, Member(member.at, len(struct.fields)))
                    struct.add(member)
        finally:
            self._row_major = False
        if not struct.fields:
            raise SourceError(at, "a block holds only variables, and at least one")
        return struct


def _overridden(defaults: Attributes, layout: Attributes) -> Attributes:
    """The defaults first, since the last of two rival qualifiers wins."""
    return {name: value for name, value in defaults.items() if name not in layout} | layout
