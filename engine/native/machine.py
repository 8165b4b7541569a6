"""Compiles LLVM text for this processor, and loads the result. LLVM is imported only when it is needed."""

import ctypes
import platform
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from engine.base import packed
from engine.base.errors import FreedError

# With the small code model a constant is one operand, and not an instruction and a register. It is known to work here.
_NEAR_CONSTANTS = sys.platform == "linux" and platform.machine() == "x86_64"
# llvmlite reserves no memory for the addresses of the outside functions that such code calls, memset among them, and
# aborts when it needs some. A byte of data makes it reserve a page.
_ROOM_FOR_ADDRESSES = "\n@room.for.addresses = weak global i8 1" * _NEAR_CONSTANTS
_X86_64_V3 = "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"


class Host(NamedTuple):
    """All that machine code depends on, beside its source."""

    llvm: str
    triple: str
    processor: str
    features: str


@cache
def host() -> Host:
    llvm = load_llvm()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # some systems do not tell, and then the processor's name decides
        features = ""
    found = Host(str(llvm.llvm_version_info), llvm.get_process_triple(), llvm.get_host_cpu_name(), features)
    return common_level(found) if packed.is_packed() else found


def common_level(found: Host) -> Host:
    """A processor whose code runs on this one and on most players', so that a packed game can ship its kernels."""
    if set(_X86_64_V3.split(",")) <= set(found.features.split(",")):
        return found._replace(processor="x86-64-v3", features=_X86_64_V3)
    if found.triple.startswith("arm64-apple"):  # the triple ends with the system's version
        return found._replace(triple="arm64-apple-darwin21", processor="apple-m1", features="")
    return found


def widest_lanes() -> int:
    """How many 32-bit lanes this processor's widest vector has."""
    features = host().features.split(",")
    return 16 if "+avx512f" in features else 8 if "+avx2" in features else 4


def converts_halves() -> bool:
    """Whether the processor has instructions for F16. Elsewhere LLVM would call a library that may not be there."""
    return "+f16c" in host().features.split(",") or host().triple.startswith(("aarch64", "arm64"))


def has_fma() -> bool:
    return "+fma" in host().features.split(",") or host().triple.startswith(("aarch64", "arm64"))


def compile_text(text: str, thorough: bool) -> bytes:
    """Return an object file. `thorough` runs all of LLVM's usual passes, and not just a few cheap ones."""
    llvm = load_llvm()
    text += _ROOM_FOR_ADDRESSES
    # Constants and types live as long as their context, so each module gets its own.
    with llvm.create_context() as context, _target_machine() as target, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = host().triple, str(target.target_data)
        module.verify()
        with (
            llvm.create_pipeline_tuning_options(speed_level=2) as options,
            llvm.create_pass_builder(target, options) as builder,
        ):
            passes = builder.getModulePassManager() if thorough else _quick_passes()
            passes.run(module, builder)
            dispose = vars(llvm.newpassmanagers.NewPassManager)["_dispose"]  # `close` finds an empty base method
            dispose(passes)
            passes.detach()
        return bytes(target.emit_object(module))


class MachineCode:
    """Object files, linked in executable memory."""

    def __init__(self, *object_files: bytes) -> None:
        llvm = load_llvm()
        # An engine must be made with a module. Compiling even an empty one would take five times as long as linking.
        with llvm.parse_assembly("", llvm.get_global_context()) as empty:
            self._engine = llvm.create_mcjit_compiler(empty, _target_machine(), use_lmm=_NEAR_CONSTANTS or None)
            self._engine.remove_module(empty)
        for object_file in object_files:
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
        self._engine.finalize_object()

    def address(self, name: str) -> int:
        if self._engine.closed:
            raise FreedError(f"the machine code of {name!r} has been released")
        if not (address := self._engine.get_function_address(name)):
            raise KeyError(name)
        return int(address)

    def function(self, name: str, *parameters: Any, returns: Any = None, brief: bool = False) -> Callable[..., Any]:
        """An exported function, given its ctypes types. Do not call it after `release`.

        It runs outside the GIL, unless it is `brief`: getting the GIL back from a busy thread takes milliseconds.
        """
        return (ctypes.PYFUNCTYPE if brief else ctypes.CFUNCTYPE)(returns, *parameters)(self.address(name))

    def release(self) -> None:
        self._engine.close()


@cache
def load_llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


def _target_machine() -> Any:
    model = {"reloc": "pic", "codemodel": "small"} if _NEAR_CONSTANTS else {"codemodel": "jitdefault", "jit": True}
    target = load_llvm().Target.from_triple(host().triple)
    return target.create_target_machine(cpu=host().processor, features=host().features, opt=2, **model)


def _quick_passes() -> Any:
    passes = load_llvm().create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_instruction_combine_pass()
    passes.add_new_gvn_pass()
    passes.add_aggressive_dce_pass()
    passes.add_simplify_cfg_pass()
    return passes
