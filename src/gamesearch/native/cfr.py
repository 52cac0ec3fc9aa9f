"""CFR, compiled. Its kernel reads only arrays, so the same code serves every game."""

import ctypes
from functools import cache
from typing import Any

from gamesearch.native import structs
from gamesearch.native.build import advancing
from gamesearch.native.compiler import classes
from gamesearch.native.compiler.constants import Constants
from gamesearch.native.compiler.inference import Program
from gamesearch.native.compiler.types import Embedded, Instance
from gamesearch.native.runtime.machine import Executable, Machine, executable
from gamesearch.solving.cfr.regret import RegretMinimiser


@cache
def _compiled() -> tuple[Executable, Instance]:
    for name in "follow", "add_up_payoffs", "take_average", "measure", "best_response":
        classes.outline(getattr(RegretMinimiser, name))  # which makes it quicker to compile
    kernel = classes.declared(RegretMinimiser, {})
    return executable(Program(Constants()), {"advance": advancing(kernel)}), kernel


def compiled_minimiser(twin: RegretMinimiser) -> Any:
    """A structure with the same fields and `advance`. It works in the twin's arrays."""
    code, layout = _compiled()
    machine = Machine(code)
    kernel = structs.structure(Embedded(layout), machine)()
    structs.lend(twin, kernel)
    address = ctypes.addressof(kernel)
    kernel.advance = lambda until: machine.call("advance", address, until)
    return kernel
