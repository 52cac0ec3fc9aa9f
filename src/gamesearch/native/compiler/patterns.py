"""The `match` statement."""

from __future__ import annotations

import ast
from collections import deque
from typing import TYPE_CHECKING

from gamesearch.native.compiler import (
    attributes,
    comparisons,
    conversions,
    expressions,
    flow,
    operators,
    sequences,
    statements,
)
from gamesearch.native.compiler.conversions import class_of
from gamesearch.native.compiler.flow import Label
from gamesearch.native.compiler.types import UnsupportedError
from gamesearch.native.compiler.values import Known, Value

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

_MATCH_THEMSELVES = (bool, dict, float, frozenset, int, list, set, str, tuple)


def match(fn: Translation, node: ast.Match) -> None:
    subject, done = expressions.evaluate(fn, node.subject), Label()

    def cases() -> None:
        for case in node.cases:
            matched, failed = Label(), Label()
            fn.attempt(matched, lambda: _test(fn, case.pattern, subject, failed))  # noqa: B023
            if case.guard is not None and matched.edges:
                fn.arrive(matched)
                matched = Label()
                expressions.branch_on(fn, case.guard, matched, failed)
            fn.continue_from(matched, done, lambda: statements.block(fn, case.body))  # noqa: B023
            fn.arrive(failed)

    fn.attempt(done, cases)
    fn.arrive(done)


def _require(fn: Translation, condition: Value, failed: Label) -> None:
    holds = Label()
    fn.fork(operators.truth(fn, condition), holds, failed)
    fn.arrive(holds)


def _test(fn: Translation, pattern: ast.pattern, value: Value, failed: Label) -> None:
    """Bind the pattern's names and go on, or else leave for `failed`."""
    match pattern:
        case ast.MatchValue(wanted):
            _require(fn, comparisons.equal(fn, value, expressions.evaluate(fn, wanted)), failed)
        case ast.MatchSingleton(constant):
            _require(fn, comparisons.identical(fn, value, Known(constant)), failed)
        case ast.MatchAs(inner, name):
            if inner is not None:
                _test(fn, inner, value, failed)
            if name is not None:
                statements.bind(fn, name, value)
        case ast.MatchStar(name):
            if name is not None:
                statements.bind(fn, name, value)
        case ast.MatchOr([first, *others]):
            matched, onward = Label(), Label() if others else failed
            fn.attempt(matched, lambda: _test(fn, first, value, onward))
            if others:
                fn.continue_from(
                    onward, matched, lambda: _test(fn, ast.MatchOr(others), value, failed)
                )
            fn.arrive(matched)
        case ast.MatchSequence(parts):
            conversions.split(fn, value, lambda each: _sequence(fn, parts, each, failed))
        case ast.MatchClass():
            conversions.split(fn, value, lambda each: _instance(fn, pattern, each, failed))
        case _:
            raise UnsupportedError("a `case` matches a mapping", "Test its keys with `in`.")


def _sequence(fn: Translation, parts: list[ast.pattern], value: Value, failed: Label) -> None:
    _require(fn, Known(issubclass(class_of(value), tuple | list | range | deque)), failed)
    star = next((n for n, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)
    test, least = ("eq", len(parts)) if star is None else ("ge", len(parts) - 1)
    _require(fn, comparisons.compare(fn, test, sequences.length(fn, value), Known(least)), failed)
    for part, item in zip(parts, sequences.unpacked(fn, value, len(parts), star), strict=True):
        _test(fn, part, item, failed)


def _instance(fn: Translation, pattern: ast.MatchClass, value: Value, failed: Label) -> None:
    cls = expressions.evaluate(fn, pattern.cls)
    if not (isinstance(cls, Known) and isinstance(cls.value, type)):
        fn.fail(flow.ILL_TYPED)
    _require(fn, Known(issubclass(class_of(value), cls.value)), failed)
    positional = pattern.patterns
    if cls.value in _MATCH_THEMSELVES and len(positional) == 1:
        _test(fn, positional[0], value, failed)
        positional = []
    names = getattr(cls.value, "__match_args__", ())
    if len(positional) > len(names):
        fn.fail(flow.ILL_TYPED)
    named = zip(pattern.kwd_attrs, pattern.kwd_patterns, strict=True)
    for name, part in [*zip(names, positional, strict=False), *named]:
        _test(fn, part, attributes.get(fn, value, name), failed)
