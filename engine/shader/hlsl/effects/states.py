"""Reads state blocks, and puts Direct3D 9's into Direct3D 11's terms."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from engine.shader.effect import Data, States
from engine.shader.hlsl import tree
from engine.shader.hlsl.effects import vocabulary
from engine.shader.hlsl.effects.vocabulary import Choice, Field
from engine.shader.hlsl.lowering.evaluation import Evaluator
from engine.shader.hlsl.report import Report, SourceError, did_you_mean

_PREFIX = re.compile(r"D3D1[01]_(?:TEXTURE_ADDRESS|BLEND_OP|STENCIL_OP|DEPTH_WRITE_MASK|[A-Z]+)_|D3D[A-Z]+_")
_MOST_TARGETS = 8
_PER_TARGET_ONLY = ("blend_enable", "render_target_write_mask")


class StateReader:
    def __init__(self, program: tree.Program, report: Report, is_effect: bool) -> None:
        self._evaluator = Evaluator(program.start, uniforms={})
        self._report = report
        self._complain = report.error if is_effect else report.warn  # any state is valid HLSL outside an effect

    def read(self, states: Iterable[tree.State], table: Mapping[str, Field]) -> States:
        """Return the values of those states that are in `table`."""
        found: States = {}
        for state in states:
            if field := find(table, state):
                found |= self._one(state, field)
        return found

    def check_names(self, states: Iterable[tree.State], known: Iterable[str], what: str) -> None:
        names = {name.lower(): name for name in known}
        for state in states:
            name = state.at.text
            if name.lower() in names:
                continue
            if name.lower().startswith(vocabulary.FIXED_FUNCTION) and not what.endswith("State"):
                self._report.warn(state.at, f"{state.at!r} is ignored: Direct3D 11 has no such state; use shader code")
            else:
                self._complain(state.at, f"a {what} has no state {state.at!r}{did_you_mean(name, names.values())}")

    def _one(self, state: tree.State, field: Field) -> States:
        try:
            return {field.key: self.value(state.values[0], field.kind, state.at.text)}
        except SourceError as error:
            self._complain(error.at, error.message)
            return {}

    def value(self, node: tree.Expression, kind: Choice | Callable[[Data], Data], what: str) -> Data:
        if isinstance(kind, Choice):
            return self._enumerant(node, kind, what)
        try:
            return kind(self._number(node))
        except (TypeError, ValueError, OverflowError):
            wanted = "four numbers" if kind is vocabulary.color else "a number"
            raise SourceError(node.at, f"'{what}' takes {wanted}, which must be constant") from None

    def _number(self, node: tree.Expression) -> Data:
        match node:
            case tree.Word() if node.at.text.upper() in vocabulary.NUMBERS:
                return vocabulary.NUMBERS[node.at.text.upper()] if node.at.text.upper() != "TRUE" else True
            case tree.Binary(operator="|"):
                return self._number(node.left) | self._number(node.right)
            case tree.Compose() if not node.type.count:
                return [self._number(part) for part in node.parts]
        return self._evaluator.data(node)

    def _enumerant(self, node: tree.Expression, choice: Choice, what: str) -> str:
        names = choice.names.split()
        spellings = {name.replace("_", ""): name for name in names} | dict(choice.aliases)
        name = spellings.get(_PREFIX.sub("", node.at.text.upper()).replace("_", ""))
        if name and isinstance(node, tree.Word | tree.Reference):
            return name
        is_word = isinstance(node, tree.Word) and node.at.text.upper() not in ("TRUE", "FALSE")
        number = None if is_word else self._number(node)
        if isinstance(number, int) and 0 <= number - choice.first < len(names) and names[number - choice.first] != "-":
            return names[number - choice.first]
        listed = "; choose from " + ", ".join(name for name in names if name != "-")
        raise SourceError(node.at, f"'{what}' cannot be {node.at!r}{did_you_mean(node.at.text, names) or listed}")

    # Direct3D 10 and 11

    def block(self, states: Sequence[tree.State], table: Mapping[str, Field], what: str) -> States:
        self.check_names(states, table, what)
        return self.read(states, table)

    def blend(self, states: Sequence[tree.State]) -> States:
        """A factor or an operation with no index applies to every target, as in Direct3D 10."""
        self.check_names(states, vocabulary.BLEND_STATE, "BlendState")
        shared = self.read((each for each in states if each.index is None), vocabulary.BLEND_STATE)
        whole = {key: shared.pop(key) for key in ["alpha_to_coverage_enable"] if key in shared}
        targets = [{key: shared.pop(key) for key in _PER_TARGET_ONLY if key in shared}]
        for state in states:
            if state.index is not None and state.index >= _MOST_TARGETS:
                self._complain(state.at, f"there are only {_MOST_TARGETS} render targets")
            elif state.index is not None:
                targets += [{} for _ in range(len(targets), state.index + 1)]
                targets[state.index] |= self.read([state], vocabulary.BLEND_STATE)
        return whole | {"render_target": [shared | target for target in targets]}

    def sampler(self, states: Sequence[tree.State]) -> States:
        self.check_names(states, [*vocabulary.SAMPLER, "Texture"], "sampler")
        found = self.read(states, vocabulary.SAMPLER)
        if found.keys().isdisjoint(("min_filter", "mag_filter", "mip_filter")):
            return found
        # What a Direct3D 9 block leaves out is as XNA has it: linear and wrapping.
        stages = [found.pop(f"{stage}_filter", "LINEAR") for stage in ("min", "mag", "mip")]
        bits = sum((each not in ("NONE", "POINT")) << shift for each, shift in zip(stages, (2, 1, 0), strict=True))
        filter = "ANISOTROPIC" if "ANISOTROPIC" in stages else vocabulary.PLAIN_FILTERS[bits]
        defaults: States = {"filter": filter, "address_u": "WRAP", "address_v": "WRAP", "address_w": "WRAP"}
        return defaults | ({"max_lod": 0.0} if stages[2] == "NONE" else {}) | found

    # The states of a Direct3D 9 pass

    def pass_depth_stencil(self, states: Sequence[tree.State]) -> States:
        found = self.read(states, vocabulary.PASS_DEPTH_STENCIL)
        if found.pop("two_sided", False):
            return found
        found = {key: value for key, value in found.items() if not key.startswith("back_")}
        return found | {key.replace("front_", "back_"): value for key, value in found.items()}

    def pass_blend(self, states: Sequence[tree.State]) -> States:
        target = self.read(states, vocabulary.PASS_BLEND)
        if not target.pop("separate_alpha", False):
            for key in {"src_blend", "dest_blend", "blend_op"} & target.keys():
                target[f"{key}_alpha"] = target[key].replace("COLOR", "ALPHA")
        return {"render_target": [dict(sorted(target.items()))]} if target else {}


def find(table: Mapping[str, Field], state: tree.State) -> Field | None:
    name = state.at.text.lower()
    return None if state.is_call else next((field for known, field in table.items() if known.lower() == name), None)
