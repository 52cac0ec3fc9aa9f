"""The helper for immutable states."""

import pytest

from gamesearch import (
    replaced,
)


def test_replaced():
    assert (replaced((1, 2, 3), 0, 9), replaced((1, 2, 3), -1, 9)) == ((9, 2, 3), (1, 2, 9))
    with pytest.raises(IndexError):
        replaced((1, 2, 3), 3, 9)
