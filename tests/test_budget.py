"""Budgets that can and cannot be made."""

import math

import pytest

from gamesearch import (
    Budget,
    UsageError,
)


@pytest.mark.parametrize("limit", ["nodes", "seconds", "depth"])
@pytest.mark.parametrize("value", [0, -1, math.nan, -math.inf, True, "9"])
def test_a_bad_budget_is_refused(limit, value):
    with pytest.raises(UsageError, match=limit):
        Budget(**{limit: value})


def test_a_budget_takes_whole_floats_only():
    assert repr(Budget(nodes=1e6).nodes) == "1000000"
    with pytest.raises(UsageError, match="whole number"):
        Budget(nodes=2.5)
