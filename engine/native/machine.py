"""Compiles LLVM text for this processor, and loads the result. LLVM is imported only when it is needed."""

import ctypes
import platform
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import numpy as np

from engine.base.disk_cache import cached_value
from engine.base.errors import FreedError
from engine.native.elf import ElfImage

# Here we link the code, which spares a warm launch the loading of LLVM. It also allows the small code model, with which
# a constant is one operand, and not an instruction and a register.
_OWN_LINKER = sys.platform == "linux" and platform.machine() == "x86_64"
_MODEL_LINES = ("vendor_id", "cpu family", "model", "stepping", "flags")  # of /proc/cpuinfo


class Host(NamedTuple):
    """All that machine code depends on, beside its source."""

    llvm: str
    triple: str
    processor: str
    features: str


@cache
def host() -> Host:
    if _OWN_LINKER and (identity := _processor_identity()):
        return cached_value("processor", (llvmlite.__version__, identity), Host, _detect_host, private=True)
    return _detect_host()


def _processor_identity() -> object:
    """What differs wherever LLVM's answer may. The kernel misses what an emulator hides, and NumPy knows few flags."""
    with suppress(OSError), Path("/proc/cpuinfo").open(errors="replace") as lines:
        if model := [line for line in takewhile(str.strip, lines) if line.startswith(_MODEL_LINES)]:
            return model, np.show_config(mode="dicts").get("SIMD Extensions")
    return None


def _detect_host() -> Host:
    llvm = _llvm()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # some systems do not tell, and then the processor's name decides
        features = ""
    return Host(str(llvm.llvm_version_info), llvm.get_process_triple(), llvm.get_host_cpu_name(), features)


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
    llvm = _llvm()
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
        self._image: ElfImage | _JitImage | None = (ElfImage if _OWN_LINKER else _JitImage)(object_files)

    def address(self, name: str) -> int:
        if self._image is None:
            raise FreedError(f"the machine code of {name!r} has been released")
        return self._image.address(name)

    def function(self, name: str, *parameters: Any, returns: Any = None, brief: bool = False) -> Callable[..., Any]:
        """An exported function, given its ctypes types. Do not call it after `release`.

        It runs outside the GIL, unless it is `brief`: getting the GIL back from a busy thread takes milliseconds.
        """
        return (ctypes.PYFUNCTYPE if brief else ctypes.CFUNCTYPE)(returns, *parameters)(self.address(name))

    def release(self) -> None:
        if self._image is not None:
            self._image.close()
            self._image = None


class _JitImage:
    """Object files that LLVM has linked."""

    def __init__(self, object_files: Sequence[bytes]) -> None:
        llvm = _llvm()
        # The collector could free a context of our own before the engine, which would then free this module again.
        empty = llvm.parse_assembly("", llvm.get_global_context())
        self._engine = llvm.create_mcjit_compiler(empty, _target_machine())
        for object_file in object_files:
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
        self._engine.finalize_object()

    def address(self, name: str) -> int:
        if not (address := self._engine.get_function_address(name)):
            raise KeyError(name)
        return int(address)

    def close(self) -> None:
        self._engine.close()


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


def _target_machine() -> Any:
    model = {"reloc": "pic", "codemodel": "small"} if _OWN_LINKER else {"codemodel": "jitdefault", "jit": True}
    target = _llvm().Target.from_triple(host().triple)
    return target.create_target_machine(cpu=host().processor, features=host().features, opt=2, **model)


def _quick_passes() -> Any:
    passes = _llvm().create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_instruction_combine_pass()
    passes.add_new_gvn_pass()
    passes.add_aggressive_dce_pass()
    passes.add_simplify_cfg_pass()
    return passes
