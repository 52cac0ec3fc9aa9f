"""The methods of ints and floats, `math`, and fractions."""

import math
import operator
import sys
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from gamesearch.native.compiler.classes import inline, stands_for
from gamesearch.native.compiler.primitives import (
    bits_used,
    c_function,
    count_ones,
    float_bits,
    float_from_bits,
    hash_of,
    record,
    trap,
)

_COMPENSATED_SUMS = sys.version_info >= (3, 12)
# Lanczos's approximation with 13 terms.
_LANCZOS_G = 6.024680040776729583740234375
_NUMERATOR = (
    *(23531376880.41076, 42919803642.649099, 35711959237.355668, 17921034426.037210),
    *(6039542586.3520280, 1439720407.3117217, 248874557.86205416, 31426415.585400194),
    *(2876370.6289353724, 186056.26539522350, 8071.6720023658162, 210.82427775157935),
    2.5066282746310003,
)
_DENOMINATOR = (
    *(0, 39916800, 120543840, 150917976, 105258076, 45995730, 13339535, 2637558, 357423),
    *(32670, 1925, 66, 1),
)


@stands_for(int)
class Integer:
    def bit_count(self: Any) -> Any:
        return count_ones(abs(self))

    def bit_length(self: Any) -> Any:
        return bits_used(abs(self))

    @property
    def numerator(self: Any) -> int:
        return int(self)

    @property
    def denominator(self) -> int:
        return 1


@stands_for(float)
class Float:
    def is_integer(self: Any) -> bool:
        return math.isfinite(self) and bool(c_function("llvm.floor.f64", self) == self)


def absolute(number: Any) -> Any:
    if isinstance(number, float):
        return c_function("llvm.fabs.f64", number)
    return -number if number < 0 else +number


def within(number: object, least: int, most: int) -> Any:
    fits = isinstance(number, int) and least <= number <= most
    return int(number) if isinstance(number, int) and fits else trap("a NumPy integer overflows")


def float_mod(first: float, second: float) -> float:
    if second == 0:
        raise ZeroDivisionError
    rest = math.fmod(first, second)
    if rest == 0:
        return math.copysign(0.0, second)
    return rest + second if (rest < 0) != (second < 0) else rest


def float_floordiv(first: float, second: float) -> float:
    if second == 0:
        raise ZeroDivisionError
    rest = math.fmod(first, second)
    exact = (first - rest) / second - (rest != 0 and (rest < 0) != (second < 0))
    if exact == 0:
        return math.copysign(0.0, first / second)
    below: float = c_function("llvm.floor.f64", exact)
    return below + 1.0 if exact - below > 0.5 else below


def float_power(base: float, exponent: float) -> float:
    return math.pow(base, exponent)


def int_power(base: int, exponent: int) -> Any:
    if exponent < 0:
        return math.pow(base, exponent)
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


@stands_for(pow)
def power(base: Any, exp: Any, mod: int | None = None) -> Any:
    if mod is None:
        return base**exp
    if not (isinstance(base, int) and isinstance(exp, int) and exp >= 0 and mod > 0):
        trap("pow() is given a modulus, and unusual numbers")
    result = 1 % mod
    for bit in reversed(range(exp.bit_length())):
        result = result * result % mod * (base % mod if exp >> bit & 1 else 1) % mod
    return result


@stands_for(divmod)
def quotient_and_rest(first: Any, second: Any) -> tuple[Any, Any]:
    return first // second, first % second


