"""Compiling plain functions, with no engine, to compare them with the interpreter."""

import importlib.util
import sys
from itertools import count

from attrs import evolve, frozen

from gamesearch.native.compiler import guards, inference
from gamesearch.native.compiler.constants import Constants
from gamesearch.native.compiler.types import Cell
from gamesearch.native.runtime.machine import Machine, TrapError, executable

_numbers = count()


def module_of(path, source=None):
    if source is not None:
        path.write_text(source, encoding="utf-8")
    spec = importlib.util.spec_from_file_location(f"{path.stem}_{next(_numbers)}", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@frozen
class Trap:
    """The compiled code left this call to the interpreter."""

    cause: str


class Compiled:
    """Functions that all take arguments like those of `examples`."""

    def __init__(self, functions, examples, bits=0):
        constants = Constants()
        self.cells = [Cell() for _ in examples[0]]
        for arguments in examples:
            for cell, value in zip(self.cells, arguments, strict=True):
                cell.widen(constants.including(cell.type, value))
        constants.widest_in_play = bits
        self.program = inference.Program(constants)
        self.guards = {each: guards.Guarded(each, self.cells, Cell()) for each in functions}
        self.names = {each: f"try{number}" for number, each in enumerate(functions)}
        entries = {
            self.names[function]: evolve(guards.trial(guarded), releases_gil=True)
            for function, guarded in self.guards.items()
        }
        self.machine = Machine(executable(self.program, entries))

    def gaps(self, function):
        spec = guards.compiled(self.program, self.guards[function])
        return [gap.cause for gap in inference.gaps(spec)]

    def outcome(self, function, arguments):
        """The result's repr, the class of the exception, or a `Trap`."""
        machine = self.machine
        machine.empty_arena()
        machine.exchange.send(
            machine.exchange.encoded(arguments, [cell.type for cell in self.cells])
        )
        try:
            machine.call(self.names[function])
        except TrapError as error:
            reason = error.failure.reason
            return Trap(reason) if isinstance(reason, str) else reason
        return described(machine.exchange.receive([self.guards[function].result_type])[0])


def outcome(function, arguments):
    try:
        return described(function(*arguments))
    except Exception as error:
        return type(error)


def described(value):
    """As repr, which tells 1 from True and 0.0 from -0.0, but with sets in order."""
    if isinstance(value, set | frozenset):
        return f"{type(value).__name__}({sorted(map(described, value))})"
    if type(value) in (tuple, list):
        return f"{type(value).__name__}({', '.join(map(described, value))})"
    if isinstance(value, dict):
        return f"{type(value).__name__}({described(list(value.items()))})"
    return repr(value)
