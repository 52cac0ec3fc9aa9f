"""Operators on bools, ints and floats, with Python's results.

An int has a fixed width, and a result that does not fit is a trap. Bitboards are shifted left and
then masked, so where a program has large ints its shifts are wide, and `&` narrows them again.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamesearch.native.compiler import calls, flow
from gamesearch.native.compiler.constants import WIDEST_INT
from gamesearch.native.compiler.conversions import OVERFLOW, class_of, computed, resized
from gamesearch.native.compiler.types import BOOL, Int
from gamesearch.native.compiler.values import Computed, Known, Value, boolean, real

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

NUMBERS = (int, float, bool)
INEXACT = "an int is too large to be a float exactly"
_EXACT_IN_FLOAT = 2**53
_BITBOARD = 24  # bits in an int, above which a program is taken to shift bitboards
_LONGEST_SHIFT = 33  # that a bitboard is expected to make beyond its own width
_PREDICATES = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}
_FLOAT_PREDICATES = {"eq": "oeq", "ne": "une", "lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge"}


def intrinsic(fn: Translation, name: str, result: str, *arguments: tuple[str, str]) -> str:
    """Call a function of LLVM's or of C's. LLVM may not rewrite C's: it could round otherwise."""
    kinds = ", ".join(leaf for leaf, _ in arguments)
    pure = "" if name.startswith("llvm.") else "nobuiltin nounwind willreturn memory(none)"
    fn.program.declarations[f"declare {result} @{name}({kinds}) {pure}"] = None
    return fn.emit(f"call {result} @{name}({', '.join(map(' '.join, arguments))})")


def width(fn: Translation, value: Value) -> int:
    kind = computed(fn, value).type
    return kind.bits if isinstance(kind, Int) else 64


def as_int(fn: Translation, value: Value, bits: int = 64) -> str:
    if isinstance(value, Known) and int(value.value).bit_length() < bits:
        return str(int(value.value))
    number = computed(fn, value)
    if number.type is BOOL:
        return fn.emit(f"zext i1 {number.leaf} to i{bits}")
    return resized(fn, number.leaf, width(fn, number), bits)


def as_float(fn: Translation, value: Value, *, exact: bool = False) -> str:
    if class_of(value) is float:
        return computed(fn, value).leaf
    if isinstance(value, Known) and abs(value.value) <= (_EXACT_IN_FLOAT if exact else 1e300):
        return computed(fn, Known(float(value.value))).leaf
    number = as_int(fn, value)
    if exact and fn.definition.checked:
        moved = fn.emit(f"add i64 {number}, {_EXACT_IN_FLOAT}")
        fn.fail_if(fn.emit(f"icmp ugt i64 {moved}, {2 * _EXACT_IN_FLOAT}"), INEXACT)
    return fn.emit(f"sitofp i64 {number} to double")


def compare(fn: Translation, name: str, left: Value, right: Value) -> Value:
    if float in (class_of(left), class_of(right)):
        first, second = as_float(fn, left, exact=True), as_float(fn, right, exact=True)
        return boolean(fn.emit(f"fcmp {_FLOAT_PREDICATES[name]} double {first}, {second}"))
    bits = max(width(fn, left), width(fn, right))
    first, second = as_int(fn, left, bits), as_int(fn, right, bits)
    return boolean(fn.emit(f"icmp {_PREDICATES[name]} i{bits} {first}, {second}"))


def binary(fn: Translation, name: str, left: Value, right: Value) -> Value:
    if name == "pow":
        return _power(fn, left, right)
    if name == "truediv" or float in (class_of(left), class_of(right)):
        return _float_binary(fn, name, left, right)
    if name in ("and", "or", "xor") and class_of(left) is class_of(right) is bool:
        return boolean(fn.emit(f"{name} i1 {computed(fn, left).leaf}, {computed(fn, right).leaf}"))
    if name not in _INT_OPERATIONS:
        fn.fail(flow.ILL_TYPED)
    return _INT_OPERATIONS[name](fn, name, left, right)


