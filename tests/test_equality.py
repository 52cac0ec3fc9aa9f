"""Saying where two unequal values differ."""

from dataclasses import dataclass, field

import attrs
import pytest

from gamesearch.equality import first_difference


@dataclass(frozen=True)
class Cached:
    cache: object = field(compare=False)
    card: str


@attrs.frozen
class Noted:
    note: object = attrs.field(eq=False)
    cards: tuple


@pytest.mark.parametrize(
    ("found", "wanted", "message"),
    [
        (Cached(1, "J"), Cached(2, "K"), "view.card is 'J', and not 'K'"),
        (Noted(1, (5, 6)), Noted(2, (5, 7)), "view.cards[1] is 6, and not 7"),
        ("x" * 400 + "J", "x" * 400 + "K", "view[400:] is 'J', and not 'K'"),
        (tuple(range(200)), tuple(range(201)), "view[200:] is (), and not (200,)"),
        ((1,), (1, 2), "view is (1,), and not (1, 2)"),
        (frozenset(range(200)), frozenset(range(201)), "view differs in {200}"),
    ],
)
def test_the_first_difference_is_named(found, wanted, message):
    assert first_difference("view", found, wanted) == message
