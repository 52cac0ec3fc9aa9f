"""Random Python functions, and their comparison with CPython.

For a long campaign: python tests/support/programs.py FIRST_SEED LAST_SEED
"""

import re
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from random import Random

from compiling import Compiled, Trap, module_of, outcome

PRELUDE = """
import bisect, heapq, math, operator
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from fractions import Fraction
from functools import cache, reduce
from itertools import *
from typing import NamedTuple
from gamesearch import replaced

class Colour(Enum):
    RED = "r"
    GREEN = "g"
    BLUE = "b"

class Rank(IntEnum):
    LOW = 1
    MIDDLE = 2
    HIGH = 5

class Pair(NamedTuple):
    x: int
    y: int = 4

@dataclass(frozen=True, order=True)
class Box:
    size: int
    name: str = "box"

TABLE = {"a": 1, "b": -2, "ab": 7, "": 0}
SQUARES = {n: n * n for n in range(-3, 30)}
ROWS = [(1, 2, 3), (), (4,), (5, 6, 7, 8, 9, 10)]

@cache
def digits(number):
    return tuple(int(digit) for digit in str(abs(number)))

def evens(items):
    for item in items:
        if item % 2 == 0:
            yield item

def depth(items):
    return 0 if not items else 1 + depth(items[1:])
"""

