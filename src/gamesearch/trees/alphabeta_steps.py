"""Alpha-beta and Star1, told one step at a time.

`_Recording` is the trace that `--prune` makes, with a note of each node's window and result.
`AlphaBetaNarrator` walks the tree again and puts those notes into words. A result that falls
outside its window may be only a bound, so every result carries a relation: =, ≤ or ≥.
"""
# ruff: noqa: RUF001 (the Greek alpha is meant)

import math
from collections.abc import Container, Sequence
from fractions import Fraction

from attrs import frozen

from gamesearch.engines.minimax import recurse
from gamesearch.protocols import CHANCE
from gamesearch.text import counted
from gamesearch.trees.figure import player_name
from gamesearch.trees.layout import Outline
from gamesearch.trees.solve import AlphaBetaTrace, Bound, Search, fails_low
from gamesearch.trees.steps import Narrator, Visit, weighted_sum
from gamesearch.trees.storage import LEAF, NodeTable, Number, short_text

_IN_WORDS = {"=": "", "≤": "at most ", "≥": "at least "}


class _Recording(AlphaBetaTrace):
    def __init__(
        self, table: NodeTable, leaf_range: tuple[Number, Number] | None, shown: Container[int]
    ) -> None:
        self._shown = shown
        self.windows: dict[int, tuple[Bound, Bound]] = {}
        self.results: dict[int, Fraction] = {}
        super().__init__(table, leaf_range)

    def _search(self, node: int, alpha: Bound, beta: Bound) -> Search:
        result = yield from super()._search(node, alpha, beta)
        if node in self._shown:
            self.windows[node], self.results[node] = (alpha, beta), result
        return result


@frozen
class _Result:
    relation: str
    number: Fraction

    def __str__(self) -> str:
        return _IN_WORDS[self.relation] + short_text(self.number)

    @property
    def note(self) -> str:
        return f"{self.relation} {short_text(self.number)}"


def _text(end: Bound) -> str:
    return short_text(end) if isinstance(end, Fraction) else "+∞" if end > 0 else "-∞"


def _window(alpha: Bound, beta: Bound) -> str:
    return f"({_text(alpha)}, {_text(beta)})"


def _window_marks(alpha: Bound, beta: Bound) -> dict[str, str]:
    return {"alpha": f"α={_text(alpha)}", "beta": f"β={_text(beta)}"}


