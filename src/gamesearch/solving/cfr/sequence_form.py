"""A game in sequence form (von Stengel, 1996), and the walk that puts it there.

A sequence is all that one player has done so far. If players forget nothing, its last action and
the information set in which that was taken say what the rest was. Each end of the game then needs
only three numbers: each seat's sequence, and the utility times the odds that chance leads there.
"""

import math
import sys
from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from random import Random
from typing import Any, Generic, NamedTuple

from gamesearch.engines.layout import Byte, Int32, struct
from gamesearch.errors import LimitError, RulesError, UsageError, shown
from gamesearch.protocols import CHANCE, A, Game, S
from gamesearch.rules import Rules, optional_method, require_hashable
from gamesearch.solving.memory import BYTE, FLOAT, INT32
from gamesearch.solving.rules import IF_ALONE
from gamesearch.solving.state_graph import ROUNDING
from gamesearch.text import counted

MOST_HISTORIES = 10_000_000
LONGEST_GAME = 10_000  # steps
_HISTORIES_BETWEEN_REPORTS = 20_000
_DEALS = 20  # initial states that must be alike, for it not to count as random
_INSTEAD = "ISMCTS can play it, if it has a determinize."
_SAMPLE, _REPEATED = 100, 5  # of the moves at one level, in estimating the size of a game
_MOST_ESTIMATES, _CERTAIN = 40, 1e9


@struct
class SequenceForm:
    """Sequences 0 and 1 are each seat's empty one. An information set comes after its parent's."""

    players: int
    sets: int
    seats: list[Byte]  # who moves in each information set
    parents: list[Int32]  # the sequence that leads to it
    first: list[Int32]  # its actions are the sequences from here up to the next set's

    ends: int
    sequences: list[Int32]  # at `2 * end + seat`
    payoffs: list[float]  # for seat 0
    total: float  # of the players' utilities, which is the same at every end
    spread: float  # from the lowest utility to the highest

    def __init__(self, players: int) -> None:
        self.players, self.sets, self.ends, self.total, self.spread = players, 0, 0, 0.0, 0.0
        arrays: Any = array(BYTE), array(INT32), array(INT32, [2]), array(INT32), array(FLOAT)
        self.seats, self.parents, self.first, self.sequences, self.payoffs = arrays


class InformationSet(NamedTuple):
    seat: int
    parent: int
    first: int
    actions: tuple[Any, ...]


_Sequences = tuple[int, int]  # each seat's
_Branch = tuple[Any, _Sequences, float]  # a state, the sequences that led there, and its odds


