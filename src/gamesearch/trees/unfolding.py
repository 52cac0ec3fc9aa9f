"""The first levels of any game, as a tree."""

from collections.abc import Generator, Hashable
from fractions import Fraction

from gamesearch.engines.minimax import recurse
from gamesearch.errors import LimitError, positive_count
from gamesearch.protocols import CHANCE, A, Chance, Evaluator, Game, S
from gamesearch.rules import PROBABILITY_TOLERANCE, Rules, action_name
from gamesearch.trees.layout import Builder, Payoffs, scaled_to_one
from gamesearch.trees.numerals import exact
from gamesearch.trees.tree import Tree, tree_of
from gamesearch.values import clamp


def unfold(
    game: Game[S, A],
    depth: int,
    evaluator: Evaluator[S] | None = None,
    *,
    state: S | None = None,
    chance: Chance[S, Hashable] | None = None,
    max_nodes: int = 100_000,
) -> Tree:
    """The tree that a search of `depth` decisions sees, with each move's name as its label.

    Args:
        game: The rules.
        depth: The decisions to look ahead. Chance steps do not count.
        evaluator: Gives each seat's payoff at the depth limit; by default, the middle of the range.
        state: The root; `game.initial()` by default.
        chance: Odds to use in place of the game's own.
        max_nodes: The most nodes that the tree may have.

    Raises:
        LimitError: The tree has more than `max_nodes`.
    """
    rules, builder = Rules(game, evaluator, chance), Builder()
    depth, max_nodes = positive_count("depth", depth), positive_count("max_nodes", max_nodes)

    def grow(
        state: S, depth: int, label: str, odds: Fraction | None
    ) -> Generator[tuple[S, int, str, Fraction | None], int, int]:
        if len(builder.layout.movers) == max_nodes:
            raise LimitError(f"The tree has over {max_nodes:,} nodes. Unfold it less deep.")
        rules.check_state(state)
        if (over := rules.is_terminal(state)) or depth == 0:
            return builder.leaf(_payoffs(rules, state, over), label, odds)
        mover = rules.mover(state)
        node = builder.open(mover, label, odds)
        for action, each in _branches(rules, state):
            name = action_name(game, state, action)
            yield rules.apply(state, action), depth - (mover != CHANCE), name, each
        builder.close()
        return node

    recurse(grow, game.initial() if state is None else state, depth, "", None)
    return tree_of(builder.finish())


def _payoffs(rules: Rules[S, A], state: S, over: bool) -> Payoffs:
    worth = rules.payoff if over else rules.estimate
    values = [clamp(worth(state, seat), rules.bottom, rules.top) for seat in range(rules.players)]
    if len(values) == 2 and abs(sum(values)) <= 1e-14 * (rules.top - rules.bottom):
        values[1] = -values[0]  # zero-sum but for rounding
    return tuple(map(exact, values))


def _branches(rules: Rules[S, A], state: S) -> list[tuple[A, Fraction | None]]:
    if state.player != CHANCE:
        return [(action, None) for action in rules.legal_actions(state)]
    outcomes = [(outcome, odds) for outcome, odds in rules.outcomes(state) if odds > 0]
    odds = scaled_to_one([exact(odds) for _, odds in outcomes], 2 * PROBABILITY_TOLERANCE)
    return [(outcome, each) for (outcome, _), each in zip(outcomes, odds, strict=True)]