def unary(fn: Translation, name: str, value: Value) -> Value:
    if class_of(value) is not float:
        if name == "invert":
            return binary(fn, "xor", value, Known(-1))
        return binary(fn, "sub" if name == "neg" else "add", Known(0), value)
    if name == "invert":
        fn.fail(flow.ILL_TYPED)
    return real(fn.emit(f"fneg double {as_float(fn, value)}")) if name == "neg" else value


def _float_binary(fn: Translation, name: str, left: Value, right: Value) -> Value:
    both_ints = float not in (class_of(left), class_of(right))
    first, second = as_float(fn, left, exact=both_ints), as_float(fn, right, exact=both_ints)
    if name in ("floordiv", "mod"):
        return calls.library(fn, "numbers", f"float_{name}", real(first), real(second))
    if name == "truediv":
        fn.fail_if(fn.emit(f"fcmp oeq double {second}, 0.0"), ZeroDivisionError)
    elif name not in ("add", "sub", "mul"):
        fn.fail(flow.ILL_TYPED)
    return real(fn.emit(f"f{name.removeprefix('true')} double {first}, {second}"))


def _power(fn: Translation, base: Value, exponent: Value) -> Value:
    negative = isinstance(exponent, Known) and exponent.value < 0
    if negative or float in (class_of(base), class_of(exponent)):
        numbers = (real(as_float(fn, each)) for each in (base, exponent))
        return calls.library(fn, "numbers", "float_power", *numbers)
    if isinstance(exponent, Known) and exponent.value in (2, 3):
        square = binary(fn, "mul", base, base)
        return square if exponent.value == 2 else binary(fn, "mul", square, base)
    is_two = isinstance(base, Known) and base.value == 2
    bits = max(_result_width(fn, base), _shift_width(fn) if is_two else 64)
    wide = Computed(Int(bits), (as_int(fn, base, bits),))
    return calls.library(fn, "numbers", "int_power", wide, exponent)


def _result_width(fn: Translation, *operands: Value) -> int:
    """A line that has overflowed before gets wider ints."""
    least = 64 << min(fn.program.overflows.count(fn.place), 6) if fn.place else 64
    return max(least, *(width(fn, operand) for operand in operands))