# In a template, <k> is any expression of kind k, and <k:v> one that may use the int v as well.
# i: int, n: small int, f: float, b: bool, s: str, t: tuple, l: list, z: set, d: dict, o: int or
# None, p: pair, e: Enum, g: any iterable of ints that has an order
LEAVES = {
    "i": "a; b; a; b; n; 0; 1; -1; 2; 7; 63; 64; 255; 256;"
    "2**31; 2**62; (2**63 - 1); (-2**63); 2**64; Rank.HIGH",
    "n": "n; n; 0; 1; 2; 3; -1; -2; 5; True",
    "f": "x; x; 0.0; -0.0; 0.5; 2.5; -1.5; 1e300; 0.1",
    "b": "True; False; (a < b); (n == 2)",
    "s": "s; s; ''; 'a'; 'b'; 'ab'; 'A b'; '12'; 'é'",
    "t": "t; t; (); (1,); (a, b); (3, 1, 2); (n, n, 0); (300, -4, 300, 5, 1, 1, 9, 12, 0, 77)",
    "l": "u; v; u; []; [a]; [2, 1, 2]; list(t)",
    "z": "z; set(); {1, 2}; set(t); frozenset(t); {n, 300, -1}",
    "d": "d; {}; {1: 2, n: 3}; dict.fromkeys(t, 0); Counter(t)",
    "o": "o; None; a",
    "p": "(n, 1); (0, 0); Pair(n); Pair(y=1, x=2); (15, 16); (-1, n)",
    "e": "Colour.RED; Colour.BLUE; list(Colour)[n % 3]",
    "g": "t; u; range(n)",
}
FORMS = {
    "i": """
        (<i> + <i>); (<i> - <i>); (<i> * <i>); (<i> // <i>); (<i> % <i>); (<i> & <i>); (<i> | <i>)
        (<i> ^ <i>); (<i> << <n>); (<i> >> <n>); (<i> << (<i> % 140)); (<i> >> (<i> % 140)); (-<i>)
        (~<i>); (~<b>); (<b> + <b>); abs(<i>); (<n> ** (<n> % 4)); min(<i>, <i>); max(<i>, <n>, <i>)
        <t>[<n>]; <l>[<n>]; <d>[<n>]; <d>.get(<n>, <i>); sum(<g>); max(<g>); min(<g>, default=<i>)
        max(<g>, key=lambda k: <n:k>); min(<g>, key=abs); (<i> if <b> else <i>); (<i> or <i>)
        (<i> and <i>); (<o> or <i>); int(<f>); round(<f>); math.floor(<f>); math.ceil(<f>); int(<s>)
        (<i>).bit_count(); (<i>).bit_length(); divmod(<i>, <i>)[<n> % 2]; math.gcd(<i>, <i>); <n>
        next((k for k in <g> if <b:k>), <i>); next(iter(<g>)); reduce(operator.xor, <g>, 0); <p>[0]
        TABLE[<s>]; TABLE.get(<s>, 9); SQUARES[<n>]; sum(<z>); math.prod(<g>); Rank(<n>); ord(<s>)
        replace(Box(<i>), size=<i>).size; Pair(*<p>)._replace(x=<i>).x; math.isqrt(<i>)
        sum(<d>.values())
        math.comb(<n> + 6, <n>); (Fraction(<n>, 6) + Fraction(1, <n>)).numerator; ((<i> << 9) & <i>)
    """,
    "n": """
        (<i> % 7 - 2); len(<t>); len(<l>); len(<s>); len(<z>); len(<d>); <t>.count(<n>); (<n> - <n>)
        <l>.index(<n>); <s>.find(<s>); <s>.count(<s>); <s>.rfind(<s>); depth(<t>); int(<b>)
        len(range(<n>, <n>, <n>)); bisect.bisect(sorted(<g>), <n>); len({<p>, <p>, <p>})
        len({<s>, <s>, <s>}); len({<e>, <e>}); len({<t>, <t>}); <s>.index(<s>, <n>); len({<o>, <o>})
        Counter(<s>)[<s>]; len({frozenset(<z>), frozenset(<z>)}); <t>.index(<n>, <n>, <n>)
    """,
    "f": """
        (<f> + <f>); (<f> - <i>); (<n> * <f>); (<f> / <f>); (<i> / <i>); (<f> // <f>); (<f> % <f>)
        (<f> ** <n>); (-<f>); abs(<f>); float(<i>); float(<b>); math.sqrt(<f>); math.log(<f>)
        math.exp(<f>); math.tanh(<f>); max(<f>, <f>); min(<f>, <n>); round(<f>, <n>); (2 ** <n>)
        sum(k / 10 for k in <g>); math.copysign(<f>, <f>); math.hypot(<f>, <n>)
        (<f> if <b> else <f>)
        math.gamma(<f>); math.lgamma(<f> + <n>); math.ldexp(*math.frexp(<f>)); math.modf(<f>)[<n>]
        math.nextafter(<f>, <f>); float(Fraction(<n>, 7) * <n>); math.atan2(<f>, <f>)
        math.log(<i>, 2)
    """,
    "b": """
        (<i> < <i>); (<i> == <i>); (<i> <= <f>); (<f> == <i>); (<f> > <f>); (<f> != <f>); (not <i>)
        (<n> < <n> <= <n>); (<b> and <b>); (<b> or <b>); (<b> ^ <b>); (<i> in <t>); (<n> in <l>)
        (<i> in <z>); (<f> in <z>); (<n> not in <d>); (<s> in <s>); (<s> == <s>); (<s> < <s>)
        bool(<s>)
        (<t> == <t>); (<t> < <t>); (<l> >= <l>); (<l> == <t>); (<z> == <z>); (<z> <= <z>)
        (<z> > <z>)
        (<d> == <d>); (<o> is None); (<o> == <o>); (<o> == <i>); (<p> == <p>); (<p> <= <p>)
        bool(<z>)
        (<p> in {<p>, <p>}); (<p> == <t>); (<e> is <e>); (<e> in (<e>, <e>))
        any(<b:k> for k in <g>)
        all(<g>); <z>.isdisjoint(<g>); <z>.issuperset(<g>); <s>.startswith(<s>); <s>.endswith(<s>)
        <s>.isupper(); <s>.isdigit(); isinstance(<o>, int); (<i> in range(<n>, 9, 2)); (<o> < <i>)
        (Box(<n>, <s>) < Box(<n>, <s>)); (Box(<n>) == Box(<n>, <s>)); (<s> in TABLE); (<t> in {<p>})
        (<n> in set(Rank)); (<n> in dict.fromkeys([*Rank, *range(9, 20)]))
        (<s> in dict.fromkeys(<s>)); (<p> in dict.fromkeys(product(range(<n>, 3), <t>)))
        (Fraction(<n>, 3) < <n>); (<s> in {<s>, <s>}); math.isclose(<f>, <f>); (<o> in <z>)
    """,
    "s": """
        (<s> + <s>); (<s> * <n>); <s>[<n>]; <s>[<n>:<n>]; <s>[::-1]; <s>.upper(); <s>.swapcase()
        <s>.join([<s>, <s>]); ''.join(sorted(<s>)); <s>.replace(<s>, <s>); <s>.strip(); str(<i>)
        f"{<n>}-{<o>}"; <e>.value; <e>.name; (<s> if <b> else <s>); (<s> or <s>); bin(<i>)
        '|'.join(<s>.split()); '|'.join(<s>.split(<s>)); <s>.rstrip(<s>); <s>.ljust(<n>, '.')
        max(<s>, <s>); chr(97 + <n>); <s>.partition(<s>)[<n>]; ''.join(reversed(<s>))
    """,
    "t": """
        (<t> + <t>); (<t> * <n>); <t>[<n>:]; <t>[:<n>]; <t>[<n>:<n>:<n>]; <t>[::-1]; tuple(<g>)
        (<i>, *<g>); (*<t>, <n>, *<l>); replaced(<t>, <n>, <i>); ROWS[<n>]; digits(<n>); tuple(<p>)
        (<t> if <b> else <t>); (<t> or <t>); max(<t>, <t>)
        max(combinations(<t>[:5], 2), default=())
        list(permutations(<t>[:4], <n>))[<n>]; list(product(<t>[:3], <l>[:3]))[<n>]
        list(product(<t>[:2], repeat=<n> % 4))[<n>]; list(zip(*[<t>, <t>, <t>]))[<n>]
        list(combinations_with_replacement(<t>[:3], <n> % 4))[<n>]; sorted([<t>, <t>, <t>])[1]
        list(combinations(<t>[:6], <n>))[<n>]; Counter(<g>).most_common()[<n>]
    """,
    "l": """
        (<l> + <l>); (<l> * <n>); <l>[<n>:<n>]; <l>[::<n>]; list(<g>); sorted(<g>); sorted(<z>)
        sorted(<g>, key=lambda k: <n:k>); sorted(<g>, key=lambda k: k % 2, reverse=True); <l>.copy()
        [<i:k> for k in <g>]; [k for k in <g> if <b:k>]; [j - k for k in <t> for j in <l>]
        (<l> if <b> else <l>); (<l> or <l>); list(<d>); list(<d>.values()); heapq.nlargest(<n>, <g>)
        sorted((k * 7 % 11 for k in range(<n> + 40)), key=lambda k: k // 3)
    """,
    "z": """
        (<z> | <z>); (<z> & <z>); (<z> - <z>); (<z> ^ <z>); set(<g>); frozenset(<g>); <z>.union(<g>)
        {<i:k> for k in <g>}; <z>.difference(<g>, <g>); <z>.intersection(<g>); (<d>.keys() - <z>)
        set(range(250, 270 + <n>)); (<z> if <b> else <z>)
    """,
    "d": """
        {k: <i:k> for k in <g>}; dict(zip(<g>, <g>)); dict(enumerate(<g>)); {**<d>, <n>: <i>}
        dict(<d>); (Counter(<g>) - Counter(<g>)); (Counter(<g>) + Counter(<g>)); <d>.copy()
        (Counter(<g>) & Counter(<g>)); {k: k for k in range(<n> + 30)}; (dict(<d>) | dict(<d>))
    """,
    "o": "<d>.get(<n>); (<i> if <b> else None); next(evens(<g>), None); max(<g>, default=None)",
    "p": "(<n>, <n>); Pair(<n>, <n>); divmod(<n>, 4); max(<p>, <p>)",
    "e": "(<e> if <b> else <e>); Colour(<s>); Colour(<e>.value)",
    "g": """
        <t>; <l>; <d>; range(<n>, <n>); range(<n>, <n>, <n>); reversed(<l>); evens(<g>)
        map(abs, <g>)
        (<i:k> for k in <g> if <b:k>); filter(None, <g>); chain(<g>, <g>); accumulate(<g>)
        deque(<g>)
        (j * k for j, k in zip(<t>, <l>)); (j + k for j, k in enumerate(<g>, <n>)); islice(<g>, <n>)
        takewhile(lambda k: <b:k>, <g>); dropwhile(lambda k: <b:k>, <g>); islice(count(<n>), 3)
        (len(list(run)) for _, run in groupby(<t>)); (j - k for j, k in pairwise(<g>))
        (j - k for j, k in zip(*[iter(<t>)] * 2)); (j + k for j, k in zip(<l>, count(<n>)))
        chain.from_iterable(ROWS[<n>:]); Counter(<g>).elements(); map(max, <t>, <l>)
        (j or k or 0 for j, k in zip_longest(<t>, <l>)); reversed(range(<n>, <n>, 2))
    """,
}
# Each line is a statement; " / " starts a new line of it.
STATEMENTS = """
a = <i>; b += <i>; n = <n>; x = <f>; s = <s>; t = <t>; o = <o>; u = <l>; v = u; z = set(<z>)
d = <d>
a, b = b, a; a, *u = <t>; *v, b = <l>; a, b = <t>; u.append(<i>); v.extend(<t>); u += <t>
u.insert(<n>, <i>); b = v.pop(); a = u.pop(<n>); u.remove(<n>); v.reverse(); u.sort(); v[<n>] = <i>
u[<n>] += <i>; del v[<n>]; u[<n>:<n>] = <t>; del u[<n>::<n>]; v.sort(key=abs, reverse=<b>)
z.add(<i>); z.discard(<i>); z.remove(<n>); z |= <z>; z -= <z>; z &= <z>; z ^= <z>; z.update(<t>)
d[<n>] = <i>; d[<n>] += 1; a = d.pop(<n>, 0); del d[<n>]; b = d.setdefault(<n>, <i>)
a, b = d.popitem()
heapq.heapify(u) / heapq.heappush(u, <i>) / a = heapq.heappop(u); assert <b>
q = deque(<g>) / q.rotate(<n>) / q.appendleft(<i>) / q.append(q.popleft()) / u = list(q)
m = defaultdict(list) / m[<n>].append(<i>) / m[<n>].append(1) / v = m[<n>]
grid = [[0] * 2] * 2 + [u] / grid[<n>][0] = <i> / v = grid[1]
def bump(by=<n>): /  nonlocal a /  a += by /  return a / b = bump() + bump(<n>)
def go(k): /  nonlocal b /  b ^= k /  return [k] + go(k - 1) if k > 0 else [] / v = go(<n>)
if <b>: /  <S> / else: /  <S>; if (w := <o>) is not None: /  a = w; if <b>: /  return <t>
if o: /  b = o + 1 / elif <b>: /  <S>
for k in tuple(<g>)[:6]: /  <S:k> /  if <b:k>: /   continue /  <S:k>
for k in <t>[:6]: /  if <b:k>: /   break /  <S:k> / else: /  <S>
for k in u: /  if len(u) < 9 and <b:k>: /   u.append(k)
for k in d: /  d[<n>] = k; for k in (1, 8, 9): /  a = (a << k | b >> k) & (2**64 - 1)
while len(u) < 5 and <b>: /  u.append(<i>)
try: /  <S> /  <S> / except (IndexError, KeyError): /  <S>
try: /  a = <i> / except ArithmeticError: /  a = 5 / except ValueError: /  a = 6 / else: /  <S>
match <t>: /  case (): /   a = 0 /  case (1, w) | (w,): /   a = w /  case (w, *v) if w: /   b = w
match <o>: /  case None: /   <S> /  case 0 | 1: /   <S> /  case int(w): /   a = w
match <p>: /  case Pair(w, 4): /   a = w /  case (_, w): /   b = w
"""
PARAMETERS = "a, b, n, x, s, t, o"
_INTS = (0, 1, -1, 2, 3, 5, -7, 63, 64, 255, 300, 2**31, 2**53 + 1, 2**62, 2**63 - 1, -(2**63))
_FLOATS = (0.0, -0.0, 1.0, 0.5, -2.5, 3.75, 1e-9, 2.675, 1e18, float("inf"), float("nan"))
_TEXTS = (
    "",
    "a",
    "b",
    "ab",
    "abab",
    "r",
    "A b ",
    "-12",
    "7",
    "né",
    "a string of some length, to be sure",
)
_TUPLES = ((), (0,), (1, 2), (2, 1, 2), (5, 3, 5, 0, -1), (256, 255, 0, 4, 4, 4, 9, 8, 7, 600, -3))