class AlphaBetaNarrator(Narrator):
    """Values are the first player's, as they are in the trace."""

    def __init__(
        self, table: NodeTable, outline: Outline, leaf_range: tuple[Number, Number] | None
    ) -> None:
        super().__init__(table, outline)
        self._trace = trace = _Recording(table, leaf_range, outline)
        self._parents = {child: node for node in outline for child in outline[node]}
        self._best: dict[int, int] = {}
        self._whose = ""
        if table.players == 2 and not table.zero_sum:
            self._whose = f" to {player_name(table, 0)}"
        value = recurse(self._visit, 0)
        ending = self.conclusion(f"{value}{self._whose}", self._best.get(0))
        skipped = f"{trace.visited.count(0):,} of {counted(len(table.movers), 'node')}"
        self.say(0, f"{ending}, with {skipped} skipped by {counted(len(trace.cutoffs), 'cut')}")

    def _visit(self, node: int) -> Visit[_Result]:
        mover = self.table.movers[node]
        if mover == LEAF:
            result = _Result("=", self._trace.results[node])
            self.say(node, f"{self.called(node)} is worth {result}{self._whose}", state="done")
            return result
        marks = _window_marks(*self._trace.windows[node])
        self.say(node, self._entering(node), state="open", **marks)
        if not self.outline[node]:
            return self._hidden(node)
        return (yield from (self._chance if mover == CHANCE else self._decision)(node))

    def _result(self, node: int, *, is_proved: bool) -> _Result:
        """A result is exact inside its window. Outside, it is exact only if it `is_proved`."""
        number, (alpha, beta) = self._trace.results[node], self._trace.windows[node]
        if alpha < number < beta or (is_proved and node not in self._trace.cutoffs):
            return _Result("=", number)
        return _Result("≤" if fails_low(number, alpha, beta, self._trace.lowest) else "≥", number)

    def _entering(self, node: int) -> str:
        alpha, beta = self._trace.windows[node]
        window = f"the window (α, β) = {_window(alpha, beta)}"
        if node == 0:
            return f"the search starts at {self.called(node)}, with {window}"
        entry = f"the search enters {self.called(node)} with {window}"
        if self.table.movers[self._parents[node]] == CHANCE:
            return f"{entry}, {self._why_star1_window(node)}"
        limits = [f"above {_text(alpha)}"] if alpha > -math.inf else []
        limits += [f"below {_text(beta)}"] if beta < math.inf else []
        if not limits:
            return f"{entry} from its parent, so any value could matter"
        return f"{entry} from its parent, so only a value {' and '.join(limits)} could matter"

    def _hidden(self, node: int) -> _Result:
        last = node  # the last node of its subtree, in preorder
        while self.table.children[last]:
            last = self.table.children[last][-1]
        result = self._result(node, is_proved=self._trace.visited.find(0, node, last + 1) < 0)
        state = "cut" if node in self._trace.cutoffs else "done"
        sentence = f"the search of the hidden levels finds that this node is worth {result}"
        if state == "cut":
            sentence += ", and ends in a cut"
        self.say(node, sentence, state=state, value=result.note)
        return result

    def _skip(self, children: Sequence[int]) -> None:
        """Grey out `children`, and all below them."""
        stack = list(children)
        while stack:
            self.mark(node := stack.pop(), state="skipped")
            stack.extend(self.outline[node])

    def _cut(self, node: int, result: _Result, reason: str, rest: Sequence[int]) -> None:
        noun = "outcome" if self.table.movers[node] == CHANCE else "branch"
        skipped = (
            f"other {noun} is" if len(rest) == 1 else f"{counted(len(rest), 'other ' + noun)} are"
        )
        self.say(
            node, f"cut: {reason}. So this node's {skipped} skipped", state="cut", value=result.note
        )
        self._skip(rest)
        for child in rest:
            self.mark(child, edge="cut")

    def _misses_window(self, node: int, result: _Result) -> str:
        alpha, beta = self._trace.windows[node]
        if result.relation == "≤":
            return f"which is no more than α = {_text(alpha)}"
        return f"which is no less than β = {_text(beta)}"

    # Decisions

    def _decision(self, node: int) -> Visit[_Result]:
        children, is_max = self.table.children[node], self.table.movers[node] == 0
        player, (alpha, beta) = self.player(node), self._trace.windows[node]
        seen: dict[int, _Result] = {}
        sure: _Result | None = None  # what the player is known to be able to get here
        for child in (child for child in children if self._trace.visited[child]):
            seen[child] = result = yield (child,)
            number, offer = result.number, f"{self.branch(node, child)} is worth {result}"
            if result.relation == ("≤" if is_max else "≥"):  # this bound promises nothing
                reason = self._misses_window(child, result)
                self.say(node, f"{offer}, {reason}, so {player} gains nothing by it")
            elif sure and (number <= sure.number if is_max else number >= sure.number):
                reason = f"which for {player} is no better than {short_text(sure.number)}"
                self.say(node, f"{offer}, {reason}, so nothing changes")
            else:
                sure, change = _Result("≥" if is_max else "≤", number), ""
                if alpha < number < beta:
                    alpha, beta = (number, beta) if is_max else (alpha, number)
                    change = f", and {'α rises' if is_max else 'β falls'} to {short_text(number)}"
                elif (number >= beta if is_max else number <= alpha) and child == children[-1]:
                    change = f", {self._misses_window(node, sure)}"
                    change += ", but no branch is left to cut"
                sentence = f"{offer}, so {player} can make this node worth {sure}{change}"
                self.say(node, sentence, value=sure.note, **_window_marks(alpha, beta))
        return self._leave_decision(node, seen)

    def _leave_decision(self, node: int, seen: dict[int, _Result]) -> _Result:
        exact = _Result("=", self._trace.results[node])
        best = next((child for child, result in seen.items() if result == exact), None)
        result, player = self._result(node, is_proved=best is not None), self.player(node)
        tried = f"{player} has tried every branch"
        if node in self._trace.cutoffs:
            rest = self.table.children[node][len(seen) :]
            self._cut(node, result, self._why_cut(node, result), rest)
        elif best is not None and result == exact:
            sentence = (
                f"{tried} and takes {self.branch(node, best)}, so this node is worth {result}"
            )
            self.say(node, sentence, state="done", value=result.note)
            self.mark(best, edge="best")
            self._best[node] = best
        else:
            sentence = f"{tried}, but a cut below leaves only a bound: this node is worth {result}"
            self.say(node, sentence, state="done", value=result.note)
        return result

    def _why_cut(self, node: int, result: _Result) -> str:
        alpha, beta = self._trace.windows[node]
        if alpha == beta:
            return f"no value of this node can fall inside the empty window {_window(alpha, beta)}"
        reason = f"this node is worth {result}, {self._misses_window(node, result)}"
        if self.table.odds:  # the window may come from Star1, and not from a player's other choice
            return f"{reason}, so the nodes above need to know no more about it"
        opponent = player_name(self.table, 1 - self.table.movers[node])
        end = _text(alpha if result.relation == "≤" else beta)
        return f"{reason}, and {opponent} is already sure of {end} by another choice above"

    # Chance nodes

    def _why_star1_window(self, node: int) -> str:
        trace, parent = self._trace, self._parents[node]
        (low, high), (alpha, beta) = trace.windows[node], trace.windows[parent]
        reasons = []
        if low > trace.lowest:
            reasons.append(f"at {_text(low)} or less the mean cannot rise above {_text(alpha)}")
        if high < trace.highest:
            reasons.append(f"at {_text(high)} or more the mean cannot fall below {_text(beta)}")
        if not reasons:
            return "which is the whole range that Star1 allows for a leaf"
        odds = short_text(self.table.odds[node])
        return f"because Star1 finds, from its probability of {odds}, that {', and '.join(reasons)}"

    def _chance(self, node: int) -> Visit[_Result]:
        trace, odds = self._trace, self.table.odds
        seen: dict[int, _Result] = {}
        total, unseen = Fraction(0), Fraction(1)  # the weighted sum so far, and the odds left
        for child in (child for child in self.table.children[node] if trace.visited[child]):
            outcome = yield (child,)
            sentence = f"the outcome of probability {short_text(odds[child])} is worth {outcome}"
            if outcome in (_Result("≤", trace.lowest), _Result("≥", trace.highest)):
                beyond = "lower" if outcome.relation == "≤" else "higher"
                outcome = _Result("=", outcome.number)
                sentence += f", and exactly {outcome} because no leaf is {beyond}"
            seen[child] = outcome
            total, unseen = total + odds[child] * outcome.number, unseen - odds[child]
            sentence += f", so the weighted sum so far is {_Result(outcome.relation, total)}"
            if unseen:
                sentence += f", with a probability of {short_text(unseen)} still unseen"
            self.say(node, sentence)
        return self._leave_chance(node, seen, unseen)

    def _leave_chance(self, node: int, seen: dict[int, _Result], unseen: Fraction) -> _Result:
        trace, odds, children = self._trace, self.table.odds, self.table.children[node]
        result = self._result(node, is_proved=all(each.relation == "=" for each in seen.values()))
        terms = [(odds[child], short_text(outcome.number)) for child, outcome in seen.items()]
        end = short_text(trace.highest if result.relation == "≤" else trace.lowest)
        terms += [(unseen, end)] if unseen else []
        worth = _IN_WORDS[result.relation] + weighted_sum(terms, short_text(result.number))
        if node in trace.cutoffs:
            reason = (
                f"Star1 takes no leaf to be {'above' if result.relation == '≤' else 'below'} "
                f"{end}, which leaves this node worth {worth}, {self._misses_window(node, result)}"
            )
            self._cut(node, result, reason, [child for child in children if child not in seen])
            return result
        outcomes = "every outcome" if len(seen) == len(children) else "every possible outcome"
        sentence = f"{outcomes} has been searched, so this node is worth {worth}"
        self.say(node, sentence, state="done", value=result.note)
        self._skip([child for child in children if child not in seen])  # their probability is 0
        return result
