"""IR to SPIR-V 1.3. Constructs become merge annotations, and the values that exits carry become phis."""

from collections import defaultdict
from dataclasses import dataclass, field

from engine.shader import ir
from engine.shader.errors import Position
from engine.shader.ir import BuiltIn, ImageOperand, ops
from engine.shader.spirv.binary import Header, encode, encode_text, frame
from engine.shader.spirv.declarations import Ids, Section
from engine.shader.spirv.grammar import INSTRUCTIONS, KINDS, MODELS, OPENGL_ORIGIN, STANDARD_LIBRARY

_VERSION = (1, 3)
_EXT_INST = INSTRUCTIONS["ExtInst"]
_LINE = 4 << 16 | INSTRUCTIONS["Line"]

_OPS_BY_NEED = {
    "ImageQuery": (ops.ImageSize, ops.ImageSizeLod, ops.ImageLod, ops.ImageLevels, ops.ImageSamples),
    "DerivativeControl": (ops.DPdxFine, ops.DPdyFine, ops.FwidthFine, ops.DPdxCoarse, ops.DPdyCoarse, ops.FwidthCoarse),
    "InterpolationFunction": (ops.InterpolateAtCentroid, ops.InterpolateAtSample, ops.InterpolateAtOffset),
    "DemoteToHelperInvocation": (ops.Demote,),
    "SPV_EXT_demote_to_helper_invocation": (ops.Demote,),
}


def write(module: ir.Module) -> bytes:
    ids = Ids(module.constants)
    library = ids.fresh()
    ids.declare(module.constants.specializable)  # used or not, as reflection lists them
    for variable in module.variables:
        ids.variable(ids.globals, variable)
    code = _CodeWriter(ids, library)
    for function in reversed(ir.call_order(entry.function for entry in module.entry_points)):
        code.function(function)
    ids.needs.update(need for need, users in _OPS_BY_NEED.items() if not code.ops.isdisjoint(users))
    entries = _entry_points(module, ids)

    head = Section()
    extensions = {need for need in ids.needs if need.startswith("SPV_")}
    for capability in sorted(KINDS["Capability"][need] for need in ids.needs - extensions):
        head.add("Capability", capability)
    for extension in sorted(extensions):
        head.add("Extension", *encode_text(extension))
    head.add("ExtInstImport", library, *encode_text(STANDARD_LIBRARY))
    head.add("MemoryModel", KINDS["AddressingModel"]["Logical"], KINDS["MemoryModel"]["GLSL450"])
    language, version = ("HLSL", 500) if module.from_hlsl else ("GLSL", 450)
    ids.strings.add("Source", KINDS["SourceLanguage"][language], version)
    if module.opengl_origin:
        ids.strings.add("SourceExtension", *encode_text(OPENGL_ORIGIN))
    words = head + entries + ids.strings + ids.names + ids.decorations + ids.globals + code.words
    return encode(Header(_VERSION, 0, ids.bound), words)


def _entry_points(module: ir.Module, ids: Ids) -> list[int]:
    entries, modes, mode = Section(), Section(), KINDS["ExecutionMode"]
    for entry in module.entry_points:
        function, interface = ids[entry.function], [ids[variable] for variable in entry.interface]
        model = KINDS["ExecutionModel"][MODELS[entry.stage]]
        entries.add("EntryPoint", model, function, *encode_text(entry.name), *interface)
        builtins = {variable.decorations.builtin for variable in entry.interface}
        if entry.stage == "vs" and builtins & {BuiltIn.LAYER, BuiltIn.VIEWPORT_INDEX}:
            ids.needs.update(["ShaderViewportIndexLayerEXT", "SPV_EXT_shader_viewport_index_layer"])
        if entry.stage == "ps":
            replacing = [mode["DepthReplacing"]] * (BuiltIn.FRAG_DEPTH in builtins)
            origin = [mode["OriginUpperLeft"]] * (ir.Mode.ORIGIN_LOWER_LEFT not in entry.modes)
            for number in (*origin, *replacing, *sorted(entry.modes)):
                modes.add("ExecutionMode", function, number)
        if entry.stage == "cs":
            sizes = [size.bits for size in entry.workgroup_size if isinstance(size, ir.Literal)]
            if len(sizes) == len(entry.workgroup_size):
                modes.add("ExecutionMode", function, mode["LocalSize"], *sizes)
            else:
                modes.add("ExecutionModeId", function, mode["LocalSizeId"], *[ids[x] for x in entry.workgroup_size])
    return entries + modes


@dataclass(slots=True)
class _Place:
    """A block that exits lead to, with the label that each comes from and the values that it carries."""

    label: int
    arrivals: list[tuple[int, list[int]]] = field(default_factory=list)


