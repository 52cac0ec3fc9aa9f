"""`Tree`, a game whose every position is written out, and the three ways to make one.

    Tree(Max(Min(3, 12), 8))     # from the nodes of `branches.py`, or from nested lists
    parse("max(min(3, 12), 8)")  # from text; `read` and `write` do the same with files
    unfold(game, depth=2)        # from the first moves of any game

The file goes in that order. Each way fills a `NodeTable`, which the tree then wraps.
"""

from collections.abc import Generator, Hashable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, overload

from gamesearch import files, protocols
from gamesearch.engines.minimax import recurse
from gamesearch.errors import FormatError, LimitError, UsageError, positive_count, shown
from gamesearch.protocols import CHANCE, A, Evaluator, Game, S
from gamesearch.rules import PROBABILITY_TOLERANCE, Rules, action_name
from gamesearch.trees import efg, notation, notebook, solve, storage
from gamesearch.trees.branches import Subtree, flatten
from gamesearch.trees.hidden_tree import HiddenTree
from gamesearch.trees.storage import NodeTable, Payoffs, to_fraction
from gamesearch.trees.tree_game import Node, TreeGame
from gamesearch.values import clamp

MAX_BYTES = 200 * 10**6  # in the text of a tree


class Tree(TreeGame):
    """An explicit game tree. It is a `Game`, so any engine can search it.

    An action, or a chance outcome, is the index of a branch. Iterating gives every `Node` in
    preorder, `str` gives the text notation, and a notebook shows a picture. Two trees are equal if
    they have the same shape, movers, odds, payoffs and labels.

    Args:
        root: A `Max`, `Min`, `Decision`, `Chance`, `Leaf` or number, or nested lists such as
            `[[3, 12], [2, 4]]`. A list is Max at the root, and otherwise the opposite of the
            nearest decision above it.
    """

    def __init__(self, root: Subtree) -> None:
        self._table = flatten(root)

    def payoffs(self, node: Node | None = None) -> tuple[Fraction, ...]:
        """What `node`, by default the root, is worth to each player, exactly.

        Every player maximises their own payoff, and ties go to the first action.
        """
        return self._solution.payoffs[self._number(node)]

    def best_action(self, node: Node | None = None) -> int | None:
        """The first of the best actions at `node`, by default the root, if a player moves there."""
        number = self._number(node)
        best = self._solution.best_child.get(number)
        return None if best is None else self._table.children[number].index(best)

    def label(self, node: Node) -> str:
        """The name of the move or outcome that leads to `node`, or "" if it has none."""
        return self._table.labels.get(self._number(node), "")

    def __len__(self) -> int:
        return len(self._table.movers)

    def __iter__(self) -> Iterator[Node]:
        return map(Node._make, enumerate(self._seats))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._table == other._table

    def __hash__(self) -> int:
        return hash(tuple(self._table.movers))

    def __str__(self) -> str:
        return notation.write_notation(self._table)

    def __repr__(self) -> str:
        return f"<Tree: {self._table.kind(0)} at the root, size {len(self):,}>"

    def _repr_svg_(self) -> str:
        """IPython calls this to show the tree in a notebook. It never waits for a long solution."""
        solution = None
        if "_solution" in vars(self) or notebook.is_quick_to_solve(self._table):
            with suppress(UsageError):  # the values are past their limit, as `payoffs` will say
                solution = self._solution
        return notebook.preview(self._table, solution)

    def _number(self, node: Node | None) -> int:
        if node is None:
            return 0
        if not (isinstance(node, Node) and 0 <= node.number < len(self)):
            raise UsageError(f"{shown(node)} is not a Node of this tree.")
        return node.number

    @cached_property
    def _solution(self) -> solve.Solution:
        return solve.backward_induction(self._table)


def table_of(tree: Tree) -> NodeTable:
    if not isinstance(tree, Tree):
        raise UsageError(f"Pass a Tree, such as Tree(Max(1, 2)) or parse(text), not {shown(tree)}.")
    return tree._table


def _tree_of(table: NodeTable) -> Tree:
    tree = Tree.__new__(Tree)  # `__init__` is for users, who have branches and not a table
    tree._table = table
    return tree


@overload
def parse(text: str, *, hidden: Literal[False] = False) -> Tree: ...
@overload
def parse(text: str, *, hidden: Literal[True]) -> HiddenTree: ...
def parse(text: str, *, hidden: bool = False) -> Tree | HiddenTree:
    """The tree that `text` holds, in the text notation or in Gambit's format.

    With `hidden`, it must be in Gambit's format, and may have information sets of several nodes.

    Raises:
        FormatError: The text is wrong, ambiguous or past a limit.
    """
    if not isinstance(text, str):
        raise UsageError(f"parse needs a str, not {shown(text)}. For a file, use read(path).")
    if len(text) > MAX_BYTES:
        raise FormatError(f"The text is longer than the limit of {MAX_BYTES:,} characters.")
    return _parse(text, "", hidden)