@stands_for(round)
def rounded(number: Any, ndigits: int | None = None) -> Any:
    if isinstance(number, int) and (ndigits is None or ndigits >= 0):
        return int(number)
    if type(number) is not float:
        trap("round() is given a negative number of digits, or is not given a float")
    if ndigits is None:
        return int(c_function("llvm.rint.f64", number))
    if not 0 <= ndigits <= 15:
        trap("round() is asked for an unusual number of digits")
    scale = float(10**ndigits)
    scaled = number * scale
    nearest, error = (
        c_function("llvm.rint.f64", scaled),
        c_function("llvm.fma.f64", number, scale, -scaled),
    )
    if not abs(scaled) < 2**52:
        trap("round() is given a huge number")
    if abs(scaled - nearest) == 0.5 and error != 0:  # only the rounded product was a tie
        nearest = math.copysign(scaled + math.copysign(0.5, error), number)
    return nearest / scale


@stands_for(sum)
def total(items: Iterable[Any], /, start: Any = 0) -> Any:
    result, lost = start, 0.0
    for item in items:
        if _COMPENSATED_SUMS and type(result) is float and type(item) is float:
            lost += _two_sum(result, item)[1]
        elif _COMPENSATED_SUMS and lost != 0:
            trap("a sum mixes floats with other numbers")
        result = result + item
    if _COMPENSATED_SUMS and type(result) is float and lost != 0 and math.isfinite(lost):
        return result + lost
    return result


@stands_for(math.fsum)
def exact_total(items: Iterable[float], /) -> float:
    """Shewchuk's method: the sum is held exactly, as floats whose bits do not overlap."""
    parts: list[float] = []
    for item in items:
        high, kept = float(+item), 0
        for part in parts:
            high, low = _two_sum(high, part)
            if low != 0:
                parts[kept], kept = low, kept + 1
        if not math.isfinite(high):
            trap("fsum() has no finite result")
        parts[kept:] = [high] if high else []
    high, low = parts.pop() if parts else 0.0, 0.0
    while parts and low == 0:
        high, low = _two_sum(high, parts.pop())
    tips = low != 0 and len(parts) > 0 and (low < 0) == (parts[-1] < 0)  # what is left breaks a tie
    return high + 2 * low if tips and (high + 2 * low) - high == 2 * low else high


def _two_sum(first: float, second: float) -> tuple[float, float]:
    """The rounded sum, and what rounding lost."""
    larger, smaller = (first, second) if abs(first) >= abs(second) else (second, first)
    return first + second, smaller - ((first + second) - larger)


