"""The interpreted search, beside the Python peers and beside the rules alone."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from gamesearch import AlphaBeta, Budget

from .figures import Figure, cpu_time, race
from .games import FOUR, KALAH, LEAN_FOUR, OTHER_FOURS, PIG, Case
from .peers import easyai_negamax, openspiel_alpha_beta, openspiel_expectiminimax

EASYAI = "easyAI's Negamax, with its table"
ALPHA_BETA, EXPECTIMINIMAX = "OpenSpiel's alpha-beta", "OpenSpiel's expectiminimax"
PEERS = {
    EASYAI: easyai_negamax,
    ALPHA_BETA: openspiel_alpha_beta,
    EXPECTIMINIMAX: openspiel_expectiminimax,
}
# Each game's peers and targets. easyAI has no extra turns and no dice.
RACES: list[tuple[Case, dict[str, float | None]]] = [
    *((case, {EASYAI: 6, ALPHA_BETA: 14}) for case in (FOUR, LEAN_FOUR, *OTHER_FOURS)),
    (KALAH, {ALPHA_BETA: None}),
    (PIG, {EXPECTIMINIMAX: 4}),
]
SHORT_SEARCH = 400  # nodes


def ours(case: Case, state: Any, depth: int) -> float:
    return AlphaBeta(case.game, case.evaluator).search(state, Budget(depth=depth)).value


def peers(repeats: int, depth: int = 8) -> Iterator[Figure]:
    for case, targets in RACES:
        searches = {"ours": ours} | {name: PEERS[name] for name in targets}
        runners = {name: partial(search, case, depth=depth) for name, search in searches.items()}
        heats = race(runners, case.positions(5), repeats)
        for name, target in targets.items():
            ratios = [heat[name] / heat["ours"] for heat in heats]
            yield Figure(f"{case.name} to depth {depth}", name, ratios, target=target)


def overhead(repeats: int) -> Iterator[Figure]:
    for case in FOUR, LEAN_FOUR:
        searches = [(state, steps_searched(case, state)) for state in case.positions(5)]
        ratios = []
        for _ in range(repeats):
            searching = bare = 0.0
            for state, steps in searches * 20:
                searching += cpu_time(short_search, case.game, case, state)[0]
                bare += cpu_time(bare_calls, case, steps)[0]
            ratios.append(searching / bare)
        work = f"{case.name}: a new engine, and {SHORT_SEARCH} nodes"
        yield Figure(work, "the same nodes' bare calls", ratios, "times as long", 1.5)


def short_search(game: Any, case: Case, state: Any) -> None:
    AlphaBeta(game, case.evaluator).search(state, Budget(nodes=SHORT_SEARCH))


def bare_calls(case: Case, steps: list[tuple[Any, Any]]) -> None:
    game, evaluator = case.game, case.evaluator
    for state, action in steps:
        after = game.apply(state, action)
        game.actions(after)
        game.is_terminal(after)
        evaluator(after, 0)


def steps_searched(case: Case, state: Any) -> list[tuple[Any, Any]]:
    steps = []

    class Recording:
        def __getattr__(self, name: str) -> Any:
            return getattr(case.game, name)

        def apply(self, state: Any, action: Any) -> Any:
            steps.append((state, action))
            return case.game.apply(state, action)

    short_search(Recording(), case, state)
    return steps