def _options(text):
    return [each.strip() for each in re.split(r"[;\n]", text) if each.strip()]


def _filled(rng, template, depth, variable):
    def part(found):
        return expression(rng, found[1], depth - 1, found[2] or variable)

    return re.sub(r"<([a-z])(?::(\w))?>", part, template)


def expression(rng, kind, depth, variable=None):
    if variable and kind in "in" and rng.random() < 0.4:
        return variable if kind == "i" else f"({variable} % 5)"
    forms = LEAVES if depth <= 0 or rng.random() < 0.2 else FORMS
    return _filled(rng, rng.choice(_options(forms[kind])), depth, variable)


def statement(rng, depth, variable=None):
    options = [each for each in _options(STATEMENTS) if depth > 0 or "<S" not in each]
    lines = []
    for line in rng.choice(options).split(" / "):
        if inner := re.fullmatch(r"( *)<S(?::(\w))?>", line):
            lines += [inner[1] + each for each in statement(rng, depth - 1, inner[2] or variable)]
        else:
            lines.append(_filled(rng, line, 2, variable))
    return lines


def function(rng, name):
    lines = ["u = v = list(t)", "z = {1, 5}", "d = {0: 1, 2: 3}"]
    if rng.random() < 0.5:
        lines.append(
            f"return {expression(rng, rng.choice('iiinffbbbsstllzdo'), rng.randint(1, 3))}"
        )
    else:
        lines += [line for _ in range(rng.randint(1, 3)) for line in statement(rng, 1)]
        lines.append("return (a, b, n, x, s, t, o), u, v, z, d")
    return "\n ".join([f"def {name}({PARAMETERS}):", *lines])