def _shift_width(fn: Translation) -> int:
    widest = fn.program.constants.widest_in_play
    if widest <= _BITBOARD or not fn.definition.checked:
        return 64
    return min(WIDEST_INT, -(-(widest + _LONGEST_SHIFT) // 64) * 64)


def _checked(fn: Translation, name: str, left: Value, right: Value) -> Value:
    bits = _result_width(fn, left, right)
    large = (isinstance(each, Known) and abs(each.value) >> 30 for each in (left, right))
    if name == "mul" and fn.definition.checked and any(large):  # as in a hash
        bits = min(WIDEST_INT, max(bits, width(fn, left) + width(fn, right)))
    leaf, first, second = f"i{bits}", as_int(fn, left, bits), as_int(fn, right, bits)
    if not fn.definition.checked:
        result = fn.emit(f"{name} {leaf} {first}, {second}")
    elif name == "mul" and bits > 64:  # LLVM would check it with a function that may be missing
        first, second = (resized(fn, each, bits, 2 * bits) for each in (first, second))
        result = resized(fn, fn.emit(f"mul i{2 * bits} {first}, {second}"), 2 * bits, bits)
    else:
        struct = f"{{{leaf}, i1}}"
        function = f"llvm.s{name}.with.overflow.{leaf}"
        pair = intrinsic(fn, function, struct, (leaf, first), (leaf, second))
        fn.fail_if(fn.emit(f"extractvalue {struct} {pair}, 1"), OVERFLOW)
        result = fn.emit(f"extractvalue {struct} {pair}, 0")
    return Computed(Int(bits), (result,))


def _bitwise(fn: Translation, name: str, left: Value, right: Value) -> Value:
    bits = max(width(fn, left), width(fn, right))
    result = fn.emit(f"{name} i{bits} {as_int(fn, left, bits)}, {as_int(fn, right, bits)}")
    mask = min(left, right, key=lambda each: width(fn, each))
    narrow = width(fn, mask)
    widened = fn.place in fn.program.overflows
    if name != "and" or narrow == bits or widened or (isinstance(mask, Known) and mask.value < 0):
        return Computed(Int(bits), (result,))
    # A mask that is not negative has no high bits. Only a negative one lets any through.
    negative = fn.emit(f"icmp slt i{narrow} {as_int(fn, mask, narrow)}, 0")
    fn.rarely(negative, lambda: resized(fn, result, bits, narrow))
    return Computed(Int(narrow), (fn.emit(f"trunc i{bits} {result} to i{narrow}"),))


def _shift(fn: Translation, name: str, left: Value, right: Value) -> Value:
    bits = width(fn, left) if name == "rshift" else max(_result_width(fn, left), _shift_width(fn))
    leaf, number, distance = f"i{bits}", as_int(fn, left, bits), as_int(fn, right)
    if fn.definition.checked:
        too_far = fn.emit(f"icmp uge i64 {distance}, {bits}")
        if not (isinstance(right, Known) and right.value >= 0):
            fn.fail_if(fn.emit(f"icmp slt i64 {distance}, 0"), ValueError)
        if name == "rshift":
            distance = fn.select(too_far, "i64", str(bits - 1), distance)
        else:
            fn.fail_if(too_far, OVERFLOW)
    distance = resized(fn, distance, 64, bits)
    result = fn.emit(f"{'ashr' if name == 'rshift' else 'shl'} {leaf} {number}, {distance}")
    if name == "lshift" and fn.definition.checked:
        if isinstance(left, Known) and left.value > 0:
            lost = f"icmp uge {leaf} {distance}, {bits - left.value.bit_length()}"
        else:
            lost = f"icmp ne {leaf} {fn.emit(f'ashr {leaf} {result}, {distance}')}, {number}"
        fn.fail_if(fn.emit(lost), OVERFLOW)
    return Computed(Int(bits), (result,))


def _divide(fn: Translation, name: str, left: Value, right: Value) -> Value:
    divisor = int(right.value) if isinstance(right, Known) else 0
    if divisor > 0 and divisor.bit_count() == 1:
        if name == "mod":
            return _bitwise(fn, "and", left, Known(divisor - 1))
        return _shift(fn, "rshift", left, Known(divisor.bit_length() - 1))
    bits = max(width(fn, left), width(fn, right))
    leaf, first, second = f"i{bits}", as_int(fn, left, bits), as_int(fn, right, bits)
    if divisor <= 0:
        fn.fail_if(fn.emit(f"icmp eq {leaf} {second}, 0"), ZeroDivisionError)
        fn.fail_if(fn.emit(f"icmp eq {leaf} {first}, {-(1 << bits - 1)}"), OVERFLOW)
    if bits == 64:
        quotient = fn.emit(f"sdiv i64 {first}, {second}")
    else:
        fn.program.declarations[
            _WIDE_DIVISION.format(leaf=leaf, bits=bits, limbs=bits // 32, top=bits - 32)
        ] = None
        quotient = fn.emit(f"call {leaf} @divide.{leaf}({leaf} {first}, {leaf} {second})")
    rest = fn.emit(f"sub {leaf} {first}, {fn.emit(f'mul {leaf} {quotient}, {second}')}")
    # C rounds towards zero, and Python down.
    if divisor > 0:
        adjust = fn.emit(f"icmp slt {leaf} {rest}, 0")
    else:
        opposed = fn.emit(f"icmp slt {leaf} {fn.emit(f'xor {leaf} {rest}, {second}')}, 0")
        adjust = fn.all_of([opposed, fn.emit(f"icmp ne {leaf} {rest}, 0")])
    if name == "floordiv":
        result = fn.emit(f"add {leaf} {quotient}, {fn.emit(f'sext i1 {adjust} to {leaf}')}")
        return Computed(Int(bits), (result,))
    result = fn.emit(f"add {leaf} {rest}, {fn.select(adjust, leaf, second, '0')}")
    return Computed(Int(width(fn, right)), (resized(fn, result, bits, width(fn, right)),))


def is_finite(fn: Translation, number: str) -> str:
    size = intrinsic(fn, "llvm.fabs.f64", "double", ("double", number))
    return fn.emit(f"fcmp olt double {size}, {computed(fn, Known(float('inf'))).leaf}")


_INT_OPERATIONS = {
    **dict.fromkeys(("add", "sub", "mul"), _checked),
    **dict.fromkeys(("and", "or", "xor"), _bitwise),
    **dict.fromkeys(("lshift", "rshift"), _shift),
    **dict.fromkeys(("floordiv", "mod"), _divide),
}

# Long division: 32 bits at a time if the divisor is short, or else one. LLVM would call a function
# that may be missing.
_WIDE_DIVISION = """define internal {leaf} @divide.{leaf}({leaf} %a, {leaf} %b) nounwind noinline {{
entry:
  %both = or {leaf} %a, %b
  %small = icmp ule {leaf} %both, 18446744073709551615
  br i1 %small, label %quick, label %slow
quick:
  %a64 = trunc {leaf} %a to i64
  %b64 = trunc {leaf} %b to i64
  %q64 = udiv i64 %a64, %b64
  %q = zext i64 %q64 to {leaf}
  ret {leaf} %q
slow:
  %dividend = call {leaf} @llvm.abs.{leaf}({leaf} %a, i1 false)
  %divisor = call {leaf} @llvm.abs.{leaf}({leaf} %b, i1 false)
  %is.short = icmp ult {leaf} %divisor, 4294967296
  %short = trunc {leaf} %divisor to i64
  br i1 %is.short, label %limb, label %step
limb:
  %limbs = phi i64 [{limbs}, %slow], [%fewer.limbs, %limb]
  %number = phi {leaf} [%dividend, %slow], [%shifted.in, %limb]
  %carry = phi i64 [0, %slow], [%next.carry, %limb]
  %top = lshr {leaf} %number, {top}
  %top64 = trunc {leaf} %top to i64
  %carried = shl i64 %carry, 32
  %part = or i64 %carried, %top64
  %digit = udiv i64 %part, %short
  %next.carry = urem i64 %part, %short
  %wide.digit = zext i64 %digit to {leaf}
  %shifted = shl {leaf} %number, 32
  %shifted.in = or {leaf} %shifted, %wide.digit
  %fewer.limbs = sub i64 %limbs, 1
  %more.limbs = icmp ne i64 %fewer.limbs, 0
  br i1 %more.limbs, label %limb, label %done
step:
  %left = phi i64 [{bits}, %slow], [%fewer, %step]
  %bits = phi {leaf} [%dividend, %slow], [%quotient, %step]
  %rest = phi {leaf} [0, %slow], [%next.rest, %step]
  %brought = call {leaf} @llvm.fshl.{leaf}({leaf} %rest, {leaf} %bits, {leaf} 1)
  %goes = icmp uge {leaf} %brought, %divisor
  %less = sub {leaf} %brought, %divisor
  %next.rest = select i1 %goes, {leaf} %less, {leaf} %brought
  %moved = shl {leaf} %bits, 1
  %bit = zext i1 %goes to {leaf}
  %quotient = or {leaf} %moved, %bit
  %fewer = sub i64 %left, 1
  %more = icmp ne i64 %fewer, 0
  br i1 %more, label %step, label %done
done:
  %size = phi {leaf} [%shifted.in, %limb], [%quotient, %step]
  %signs = xor {leaf} %a, %b
  %opposed = icmp slt {leaf} %signs, 0
  %negated = sub {leaf} 0, %size
  %result = select i1 %opposed, {leaf} %negated, {leaf} %size
  ret {leaf} %result
}}"""