class _CodeWriter:
    def __init__(self, ids: Ids, library: int) -> None:
        self.ids = ids
        self.library = library
        self.words = Section()
        self.ops: set[ir.Op] = set()
        self._places: dict[tuple[str, ir.Construct | None], _Place] = defaultdict(lambda: _Place(ids.fresh()))
        self._label = 0
        self._continuing_depth = 0  # a continuing block must end in its back edge, reachable or not
        self._position: Position | None = None

    def function(self, function: ir.Function) -> None:
        ids = self.ids
        signature = (function.type, *(param.type for param in function.params))
        self.words.add("Function", ids[function.type], ids[function], 0, ids[signature])
        for param in function.params:
            self.words.add("FunctionParameter", ids[param.type], ids[param])
        self._start(ids.fresh())
        for variable in function.locals:
            ids.variable(self.words, variable)
        self._block(function.body)
        self.words.add("FunctionEnd")

    def _start(self, label: int) -> None:
        self.words.add("Label", label)
        self._label, self._position = label, None

    def _mark(self, position: Position | None) -> None:
        """Say where the next instructions come from, once a line: columns would double the size of the code."""
        last = self._position
        if position and (not last or position.line != last.line or position.file != last.file):
            self.words += (_LINE, self.ids[position.file], position.line, position.column)
            self._position = position

    def _block(self, block: ir.Block) -> None:
        for inst in block.insts:
            if inst.position is not self._position:
                self._mark(inst.position)
            if not isinstance(inst, ir.Construct):
                self._inst(inst)
            elif not self._construct(inst) and not self._continuing_depth:
                self.words.add("Unreachable")  # spirv-val misjudges branches in code that cannot be reached
                return
        self._exit(block.exit)

    def _construct(self, construct: ir.Construct) -> bool:
        """Say whether anything leaves it."""
        if isinstance(construct, ir.If):
            self._if(construct)
        elif isinstance(construct, ir.Loop):
            self._loop(construct)
        elif isinstance(construct, ir.Switch):
            self._switch(construct)
        after = self._places["leave", construct]
        self._join(after, construct.results)
        return bool(after.arrivals)

    def _inst(self, inst: ir.Inst) -> None:
        ids, op = self.ids, inst.op
        self.ops.add(op)
        opcode, operands = op.opcode, [ids[arg] for arg in inst.args]
        if inst.literals:
            operands[op.literals_at : op.literals_at] = inst.literals
            if op.effect != "pure":
                self._note_image_operands(inst.literals[0])
        if opcode > ops.EXTENDED:
            opcode, operands = _EXT_INST, [self.library, opcode - ops.EXTENDED, *operands]
        if op.has_result:
            operands[:0] = (ids[inst.type], ids[inst])
            if inst.precise and op.effect == "pure":
                ids.decorate(ids[inst], "NoContraction")
        self.words += frame(opcode, operands)

    def _note_image_operands(self, mask: int) -> None:
        if mask & (ImageOperand.OFFSET | ImageOperand.CONST_OFFSETS):
            self.ids.needs.add("ImageGatherExtended")
        if mask & ImageOperand.MIN_LOD:
            self.ids.needs.add("MinLod")

    def _exit(self, exit: ir.Exit) -> None:
        self._mark(exit.position)
        if exit.target:
            self.words.add("Branch", self._arrive(exit))
        elif exit.jump == "return":
            self.words.add("ReturnValue" if exit.args else "Return", *[self.ids[arg] for arg in exit.args])
        else:
            self.words.add("Kill" if exit.jump == "discard" else "Unreachable")

    def _arrive(self, exit: ir.Exit) -> int:
        place = self._places[exit.jump, exit.target]
        place.arrivals.append((self._label, [self.ids[arg] for arg in exit.args]))
        return place.label

    def _join(self, place: _Place, params: list[ir.Parameter]) -> None:
        self._start(place.label)
        for index, param in enumerate(params):
            pairs = [id for label, values in place.arrivals for id in (values[index], label)]
            self.words.add("Phi" if pairs else "Undef", self.ids[param.type], self.ids[param], *pairs)

    def _if(self, branch: ir.If) -> None:
        after = self._places["leave", branch]
        # One side that does nothing but go somewhere needs no block of its own.
        empty = next((block for block in branch.blocks if not block.insts and block.exit.target is branch), None)
        labels = [self._arrive(block.exit) if block is empty else self.ids.fresh() for block in branch.blocks]
        self.words.add("SelectionMerge", after.label, branch.hint)
        self.words.add("BranchConditional", self.ids[branch.args[0]], *labels)
        for label, block in zip(labels, branch.blocks, strict=True):
            if block is not empty:
                self._start(label)
                self._block(block)

    def _loop(self, loop: ir.Loop) -> None:
        header, continuing, after = (self._places[jump, loop] for jump in ("repeat", "continue", "leave"))
        self._exit(ir.Exit("repeat", loop, loop.args))
        # The header's phis need what the continuing block gives, so the header is written last and moved to its place.
        before, self.words = self.words, Section()
        body = self.ids.fresh()
        self._start(body)
        self._block(loop.body)
        self._join(continuing, loop.continuing.params)
        if continuing.arrivals:
            self._continuing_depth += 1
            self._block(loop.continuing)
            self._continuing_depth -= 1
        else:
            self._exit(ir.Exit("repeat", loop, loop.args))
        inside, self.words = self.words, before
        self._join(header, loop.body.params)
        self._mark(loop.position)
        self.words.add("LoopMerge", after.label, continuing.label, loop.hint)
        self.words.add("Branch", body)
        self.words += inside

    def _switch(self, switch: ir.Switch) -> None:
        after = self._places["leave", switch]
        labels = [self.ids.fresh() for _ in switch.blocks]
        targets = {value: label for label, values in zip(labels, switch.labels, strict=True) for value in values}
        cases = [word for value, label in targets.items() if value is not None for word in (value & 0xFFFFFFFF, label)]
        self.words.add("SelectionMerge", after.label, switch.hint)
        self.words.add("Switch", self.ids[switch.args[0]], targets[None], *cases)
        for label, following, block in zip(labels, [*labels[1:], 0], switch.blocks, strict=True):
            self._places["fall_through", switch] = _Place(following) if following else after
            self._start(label)
            self._block(block)
