"""Making machine code once, for a whole kernel.

Numba makes it for each function, together with all that the function calls. A kernel's functions
are only ever inlined, so most of the time of compiling would go to code that never runs.
"""

from typing import Any

from numba import _dynfunc
from numba.core.codegen import JITCodeLibrary


class _Part(JITCodeLibrary):
    """Code that is only linked into its callers."""

    def _optimize_final_module(self) -> None:
        """The whole kernel is optimised, once."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


def compile_as_part(state: Any) -> None:
    """Set up a compiler pipeline's state, before it runs."""
    context = state.targetctx
    state.library = _Part(context.codegen(), "part")
    state.targetctx = context.subtarget(get_executable=_stand_in)


def _stand_in(library: Any, description: Any, environment: Any) -> Any:
    """Numba files the code under this function, which is never called."""
    module = description.lookup_module()
    return _dynfunc.make_function(module, description.qualname, "", 0, environment, (library,))


def connect_environments(entry: Any) -> None:
    """Give each part the Python objects that it refers to, as `print` does."""
    for compiled in entry.overloads.values():
        if compiled.referenced_envs is None:
            for environment in compiled._find_referenced_environments():
                compiled.library.codegen.set_env(environment.env_name, environment)
