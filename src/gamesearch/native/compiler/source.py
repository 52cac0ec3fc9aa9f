"""Finding the syntax tree of a function that is already loaded."""

import ast
import dis
import linecache
import sys
import warnings
from functools import cached_property, lru_cache
from types import CodeType, FunctionType
from typing import Any

from gamesearch.native.compiler.types import UnsupportedError

_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
MUTATORS = {
    *("append", "appendleft", "add", "extend", "insert", "remove", "discard", "pop", "popleft"),
    *("popitem", "clear", "sort", "reverse", "update", "subtract", "setdefault", "__setitem__"),
}
_LIBRARY = "gamesearch.native.library"
_ENGINES = tuple(f"gamesearch.{name}." for name in ("engines", "solving", "learning", "native"))
_LONG_LOOPS = (f"{_LIBRARY}.iterators", "gamesearch.solving.")  # they must let Ctrl-C through
_UNCHECKED = tuple(f"{_LIBRARY}.{name}" for name in ("hashing", "heap", "lists", "sets"))


class Definition:
    """A function, a lambda or a comprehension, with the loaded function that it is written in."""

    def __init__(self, node: ast.FunctionDef | ast.Lambda, function: FunctionType) -> None:
        self.node, self.function = node, function
        self.name = getattr(node, "name", "<lambda>")
        self.owner = function.__qualname__.replace(".<locals>", "")
        self.body: list[ast.stmt] = (
            [ast.copy_location(ast.Return(node.body), node.body)]
            if isinstance(node, ast.Lambda)
            else node.body
        )
        module = function.__globals__.get("__name__") or ""
        self.in_library = module.startswith(_LIBRARY)
        # An engine's own numbers are small by design, and need no checks for overflow.
        self.checked = not module.startswith(_UNCHECKED if self.in_library else _ENGINES)
        self.is_ours = module.startswith("gamesearch.") and ".examples." not in module
        self.may_run_long = not self.is_ours or module.startswith(_LONG_LOOPS)
        self.is_generator = any(map(yields, self.body))
        self.nonlocals = self._declared(ast.Nonlocal)
        self.globals = self._declared(ast.Global)
        arguments = node.args
        self.positional = [each.arg for each in arguments.posonlyargs + arguments.args]
        parameters = {each.arg for each in own_nodes(arguments) if isinstance(each, ast.arg)}
        assigned = parameters.union(*map(assigned_names, self.body))
        self.locals = assigned - self.nonlocals - self.globals

    @cached_property
    def free_names(self) -> list[str]:
        names = (node.id for node in ast.walk(self.node) if isinstance(node, ast.Name))
        return [name for name in dict.fromkeys(names) if name not in self.locals]

    @cached_property
    def is_recursive(self) -> bool:
        callees = (node.func for node in ast.walk(self.node) if isinstance(node, ast.Call))
        names = {getattr(callee, "id", None) or getattr(callee, "attr", None) for callee in callees}
        return self.name in names and not self.in_library

    def _declared(self, kind: type[ast.Nonlocal | ast.Global]) -> set[str]:
        nodes = (node for statement in self.body for node in own_nodes(statement))
        return {name for node in nodes if isinstance(node, kind) for name in node.names}


@lru_cache(maxsize=8192)
def own_nodes(root: ast.AST) -> list[ast.AST]:
    """A node and all below it, but for what belongs to an inner function or comprehension."""
    nodes = [root]
    for node in nodes:
        if isinstance(node, _COMPREHENSIONS):
            nodes += [each.target for each in ast.walk(node) if isinstance(each, ast.NamedExpr)]
        elif not isinstance(node, _FUNCTIONS):
            nodes += ast.iter_child_nodes(node)
    return nodes


@lru_cache(maxsize=8192)
def assigned_names(root: ast.AST) -> frozenset[str]:
    names = set()
    for node in own_nodes(root):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
                names.add(name)
            case ast.MatchAs(_, str(name)) | ast.MatchStar(str(name)):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
    return frozenset(names)


