"""Optimising, emitting and loading, through llvmlite. No other module imports it."""

import ctypes
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from threading import Lock
from typing import Any

import llvmlite
from llvmlite import binding

from gamesearch.native.runtime import cache as disk

# PYFUNCTYPE keeps the GIL, and raises any exception that a call back into Python has left set.
_ENTRY = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
_INLINING_THRESHOLD = 400
_names = count()
_lock = Lock()


class Code:
    """Loaded machine code. It is unloaded with this object."""

    def __init__(self, object_code: bytes, entries: Sequence[str], imports: dict[str, int]) -> None:
        builder = binding.JITLibraryBuilder().add_object_img(object_code).add_current_process()
        for name, address in imports.items():
            builder.import_symbol(name, address)
        for name in entries:
            builder.export_symbol(name)
        with _lock:
            self._library = builder.link(_jit(), f"gamesearch{next(_names)}")
        self.entries: dict[str, Callable[[int, int, int], int]] = {
            name: _ENTRY(self._library[name]) for name in entries
        }


def load(text: str, entries: Sequence[str]) -> Code:
    """Nothing but the IR, the processor and LLVM decides the code, so no cached copy is stale."""
    key = "\n".join((text, *_host(), llvmlite.__version__, str(_INLINING_THRESHOLD)))
    code = disk.read(key)
    if code is None:
        code = object_code(text, *_host())
        disk.write(key, code)
    return Code(code, entries, _c_functions(text))


def _c_functions(text: str) -> dict[str, int]:
    """A process on Windows has two C libraries, which round differently. Python uses this one."""
    if sys.platform != "win32":
        return {}
    names = re.findall(r"^declare \w+ @(\w+)\(.*nobuiltin", text, re.MULTILINE)
    found = {name: getattr(ctypes.cdll.ucrtbase, name) for name in names}
    return {name: ctypes.cast(each, ctypes.c_void_p).value or 0 for name, each in found.items()}


def object_code(text: str, triple: str, cpu: str = "", features: str = "") -> bytes:
    _initialise()
    # On Windows, LLVM's loader adds no stubs, so a call must be able to reach any address itself.
    reloc, model = ("static", "large") if "windows" in triple else ("pic", "small")
    with _lock:
        machine = binding.Target.from_triple(triple).create_target_machine(
            cpu=cpu, features=features, opt=2, reloc=reloc, codemodel=model, jit=True
        )
        module = binding.parse_assembly(text, context=binding.create_context())
        module.triple, module.data_layout = triple, str(machine.target_data)
        module.verify()
        tuning = binding.create_pipeline_tuning_options(2)
        tuning.inlining_threshold = _INLINING_THRESHOLD
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
        builder = binding.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
        return bytes(machine.emit_object(module))


@cache
def _initialise() -> None:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()


@cache
def _host() -> tuple[str, str, str]:
    _initialise()
    features = binding.get_host_cpu_features().flatten()
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


@cache
def _jit() -> Any:
    """JITLink keeps code beside its constants. The older loader may put them out of its reach."""
    _initialise()
    return binding.create_lljit_compiler(use_jit_link=sys.platform != "win32")
