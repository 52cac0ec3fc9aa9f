"""Compiled twins of Python functions. The originals, and their modules, are left as they are."""

import dis
import re
from collections.abc import Callable
from pathlib import PurePath
from types import CodeType, FunctionType
from typing import Any

from numba import types
from numba.core import compiler, ir, ir_utils, postproc
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.registry import CPUDispatcher
from numba.core.untyped_passes import InlineClosureLikes

from gamesearch.native.linking import compile_as_part
from gamesearch.native.reach import place_of

# Numba wraps an error in a page of its own at each caller. These marks find it again.
_MARKED = re.compile("\x02(.*?)\x03", re.DOTALL)
LIBRARY = "gamesearch's own "
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")

# Given a global's name and value, returns its native form, and which attribute of that to read.
Translate = Callable[[str, object], tuple[object, str | None]]


class Twin(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile the function again for each constant that it is called with."""
        plain = {name: types.unliteral(kind) for name, kind in dict(kws).items()}
        return super().get_call_template([types.unliteral(kind) for kind in args], plain)


def make_twin(
    function: FunctionType, name: str, translate: Translate, *, entry: bool = False
) -> Twin:
    """`name` becomes its symbol, and a cached one's file, so it must be unique to its content."""
    code, defaults = _without_keyword_only(function)
    copy = FunctionType(
        _plain_formats(_false_for_none(code) if function.__name__ == "is_terminal" else code),
        {**function.__globals__, "__name__": __name__},
        function.__name__,
        tuple(_default(value, translate) for value in defaults),
        function.__closure__,
    )
    copy.__qualname__ = name
    vars(copy).update(translate=translate, original=function)
    options = {"nopython": True, "boundscheck": True, "no_cfunc_wrapper": True}
    options |= {"nogil": True} if entry else {"no_cpython_wrapper": True, "forceinline": True}
    return Twin(copy, targetoptions=options, pipeline_class=_Pipeline)


def _without_keyword_only(function: FunctionType) -> tuple[CodeType, tuple[object, ...]]:
    """Numba binds keyword-only parameters wrongly, so they become ordinary ones with defaults."""
    code, defaults = function.__code__, function.__defaults__ or ()
    count = code.co_argcount + code.co_kwonlyargcount
    given = function.__kwdefaults__ or {}
    defaults += tuple(given.get(name) for name in code.co_varnames[code.co_argcount : count])
    return code.replace(co_argcount=count, co_kwonlyargcount=0), defaults


def _false_for_none(code: CodeType) -> CodeType:
    """Numba cannot test the None of an `is_terminal` that returns True or runs off its end."""
    if len(code.co_consts) > 255:
        return code
    raw, steps = bytearray(code.co_code), list(dis.get_instructions(code))
    for step, following in zip(steps, [*steps[1:], steps[-1]], strict=True):
        returned = step.opname == "RETURN_CONST" or following.opname == "RETURN_VALUE"
        if returned and step.opname.endswith("_CONST") and step.argval is None:
            raw[step.offset + 1] = len(code.co_consts)
    return code.replace(co_code=bytes(raw), co_consts=(*code.co_consts, False))


def _plain_formats(code: CodeType) -> CodeType:
    """Numba cannot even read `{state!r}` or `{odds:.2f}`, which exceptions' messages often hold."""
    raw = bytearray(code.co_code)
    for step in dis.get_instructions(code):
        # The instructions' names and flags changed in Python 3.13.
        old_form = step.opname == "FORMAT_VALUE"
        if step.opname == "FORMAT_WITH_SPEC" or (old_form and (step.arg or 0) & 4):
            raw[step.offset : step.offset + 2] = dis.opmap["BUILD_STRING"], 2
        elif step.opname == "CONVERT_VALUE":
            raw[step.offset : step.offset + 2] = dis.opmap["NOP"], 0
        elif old_form:
            raw[step.offset + 1] = 0
    return code.replace(co_code=bytes(raw))


def _default(value: object, translate: Translate) -> object:
    native, attribute = translate("A default argument", value)
    return native if attribute is None else value


def failure_in(error: BaseException) -> str | None:
    """Which function did not compile, where, and why."""
    marked = _MARKED.search(str(error))
    return marked and marked[1]


@register_pass(mutates_CFG=False, analysis_only=False)
class _Translation(FunctionPass):
    _name = "gamesearch_translation"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        function = state.func_id.func
        for block in state.func_ir.blocks.values():
            if isinstance(block.terminator, ir.Raise):
                # The interpreter replays the step to raise the real exception, so the code that
                # builds its message need not compile.
                block.body = [ir.StaticRaise(Exception, None, block.terminator.loc)]
            block.body = [
                new for old in block.body for new in _translated(old, block.scope, function)
            ]
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        postproc.PostProcessor(state.func_ir).run()
        return True


def _translated(statement: Any, scope: Any, function: Any) -> list[Any]:
    source, place = getattr(statement, "value", None), statement.loc
    if not (isinstance(statement, ir.Assign) and isinstance(source, ir.Global | ir.FreeVar)):
        return [statement]
    try:
        native, attribute = function.translate(source.name, source.value)
    except TypingError as error:
        raise TypingError(str(error), loc=place) from None
    if native is source.value:
        return [statement]
    if isinstance(native, Twin) and native.is_compiling and native.py_func is not function:
        # It would compile, but crash the process that loads it from the cache.
        raise TypingError(f"it and {source.name} call each other; use a loop", loc=place)
    constant = ir.Global(source.name, native, place)
    if attribute is None:
        return [ir.Assign(constant, statement.target, place)]
    holder = scope.make_temp(place)
    read = ir.Expr.getattr(holder, attribute, place)
    return [ir.Assign(constant, holder, place), ir.Assign(read, statement.target, place)]


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Translation, InlineClosureLikes)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        if self.state.flags.forceinline:
            compile_as_part(self.state)
        try:
            return super().compile_extra(function)
        except Exception as error:
            raise TypingError(f"\x02{_explained(error, function.original)}\x03") from error


def _explained(error: Exception, function: FunctionType) -> str:
    """Blame the innermost function that the user wrote."""
    module = function.__module__ or ""
    ours = module.startswith("gamesearch.") and not module.startswith("gamesearch.examples")
    inner = failure_in(error)
    if inner is not None and (ours or not inner.startswith(LIBRARY)):
        return inner
    text = _COLOURS.sub("", str(error))
    reason = _reason(text) if inner is None else inner.partition("): ")[2]
    return f"{LIBRARY * ours}{place_of(function, _line(text, function))}: {reason}"


def _line(text: str, function: FunctionType) -> int | None:
    file = re.escape(PurePath(function.__code__.co_filename).name)
    found = re.search(rf'{file}", line (\d+)|{file} \((\d+)\)', text)
    return int(found[1] or found[2]) if found else None


def _reason(text: str) -> str:
    """The lines of Numba's report that say what is wrong."""
    kept: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if line.startswith(("File ", "During:", "There are ")) and kept:
            break
        if line and not line.startswith("Failed in "):
            kept.append(line)
    return " ".join(kept)[:400] or "no reason is given; do its branches return one type?"