@lru_cache(maxsize=8192)
def changed_names(root: ast.AST) -> frozenset[str]:
    """The names whose objects are plainly changed. A helper may change others."""
    names = set()
    for node in ast.walk(root):
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if isinstance(node, ast.Subscript | ast.Attribute) and (
            is_stored or getattr(node, "attr", "") in MUTATORS
        ):
            owner = node.value
            while isinstance(owner, ast.Subscript | ast.Attribute):
                owner = owner.value
            names.add(getattr(owner, "id", ""))
    return frozenset(names)


@lru_cache(maxsize=8192)
def yields(root: ast.AST) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(root))


def find_node(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """The source on disk may be newer than the function, so it must compile to the same code."""
    code = function.__code__
    text = _text(code.co_filename, function.__globals__)
    node = _matching_node(code, text)
    if node is None:  # a reloaded module is newer than the lines that were read before
        linecache.checkcache(code.co_filename)
        node = _matching_node(code, _text(code.co_filename, function.__globals__))
    if node is not None:
        return node
    if text and not code.co_filename.startswith("<"):
        raise UnsupportedError(
            f"the file of {function.__qualname__} has changed since it was imported",
            "Start the program again.",
        )
    raise UnsupportedError(
        f"the source of {function.__qualname__} cannot be read", "Define it in a file."
    )


def _text(filename: str, namespace: dict[str, Any]) -> str:
    if filename == "<string>" and sys.argv[:1] == ["-c"]:
        return sys.orig_argv[-len(sys.argv)]
    return "".join(linecache.getlines(filename, namespace))


@lru_cache(maxsize=4096)
def _matching_node(code: CodeType, text: str) -> ast.FunctionDef | ast.Lambda | None:
    nodes, codes = _parsed(text)
    place = code.co_name, code.co_firstlineno
    if not any(_same_code(code, other) for other in codes.get(place, ())):
        return None
    spans: list[Any] = [
        ((line, column), (last, end))
        for line, last, column, end in code.co_positions()
        if column or end
    ]
    # Of several lambdas on one line, it is the innermost that holds all of the instructions.
    candidates: list[ast.FunctionDef | ast.Lambda] = nodes.get(place, [])
    for node in reversed(candidates):
        if not isinstance(node, ast.Lambda) or len(candidates) == 1:
            return node
        body = node.body
        start, stop = (
            (body.lineno, body.col_offset),
            (body.end_lineno or 0, body.end_col_offset or 0),
        )
        if spans and all(start <= first and last <= stop for first, last in spans):
            return node
    return None


@lru_cache(maxsize=128)
def _parsed(text: str) -> tuple[dict[Any, list[Any]], dict[Any, list[CodeType]]]:
    """A file's function nodes and code objects, each by name and first line."""
    nodes: dict[Any, list[Any]] = {}
    codes: dict[Any, list[CodeType]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            waiting = [compile(tree, "", "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return nodes, codes
    while waiting:
        code = waiting.pop()
        codes.setdefault((code.co_name, code.co_firstlineno), []).append(code)
        waiting += [each for each in code.co_consts if isinstance(each, CodeType)]
    for node in ast.walk(tree):
        if isinstance(node, _FUNCTIONS):
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            nodes.setdefault((getattr(node, "name", "<lambda>"), line), []).append(node)
    return nodes, codes


def _same_code(loaded: CodeType, fresh: CodeType) -> bool:
    if "@pytest_ar" in loaded.co_names:  # pytest adds instructions to every assert
        return set(fresh.co_names) <= set(loaded.co_names)
    return loaded == fresh or _outline(loaded) == _outline(fresh)


def _outline(code: CodeType) -> list[object]:
    """What a function does, without the choices that depend on the rest of its file.

    A notebook compiles each statement alone, and so calls an imported module's functions by other
    instructions than a file would.
    """
    steps: list[object] = [code.co_varnames, code.co_argcount]
    for step in dis.get_instructions(code):
        if step.opname in ("PUSH_NULL", "EXTENDED_ARG", "NOP"):
            continue
        value = None if step.opcode in dis.hasjrel else step.argval
        if isinstance(value, CodeType):
            value = _outline(value)
        elif not isinstance(value, frozenset):
            value = repr(value)
        steps.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), value))
    return steps
