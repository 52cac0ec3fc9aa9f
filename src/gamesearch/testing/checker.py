"""`check_game`."""

from collections.abc import Iterator
from typing import Any

from attrs import frozen

from gamesearch.errors import positive_count, whole_number
from gamesearch.protocols import CHANCE, A, Evaluator, Game, S
from gamesearch.rules import Rules, action_name
from gamesearch.testing.exploring import Explorer
from gamesearch.testing.inspection import Inspector
from gamesearch.testing.reporting import check_error
from gamesearch.testing.shrinking import shrunk
from gamesearch.testing.soundness import Auditor
from gamesearch.testing.viewpoint import SignTest, check_player_matters, is_cooperative
from gamesearch.testing.visits import Fault, Visit
from gamesearch.text import counted

_GAMES, _STEPS_A_GAME, _FEWEST_STEPS = 200, 100, 2_000

# For each step that is inspected, as these cost much less.
_PROOF_NODES = 10
_TRIAL_STEPS = 2
_STATES_A_HASH = 20  # more than this slows a table badly


@frozen
class Report:
    """How much `check_game` tried, without finding a fault.

    Attributes:
        states: The different states that it checked.
        games: The seeded games that it played to their end.
        complete: Whether `states` are all the states that can be reached.
        notes: What it could not check, and what looks odd but may be meant.
    """

    states: int
    games: int
    complete: bool
    notes: tuple[str, ...]


def check_game(
    game: Game[S, A],
    evaluator: Evaluator[S] | None = None,
    *,
    games: int | None = None,
    steps: int | None = None,
    seed: int = 0,
) -> Report:
    """Look for the mistakes in a game, and its evaluator, that would show only as bad moves.

    Args:
        game: The rules.
        evaluator: Checked too, if given.
        games: The most seeded games to play: by default 200, or more if `steps` is raised.
        steps: About how many moves to check in all: by default 100 a game, and 2,000 at least.
            The time taken grows in proportion.
        seed: Another one tries other games.

    Raises:
        CheckError: It names the first fault found, and a short sequence of moves that shows it.
        RulesError: The game lacks a method, or an optional member is malformed.
    """
    rules, evaluates = Rules(game, evaluator, hooks=True), evaluator is not None
    games, steps = _effort(games, steps)
    seed = whole_number("seed", seed)
    inspector = Inspector(rules, evaluates, seed)
    explorer, visits = Explorer(inspector, steps, seed), inspector.likeness.distinct.values()
    try:
        explorer.explore(games)
        notes = list(_oddities(rules, list(visits), explorer.played))
        notes += _check_values(inspector, explorer, steps * _PROOF_NODES)
    except Fault as fault:
        found = shrunk(fault, rules, evaluates, seed)
    else:
        try:
            if evaluates:
                notes += _check_evaluator(inspector, explorer, steps * _TRIAL_STEPS, seed)
        except Fault as fault:
            found = fault  # it rests on many games, so there is nothing to shrink
        else:
            finished = sum(last.player is None for last in explorer.played)
            return Report(len(visits), finished, explorer.complete, tuple(notes))
    raise check_error(game, found)


def _effort(games: int | None, steps: int | None) -> tuple[int, int]:
    """Either one, given alone, scales the whole check."""
    games = None if games is None else positive_count("games", games)
    if steps is None:
        steps = max(_FEWEST_STEPS, (games or _GAMES) * _STEPS_A_GAME)
    steps = positive_count("steps", steps)
    return games or max(_GAMES, steps // _STEPS_A_GAME), steps


def _check_values(inspector: Inspector, explorer: Explorer, nodes: int) -> Iterator[str]:
    rules, likeness = inspector.rules, inspector.likeness
    hooks = {"bounds": rules.has_bounds, "candidates": rules.ordered, "key": likeness.namesakes}
    claims = [name for name, used in hooks.items() if used]
    auditor = Auditor(rules, nodes)
    if claims and not explorer.only_sampled:
        auditor.audit(explorer.played, likeness.distinct.values(), likeness.namesakes)
    if claims and not auditor.solved:
        yield f"No state could be solved, so the values behind {', '.join(claims)} are unchecked."


def _check_evaluator(
    inspector: Inspector, explorer: Explorer, steps: int, seed: int
) -> Iterator[str]:
    rules, visits = inspector.rules, inspector.likeness.distinct.values()
    check_player_matters(rules, visits)
    starts = [last.history()[0] for last in explorer.played]
    yield from SignTest(rules, steps, seed, is_cooperative(rules, visits)).check(starts)


def _oddities(rules: Rules[Any, Any], visits: list[Visit], played: list[Visit]) -> Iterator[str]:
    if cut := [last for last in played if last.player is not None]:
        yield (
            f"Random play was cut off after {counted(cut[0].length, 'move')} in {len(cut)} of "
            f"{counted(len(played), 'game')}. If play can go on for ever, add a turn limit."
        )
    if rules.players > 1 and is_cooperative(rules, visits):
        yield "All seats always got the same utility. Unless they cooperate, it ignores player."
    hashes = len({hash(visit.state) for visit in visits})
    if len(visits) > _STATES_A_HASH * hashes:
        yield (
            f"The {len(visits):,} states have only {counted(hashes, 'hash')} between them, which "
            "makes searching slow. Hash all that == compares."
        )
    for visit in [visit for visit in visits if visit.player == CHANCE][:1]:
        if not rules.has_chance:
            yield "The game has sample but no outcomes, so an engine needs chance= to search it."
        try:
            for outcome in visit.offered:
                action_name(rules.game, visit.state, outcome)
        except Exception as error:
            yield f"The commands name chance outcomes too, for which action_name raised {error!r}."
