"""The compiled form of `learning/vectors.py`. A vector is held in the processor's registers."""

from functools import partial
from typing import Any

from gamesearch.learning import vectors
from gamesearch.learning.vectors import WIDTH
from gamesearch.native.compiler import memory, primitives, sequences
from gamesearch.native.compiler.arithmetic import as_float, as_int
from gamesearch.native.compiler.calls import PRIMITIVES
from gamesearch.native.compiler.conversions import computed
from gamesearch.native.compiler.flow import Translation
from gamesearch.native.compiler.types import FLOAT, FLOAT32, INT, Array, Cell, Scalar
from gamesearch.native.compiler.values import Computed, Known, Value, real

_DOUBLES, _SINGLES = f"<{WIDTH} x double>", f"<{WIDTH} x float>"
_INTEGERS = Array(Cell(INT, fixed=True))
_VECTOR = Scalar("vector", object, (_DOUBLES,))


def _vector(fn: Translation, instruction: str) -> Value:
    return Computed(_VECTOR, (fn.emit(instruction),))


def _repeated(fn: Translation, number: Value) -> str:
    first = fn.emit(f"insertelement {_DOUBLES} poison, double {as_float(fn, number)}, i32 0")
    everywhere = f"<{WIDTH} x i32> zeroinitializer"
    return fn.emit(f"shufflevector {_DOUBLES} {first}, {_DOUBLES} poison, {everywhere}")


def _row(fn: Translation, weights: Value, row: Value) -> str:
    start = fn.emit(f"mul i64 {as_int(fn, row)}, {WIDTH}")
    return memory.item_address(fn, computed(fn, weights).leaf, FLOAT32, start)


def _zeros(kind: Array, fn: Translation, count: Value) -> Value:
    start = memory.allocate(fn, 8, as_int(fn, count))
    fn.program.declarations["declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"] = None
    length = fn.emit(f"mul i64 {as_int(fn, count)}, 8")
    fn.do(f"call void @llvm.memset.p0.i64(ptr {start}, i8 0, i64 {length}, i1 false)")
    return Computed(kind, (start,))


def _unchecked(fn: Translation, array: Value) -> Value:
    if isinstance(array, Known):
        return sequences.borrowed(fn, array.value)
    items = computed(fn, array)
    return Computed(_INTEGERS, items.leaves[:1])


def _load(fn: Translation, weights: Value, row: Value) -> Value:
    singles = fn.emit(f"load {_SINGLES}, ptr {_row(fn, weights, row)}, align 4")
    return _vector(fn, f"fpext {_SINGLES} {singles} to {_DOUBLES}")


def _store(fn: Translation, weights: Value, row: Value, vector: Computed) -> None:
    singles = fn.emit(f"fptrunc {_DOUBLES} {vector.leaf} to {_SINGLES}")
    fn.do(f"store {_SINGLES} {singles}, ptr {_row(fn, weights, row)}, align 4")


def _plus(fn: Translation, first: Computed, second: Computed) -> Value:
    return _vector(fn, f"fadd {_DOUBLES} {first.leaf}, {second.leaf}")


def _times(fn: Translation, first: Computed, second: Computed) -> Value:
    return _vector(fn, f"fmul {_DOUBLES} {first.leaf}, {second.leaf}")


def _scaled(fn: Translation, vector: Computed, factor: Value) -> Value:
    return _vector(fn, f"fmul {_DOUBLES} {vector.leaf}, {_repeated(fn, factor)}")


def _by_sign(fn: Translation, vector: Computed, positive: Value, otherwise: Value) -> Value:
    signs = fn.emit(f"fcmp ogt {_DOUBLES} {vector.leaf}, zeroinitializer")
    choices = f"{_DOUBLES} {_repeated(fn, positive)}, {_DOUBLES} {_repeated(fn, otherwise)}"
    return _vector(fn, f"select <{WIDTH} x i1> {signs}, {choices}")


def _total(fn: Translation, vector: Computed) -> Value:
    sums, width = vector.leaf, WIDTH
    while half := width // 2:
        whole, halves = f"<{width} x double>", []
        for start in 0, half:
            lanes = ", ".join(f"i32 {start + lane}" for lane in range(half))
            halves.append(
                fn.emit(f"shufflevector {whole} {sums}, {whole} poison, <{half} x i32> <{lanes}>")
            )
        sums, width = fn.emit(f"fadd <{half} x double> {halves[0]}, {halves[1]}"), half
    return real(fn.emit(f"extractelement <1 x double> {sums}, i32 0"))


_FORMS: dict[Any, Any] = {
    vectors.integers: partial(_zeros, _INTEGERS),
    vectors.reals: partial(_zeros, Array(Cell(FLOAT, fixed=True))),
    vectors.as_tuple: PRIMITIVES[primitives.as_tuple],
    vectors.unchecked: _unchecked,
    vectors.load: _load,
    vectors.store: _store,
    vectors.plus: _plus,
    vectors.times: _times,
    vectors.scaled: _scaled,
    vectors.by_sign: _by_sign,
    vectors.total: _total,
}
PRIMITIVES.update(_FORMS)