def _arguments(rng):
    ints = _INTS[: rng.choice((7, len(_INTS)))]
    return (
        *(rng.choice(ints), rng.choice(ints), rng.randint(-2, 5), rng.choice(_FLOATS)),
        *(rng.choice(_TEXTS), rng.choice(_TUPLES), rng.choice((None, 0, 3))),
    )


def compare(seed, folder, functions=20, calls=40):
    """How the calls of some random functions ended, and a description of each that differed."""
    rng = Random(seed)
    sources = [function(rng, f"f{number}") for number in range(functions)]
    examples = [_arguments(rng) for _ in range(calls)]
    tally, faults = Counter(), []
    with warnings.catch_warnings(action="ignore"):  # Python warns of `~True` and the like
        module = module_of(Path(folder, f"seed{seed}.py"), "\n\n".join([PRELUDE, *sources]))
        loaded = [getattr(module, f"f{number}") for number in range(functions)]
        compiled = Compiled(loaded, examples, bits=64 * (seed % 2))
        for source, each in zip(sources, loaded, strict=True):
            faults += [f"{source}\ndoes not compile: {gap}" for gap in compiled.gaps(each)[:1]]
            for arguments in examples:
                expected, found = outcome(each, arguments), compiled.outcome(each, arguments)
                if isinstance(found, Trap):
                    tally[found.cause if isinstance(expected, str) else "raised by Python"] += 1
                elif found == expected:
                    tally["agreed"] += 1
                else:
                    faults.append(f"{source}\n{arguments}\ngave {found}\nand not {expected}")
                    break
    return tally, faults


if __name__ == "__main__":
    total = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        for each_seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
            counts, found_faults = compare(each_seed, temporary)
            total += counts + Counter(faults=len(found_faults))
            for fault in found_faults:
                print(f"Seed {each_seed}: {fault}\n", flush=True)
    print(*(f"{count:9,} {name}" for name, count in total.most_common()), sep="\n")