class Walk(Generic[S, A]):
    """Visits every history, which is every way to reach a state. It keeps no states."""

    def __init__(self, game: Game[S, A], most_histories: int, caller: str) -> None:
        self.rules = rules = Rules(game)
        rules.require_information(caller)
        if rules.players > 2:
            raise UsageError(
                f"{type(game).__name__} has {counted(rules.players, 'seat')}, and an equilibrium "
                "can be found only for one or two. With more, no strategy is safe against all the "
                f"others. {_INSTEAD}"
            )
        if not rules.has_chance and optional_method(game, "sample"):
            raise UsageError(
                f"{type(game).__name__} has sample but no outcomes, and an equilibrium must weigh "
                f"every outcome by its odds. List them in outcomes(state). {_INSTEAD}"
            )
        self.form = SequenceForm(rules.players)
        self.sets: dict[Hashable, InformationSet] = {}  # by information state
        self.histories, self._most_histories = 0, min(most_histories, sys.maxsize)
        self._lowest, self._highest = math.inf, -math.inf

    def run(self, report: Callable[[], object] = lambda: None) -> None:
        rules, start = self.rules, self._start()
        self._look_ahead(start)
        waiting: list[Iterator[_Branch]] = [iter([(start, (0, 1), 1.0)])]
        while waiting:
            for state, sequences, odds in waiting[-1]:
                self.histories += 1
                if self.histories > self._most_histories:
                    raise self._too_large()
                if self.histories % _HISTORIES_BETWEEN_REPORTS == 0:
                    report()
                    if (self.histories // _HISTORIES_BETWEEN_REPORTS).bit_count() == 1:
                        self._look_ahead(start)  # again, each time that the count has doubled
                if rules.is_terminal(state):
                    self._add_end(state, sequences, odds)
                    continue
                if len(waiting) > LONGEST_GAME:
                    raise _too_long(state)
                waiting.append(self._branches(state, sequences, odds))
                break
            else:
                waiting.pop()
        self.form.spread = self._highest - self._lowest

    def _start(self) -> S:
        game = self.rules.game
        self.rules.check_state(start := game.initial())
        starts = {game.initial() for _ in range(_DEALS)}
        if (deal := optional_method(game, "random_start")) and start.player != CHANCE:
            starts |= {deal(Random(seed)) for seed in range(_DEALS)}
        if starts != {start}:
            raise UsageError(
                f"{type(game).__name__} begins from a random state, but an equilibrium must weigh "
                "every deal. Let initial() give a state before the deal, whose player is CHANCE, "
                "and list the deals in outcomes()."
            )
        return start

    def _branches(self, state: S, sequences: _Sequences, odds: float) -> Iterator[_Branch]:
        rules, seat = self.rules, self.rules.mover(state)
        if seat == CHANCE:
            outcomes = [(each, float(share)) for each, share in rules.outcomes(state) if share > 0]
            scale = odds / sum(share for _, share in outcomes)
            for outcome, share in outcomes:
                yield rules.apply(state, outcome), sequences, scale * share
        else:
            found = self._information_set(state, seat, sequences[seat])
            for own, action in enumerate(found.actions, found.first):
                after = (own, sequences[1]) if seat == 0 else (sequences[0], own)
                yield rules.apply(state, action), after, odds

    def _information_set(self, state: S, seat: int, parent: int) -> InformationSet:
        rules, form = self.rules, self.form
        information = rules.information_function(state, seat)
        try:
            found = self.sets.get(information)
        except TypeError:
            require_hashable("information state", information)
            raise
        if found is None:
            if rules.information_function(state, seat) != information:
                raise _unrepeatable("information_state", state)
            actions = tuple(self._moves(state))
            found = self.sets[information] = InformationSet(seat, parent, form.first[-1], actions)
            form.seats.append(seat)
            form.parents.append(parent)
            form.first.append(found.first + len(actions))
            form.sets += 1
        elif found.seat != seat:
            raise RulesError(
                f"Both seats have the information_state {shown(information)} when they are to "
                "move, so a strategy could not tell whose move it is. Put the seat in it."
            )
        elif found.parent != parent:
            raise self._forgetful(information, parent, found.parent)
        elif not _are_same(rules.options(state), found.actions):
            raise rules.differing_actions(state)
        return found

    def _add_end(self, state: S, sequences: _Sequences, odds: float) -> None:
        form, utility = self.form, self.rules.utility(state, 0)
        self._lowest, self._highest = min(self._lowest, utility), max(self._highest, utility)
        if form.players == 2:
            self._check_opposed(state, utility, self.rules.utility(state, 1))
        form.sequences.extend(sequences)
        form.payoffs.append(odds * utility)
        form.ends += 1

    def _check_opposed(self, state: S, first: float, second: float) -> None:
        form, scale = self.form, max(self._highest, -self._lowest, abs(second))
        if form.ends == 0:
            form.total = first + second
        elif abs(first + second - form.total) > ROUNDING * scale:
            raise UsageError(
                f"The game is not zero-sum, so no equilibrium is safe to play. The utilities are "
                f"{first:.15g} and {second:.15g} in {shown(state)}, but at another end they add up "
                f"to {form.total:.15g}. One player's gain must be the other's loss, as it is if "
                f"utility gives a player's lead. {_INSTEAD} {IF_ALONE}"
            )

    def _look_ahead(self, start: S) -> None:
        """Refuse at once a game that is far too large.

        Each estimate is right on average. So if the game is within the limit, the product of their
        ratios to the limit will hardly ever reach `_CERTAIN` (Ville's inequality).
        """
        rng, evidence = Random(self.histories), 1.0
        for _ in range(_MOST_ESTIMATES):
            evidence *= self._estimate(start, rng) / self._most_histories
            if evidence >= _CERTAIN:
                raise self._too_large()
            if evidence <= 1:
                return

    def _estimate(self, start: S, rng: Random) -> float:
        """Knuth's estimate of a tree's size, with a sample of each level standing for all of it."""
        rules, level, weight, histories = self.rules, [start], 1.0, 1.0
        for _ in range(LONGEST_GAME):
            moves = [
                (s, move) for s in level if not rules.is_terminal(s) for move in self._moves(s)
            ]
            histories += weight * len(moves)
            if not moves or histories >= _CERTAIN * self._most_histories:
                break
            sample = rng.sample(moves, min(len(moves), _SAMPLE))
            level, weight = (
                [rules.apply(*each) for each in sample],
                weight * len(moves) / len(sample),
            )
            for (state, move), child in zip(sample[:_REPEATED], level, strict=False):
                if rules.apply(state, move) != child:
                    raise _unrepeatable(f"apply, for {shown(move)},", state)
        return histories

    def _moves(self, state: S) -> list[A]:
        moves = self.rules.possible_moves(state)
        return moves if state.player == CHANCE else list(dict.fromkeys(moves))

    def _too_large(self) -> LimitError:
        return LimitError(
            f"The game has more than {self._most_histories:,} histories, or ways to reach a state, "
            "which is all that max_histories (or --max-states) allows. See that every game ends, "
            f"or solve a smaller version, such as one with fewer cards. {_INSTEAD}"
        )

    def _forgetful(self, information: Hashable, *parents: int) -> UsageError:
        one, other = (self._last_move(parent) for parent in parents)
        return UsageError(
            "The game has imperfect recall, and an equilibrium can be found only if players forget "
            f"nothing. A player has the information_state {shown(information)} both {one}, and "
            f"{other}. Put in it all that the player has seen and done, in order."
        )

    def _last_move(self, sequence: int) -> str:
        for information, (_, _, first, actions) in self.sets.items():
            if first <= sequence < first + len(actions):
                return f"after choosing {shown(actions[sequence - first])} at {shown(information)}"
        return "before making any move"


def _are_same(actions: Sequence[A], known: tuple[A, ...]) -> bool:
    return tuple(actions) == known or set(actions) == set(known)


def _unrepeatable(member: str, state: object) -> RulesError:
    return RulesError(
        f"Two calls of {member} in {shown(state)} did not give equal results. Make it return a "
        "tuple, a NamedTuple or a frozen dataclass, and leave all chance to outcomes."
    )


def _too_long(state: object) -> LimitError:
    return LimitError(
        f"A line of play passed the limit of {LONGEST_GAME:,} steps, at {shown(state)}. An "
        "equilibrium can be found only for a game that must end, so give it a limit on turns."
    )