@overload
def read(path: files.AnyPath, *, hidden: Literal[False] = False) -> Tree: ...
@overload
def read(path: files.AnyPath, *, hidden: Literal[True]) -> HiddenTree: ...
def read(path: files.AnyPath, *, hidden: bool = False) -> Tree | HiddenTree:
    """The tree in a file. Its content decides the format, and its encoding is detected.

    With `hidden`, it must be in Gambit's format, and may have information sets of several nodes.

    Raises:
        FormatError: The file cannot be read, or is wrong, ambiguous or past a limit.
    """
    return _parse(files.read_text(path, MAX_BYTES), str(path), hidden)


def read_game_tree(path: files.AnyPath) -> Tree | HiddenTree:
    """A Gambit file for the commands: a plain tree, unless something in it is hidden."""
    tree = read(path, hidden=True)
    return tree if tree._hides_something else _tree_of(tree._table)


def write(tree: Tree, path: files.AnyPath) -> None:
    """Save a tree in UTF-8: in Gambit's format if `path` ends in `.efg`, or else as `str(tree)`."""
    is_efg = files.as_path(path).suffix.lower() == ".efg"
    text = (efg.write_efg if is_efg else notation.write_notation)(table_of(tree))
    files.write_file(path, f"{text}\n".encode(errors="backslashreplace"))


def _parse(text: str, file_name: str, hidden: bool) -> Tree | HiddenTree:
    gambit = efg.EfgReader(text, file_name, hidden) if hidden or efg.is_efg(text) else None
    reader = gambit or notation.NotationReader(text, file_name)
    try:
        table = reader.read()
        return HiddenTree(table, gambit.sets) if gambit and hidden else _tree_of(table)
    except UsageError as error:  # it gives only the cause, so add the place
        raise reader.error(str(error), reader.item_start) from None


def unfold(
    game: Game[S, A],
    depth: int,
    evaluator: Evaluator[S] | None = None,
    *,
    state: S | None = None,
    chance: protocols.Chance[S, Hashable] | None = None,
    max_nodes: int = 100_000,
) -> Tree:
    """The tree that a search of `depth` decisions sees, with each move's name as its label.

    Args:
        game: The rules.
        depth: How many decisions to look ahead. Chance steps do not count.
        evaluator: Estimates each player's payoff where the depth runs out. Without one, such a leaf
            gets the middle of the game's `utility_range`.
        state: The state at the root. By default it is `game.initial()`.
        chance: A chance model: an object whose `outcomes(state)` is used in place of the game's.
        max_nodes: The most nodes that the tree may have.

    Raises:
        LimitError: The tree has more than `max_nodes`.
    """
    rules, builder = Rules(game, evaluator, chance), storage.TableBuilder()
    depth, max_nodes = positive_count("depth", depth), positive_count("max_nodes", max_nodes)

    def grow(state: S, depth: int, label: str, odds: Fraction | None) -> Generator[Any, int, int]:
        """Add the subtree of `state`. Read `yield` as a recursive call, which `recurse` makes."""
        if len(builder.table.movers) == max_nodes:
            raise LimitError(f"The tree has over {max_nodes:,} nodes. Unfold it less deep.")
        rules.check_state(state)
        if (is_over := rules.is_terminal(state)) or depth == 0:
            return builder.leaf(_leaf_payoffs(rules, state, is_over), label, odds)
        mover = rules.mover(state)
        node = builder.open(mover, label, odds)
        for action, probability in _moves(rules, state):
            name = action_name(game, state, action)
            yield rules.apply(state, action), depth - (mover != CHANCE), name, probability
        builder.close()
        return node

    recurse(grow, game.initial() if state is None else state, depth, "", None)
    return _tree_of(builder.finish())


def _leaf_payoffs(rules: Rules[S, A], state: S, is_over: bool) -> Payoffs:
    worth = rules.payoff if is_over else rules.estimate
    values = [clamp(worth(state, seat), rules.bottom, rules.top) for seat in range(rules.players)]
    if len(values) == 2 and abs(sum(values)) <= 1e-14 * (rules.top - rules.bottom):
        values[1] = -values[0]  # the game is zero-sum, apart from the rounding of floats
    return tuple(map(to_fraction, values))


def _moves(rules: Rules[S, A], state: S) -> list[tuple[A, Fraction | None]]:
    if state.player != CHANCE:
        return [(action, None) for action in rules.legal_actions(state)]
    outcomes = [(outcome, odds) for outcome, odds in rules.outcomes(state) if odds > 0]
    odds = storage.normalise([to_fraction(odds) for _, odds in outcomes], 2 * PROBABILITY_TOLERANCE)
    return [(outcome, each) for (outcome, _), each in zip(outcomes, odds, strict=True)]
