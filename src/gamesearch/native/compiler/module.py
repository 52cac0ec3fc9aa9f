"""Putting a program together as one module of IR, with the entries that Python calls."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from attrs import frozen

from gamesearch.native.compiler import conversions, encoding, inference, memory, packing
from gamesearch.native.compiler.flow import Translation
from gamesearch.native.compiler.inference import Program
from gamesearch.native.compiler.types import INT
from gamesearch.native.compiler.values import NOTHING, Computed, Value

_FRAMES = 20_000  # the translator recurses through the program's calls as well as its syntax


@frozen
class Entry:
    """`body(fn, address, number)` gives an int that is not negative, or None."""

    body: Callable[[Translation, str, Value], Value | None]
    releases_gil: bool = False


@frozen
class Module:
    """Each entry is `i64 name(ptr context, ptr address, i64 number)`. It fails with -status."""

    text: str
    entries: list[str]
    constants: bytes  # for the entry "start" to unpack, from its address
    slot_bytes: int


def settle(program: Program, entries: dict[str, Entry]) -> None:
    """Infer the types of all that some entries need."""
    with _deep_stack():
        program.solve([_root(program, entry) for entry in entries.values()])


def assemble(program: Program, entries: dict[str, Entry]) -> Module:
    entries = {**entries, "start": Entry(_unpack_constants)}
    with _deep_stack():
        roots = [_root(program, entry) for entry in entries.values()]
        hot = [
            root for root, entry in zip(roots, entries.values(), strict=True) if entry.releases_gil
        ]
        functions, names = inference.linked(program.solve(roots), hot)
    wrappers = [
        (_RELEASING_ENTRY if entry.releases_gil else _ENTRY).format(
            name=name,
            function=names[root.name],
            result=inference.result_struct(root.result.type),
            **_OFFSETS,
        )
        for (name, entry), root in zip(entries.items(), roots, strict=True)
    ]
    arrays = [
        f'{name} = private unnamed_addr constant [{len(data)} x i8] c"{_escaped(data)}", align 8'
        for data, name in program.arrays.items()
    ]
    tags = [
        f"!{number} = !{{!{number + 1}, !{number + 1}, i64 0}}\n"
        f'!{number + 1} = !{{!"{tag}", !1, i64 0}}'
        for tag, number in program.tags.items()
    ]
    parts = [
        _PRELUDE.format(**_OFFSETS),
        *program.declarations,
        *arrays,
        functions,
        *wrappers,
        *tags,
    ]
    data = bytearray()
    for _, value, kind in program.slots.values():
        encoding.encode(value, kind, data)
    return Module("\n".join(parts), list(entries), bytes(data), 16 * len(program.slots))


def _root(program: Program, entry: Entry) -> inference.Specialisation:
    def body(fn: Translation, given: list[Value]) -> Value:
        fn.spec.result.widen(INT)
        result = entry.body(fn, conversions.computed(fn, given[0]).leaf, given[1]) or NOTHING
        return Computed(INT, ("0",)) if result is NOTHING else result

    return program.specialise(entry, [packing.ADDRESS, INT], body)


def _unpack_constants(fn: Translation, cursor: str, _: Value) -> None:
    fn.read(fn.program.more_slots)
    slots = memory.load_context(fn, "slots")
    for at, _value, kind in list(fn.program.slots.values()):
        value, cursor = packing.unpack(fn, kind, cursor)
        memory.store_leaf(
            fn, memory.offset(fn, slots, at), "ptr", conversions.computed(fn, value).leaf, "slot"
        )


@contextmanager
def _deep_stack() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def _escaped(data: bytes) -> str:
    return "".join(f"\\{byte:02x}" for byte in data)


_OFFSETS: dict[str, Any] = {name: 8 * index for index, name in enumerate(memory.CONTEXT)}

# An exception that the callback raises stays set in Python's thread, and is raised on return.
_PRELUDE = """!0 = !{{!"branch_weights", i32 1, i32 100000}}
!1 = !{{!"memory"}}
declare ptr @llvm.stacksave.p0()
declare ptr @PyEval_SaveThread() nounwind
declare void @PyEval_RestoreThread(ptr) nounwind
declare ptr @PyObject_CallNoArgs(ptr) nounwind
declare void @Py_DecRef(ptr) nounwind
define internal i1 @call_python(ptr %context) nounwind noinline cold {{
  %thread.at = getelementptr i8, ptr %context, i64 {thread}
  %thread = load ptr, ptr %thread.at
  %released = icmp ne ptr %thread, null
  br i1 %released, label %acquire, label %call
acquire:
  call void @PyEval_RestoreThread(ptr %thread)
  br label %call
call:
  %callback.at = getelementptr i8, ptr %context, i64 {callback}
  %callback = load ptr, ptr %callback.at
  store ptr null, ptr %thread.at
  %result = call ptr @PyObject_CallNoArgs(ptr %callback)
  call void @Py_DecRef(ptr %result)
  store ptr %thread, ptr %thread.at
  br i1 %released, label %release, label %done
release:
  call ptr @PyEval_SaveThread()
  br label %done
done:
  %raised = icmp eq ptr %result, null
  ret i1 %raised
}}"""

_CALL = """  %stack = call ptr @llvm.stacksave.p0()
  %stack.at = getelementptr i8, ptr %context, i64 {stack}
  store ptr %stack, ptr %stack.at
  %both = call fastcc {result} {function}(ptr %context, ptr %address, i64 %number)
  %status = extractvalue {result} %both, 0
  %value = extractvalue {result} %both, 1
  %wide = zext i32 %status to i64
  %negated = sub i64 0, %wide
  %fine = icmp eq i32 %status, 0
  %answer = select i1 %fine, i64 %value, i64 %negated
"""
_HEAD = "define i64 @{name}(ptr %context, ptr %address, i64 %number) nounwind {{\n"
_ENTRY = _HEAD + _CALL + "  ret i64 %answer\n}}"
_RELEASING_ENTRY = (
    _HEAD
    + """  %thread.at = getelementptr i8, ptr %context, i64 {thread}
  %thread = call ptr @PyEval_SaveThread()
  store ptr %thread, ptr %thread.at
"""
    + _CALL
    + """  call void @PyEval_RestoreThread(ptr %thread)
  store ptr null, ptr %thread.at
  ret i64 %answer
}}"""
)