@stands_for(math.prod)
def product(items: Iterable[Any], /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@inline
def _whole(name: str, number: Any) -> Any:
    if isinstance(number, Fraction):
        return (
            number.numerator // number.denominator
            if name == "llvm.floor.f64"
            else -math.floor(-number)
        )
    return int(number if isinstance(number, int) else c_function(name, number))


@stands_for(math.floor)
def floor(number: Any, /) -> Any:
    return _whole("llvm.floor.f64", number)


@stands_for(math.ceil)
def ceil(number: Any, /) -> Any:
    return _whole("llvm.ceil.f64", number)


@stands_for(math.trunc)
def trunc(number: Any, /) -> Any:
    return math.floor(number) if number >= 0 else math.ceil(number)


@stands_for(math.fabs)
def fabs(number: float, /) -> Any:
    return c_function("llvm.fabs.f64", number)


@stands_for(math.copysign)
def copysign(size: float, sign: float, /) -> Any:
    return c_function("llvm.copysign.f64", size, sign)


@stands_for(math.isnan)
def isnan(number: float, /) -> bool:
    return math.fabs(number) != math.fabs(number)


@stands_for(math.isinf)
def isinf(number: float, /) -> bool:
    return math.fabs(number) == math.inf


@stands_for(math.isfinite)
def isfinite(number: float, /) -> bool:
    return math.fabs(number) < math.inf


@stands_for(math.isclose)
def isclose(a: float, b: float, *, rel_tol: float = 1e-09, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError
    gap = math.fabs(float(a) - float(b))
    allowed = max(rel_tol * math.fabs(a), rel_tol * math.fabs(b), float(abs_tol))
    return float(a) == float(b) or (gap <= allowed and math.isfinite(a) and math.isfinite(b))


@stands_for(math.nextafter)
def nextafter(number: float, target: float, /) -> Any:
    number, target = float(number), float(target)
    if not (number < target or number > target):
        return number if number != number else target
    if number == 0:
        return math.copysign(5e-324, target)
    return float_from_bits(float_bits(number) + (1 if (number < target) == (number > 0) else -1))


def logarithm(number: float, base: float | None = None) -> Any:
    if not 0 < number < math.inf:
        trap("a logarithm has no finite result")
    return c_function("log", number) if base is None else c_function("log", number) / math.log(base)


def _lanczos(x: float) -> float:
    """The rational part of Lanczos's formula for gamma, summed in the same order as CPython's."""
    if not 1e-20 <= x < 140:
        trap("gamma() is given an extreme number")
    above = below = 0.0
    for power in range(13):
        if x < 5:
            above, below = above * x + _NUMERATOR[12 - power], below * x + _DENOMINATOR[12 - power]
        else:
            above, below = above / x + _NUMERATOR[power], below / x + _DENOMINATOR[power]
    return above / below


@stands_for(math.gamma)
def gamma(number: float, /) -> float:
    x = float(+number)
    if x.is_integer() and 1 <= x <= 23:
        return math.prod(range(2, int(x)), start=1.0)
    shift = _LANCZOS_G - 0.5
    y = x + shift
    lost = (y - x) - shift if x > shift else (y - shift) - x
    result = _lanczos(x) / math.exp(y)
    return (result + lost * _LANCZOS_G / y * result) * math.pow(y, x - 0.5)


@stands_for(math.lgamma)
def lgamma(number: float, /) -> float:
    x = float(+number)
    if x in (1, 2):
        return 0.0
    return math.log(_lanczos(x)) - _LANCZOS_G + (x - 0.5) * (math.log(x + _LANCZOS_G - 0.5) - 1)


@stands_for(math.frexp)
def frexp(number: float, /) -> tuple[float, int]:
    if number != 0 and not 1e-300 < math.fabs(number) < 1e300:
        trap("frexp() is given an extreme number")
    exponent = 0 if number == 0 else (float_bits(float(number)) >> 52 & 0x7FF) - 1022
    return math.ldexp(number, -exponent), exponent


@stands_for(math.ldexp)
def ldexp(number: float, exponent: int, /) -> float:
    result = float(+number) * math.pow(2.0, operator.index(exponent))
    if number != 0 and not 1e-300 < abs(result) < 1e300:
        trap("ldexp() has an extreme result")
    return result


@stands_for(math.modf)
def modf(number: float, /) -> tuple[float, float]:
    rest = math.fmod(number, 1.0)
    return rest, math.copysign(number - rest, number)


@stands_for(math.lcm)
def lcm(*numbers: int) -> int:
    result = 1
    for number in numbers:
        result = abs(result * number) // (math.gcd(result, number) or 1)
    return result


@stands_for(math.degrees)
def degrees(angle: float, /) -> float:
    return angle * (180.0 / math.pi)


@stands_for(math.radians)
def radians(angle: float, /) -> float:
    return angle * (math.pi / 180.0)


@stands_for(math.hypot)
def hypot(*sides: float) -> float:
    """Correctly rounded, as CPython's is, by keeping what each product and sum loses."""
    squares = lost = 0.0
    for each in sides:
        side = math.fabs(each)
        if not (side == 0 or 1e-100 < side < 1e100):
            trap("hypot() is given an extreme number")
        square = side * side
        squares, error = _two_sum(squares, square)
        lost += error + c_function("llvm.fma.f64", side, side, -square)
    root = math.sqrt(squares)
    return root and root + (c_function("llvm.fma.f64", -root, root, squares) + lost) / (2 * root)


@stands_for(math.dist)
def dist(first: Any, second: Any, /) -> float:
    return math.hypot(*[float(a) - float(b) for a, b in zip(first, second, strict=True)])


@stands_for(math.gcd)
def gcd(*numbers: int) -> int:
    result = 0
    for number in numbers:
        rest = abs(operator.index(number))
        while rest:
            result, rest = rest, result % rest
    return result


@stands_for(math.isqrt)
def isqrt(number: int, /) -> int:
    root = int(math.sqrt(operator.index(number)))
    return root - (root * root > number) + ((root + 1) * (root + 1) <= number)


@stands_for(math.perm)
def perm(n: int, k: int | None = None, /) -> int:
    count = n if k is None else k
    if n < 0 or count < 0:
        raise ValueError
    return 0 if count > n else math.prod(range(n - count + 1, n + 1))


@stands_for(math.factorial)
def factorial(n: int, /) -> int:
    return math.perm(n)


@stands_for(math.comb)
def comb(n: int, k: int, /) -> int:
    if n < 0 or k < 0:
        raise ValueError
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) // (taken + 1)
    return ways


def _mixed(first: Any, second: Any, function: Callable[[Any, Any], Any]) -> Any:
    """Arithmetic or a comparison with a fraction on at least one side."""
    if not (
        isinstance(first, int | float | Fraction) and isinstance(second, int | float | Fraction)
    ):
        return NotImplemented
    if isinstance(first, float) or isinstance(second, float):
        compares = function not in (operator.add, operator.sub, operator.mul, operator.truediv)
        if compares and float(first) == float(second):
            trap("a Fraction is compared with a float that is close to it")
        return function(float(first), float(second))
    ours, theirs = first.numerator * second.denominator, second.numerator * first.denominator
    common = first.denominator * second.denominator
    if function is operator.mul:
        return Fraction(first.numerator * second.numerator, common)
    if function is operator.truediv:
        return Fraction(ours, theirs)
    if function is operator.add or function is operator.sub:
        return Fraction(function(ours, theirs), common)
    return function(ours, theirs)


def _operator(function: Callable[[Any, Any], Any], *, reflected: bool = False) -> Any:
    def method(self: Any, other: Any) -> Any:
        return _mixed(other, self, function) if reflected else _mixed(self, other, function)

    return method


@stands_for(Fraction)
class Ratio:
    numerator: int
    denominator: int

    @staticmethod
    def create(numerator: Any = 0, denominator: Any = 1) -> Any:
        if not (isinstance(numerator, int) and isinstance(denominator, int)):
            return _mixed(
                Fraction(numerator.numerator, numerator.denominator), denominator, operator.truediv
            )
        if denominator == 0:
            raise ZeroDivisionError
        common = math.gcd(numerator, denominator) * (1 if denominator > 0 else -1)
        return record(Fraction, numerator // common, denominator // common)

    __add__, __radd__ = _operator(operator.add), _operator(operator.add, reflected=True)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, reflected=True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul, reflected=True)
    __truediv__ = _operator(operator.truediv)
    __rtruediv__ = _operator(operator.truediv, reflected=True)
    __eq__, __lt__, __le__ = map(_operator, (operator.eq, operator.lt, operator.le))
    __gt__, __ge__ = map(_operator, (operator.gt, operator.ge))

    def __pow__(self, exponent: int) -> Fraction:
        if operator.index(exponent) < 0:
            trap("a Fraction has a negative exponent")
        return Fraction(int(self.numerator**exponent), int(self.denominator**exponent))

    def __neg__(self) -> Fraction:
        return Fraction(-self.numerator, self.denominator)

    def __abs__(self) -> Fraction:
        return Fraction(abs(self.numerator), self.denominator)

    def __bool__(self) -> bool:
        return self.numerator != 0

    def __float__(self) -> float:
        return self.numerator / self.denominator

    def __int__(self: Any) -> Any:
        return math.trunc(self)

    def __hash__(self) -> Any:
        return hash_of(self.numerator / self.denominator)
