"""The search without pruning."""

from games import Pile, Wide

from gamesearch import (
    Budget,
    Minimax,
)


def test_the_textbook_search_opens_the_whole_tree_once():
    assert Minimax(Wide()).search(Pile(1, 0), Budget(depth=3)).nodes == 7 + 7**2 + 7**3
