"""Playing saved games again."""

from collections.abc import Iterator

from gamesearch.arena.encoding import action_from, state_mark
from gamesearch.arena.gamefile import GameFile, opened
from gamesearch.arena.lines import Played
from gamesearch.arena.record import Record, Step
from gamesearch.arena.referee import final_utilities
from gamesearch.arena.starts import dealt
from gamesearch.errors import shown
from gamesearch.files import AnyPath
from gamesearch.protocols import A, Game, S
from gamesearch.rules import Rules

_MEND = "Give the game, with the options, that it was played with."


def read_records(path: AnyPath, game: Game[S, A]) -> Iterator[Record[S, A]]:
    """Each finished game in a file, checked against the rules. It starts after its opening.

    Raises:
        FormatError: The file is damaged, or a game in it is not one of `game`.
    """
    rules = Rules(game)
    with opened(path) as file:
        for _, played in file:
            if played is not None and played.utilities is not None:
                origin, steps = replayed(rules, played, file)
                states, skip = [origin, *(step.after for step in steps)], played.opening
                yield Record(
                    start=states[skip],
                    actions=tuple(step.action for step in steps[skip:]),
                    final=states[-1],
                    utilities=tuple(played.utilities),
                    seed=played.seed or 0,
                    nodes=tuple(played.nodes[skip:]),
                    seconds=tuple(played.seconds[skip:]),
                )


def replayed(rules: Rules[S, A], played: Played, file: GameFile) -> tuple[S, list[Step[S, A]]]:
    """The game's origin and steps. `file` must still be at its line."""
    state = origin = dealt(rules.game, played.deal)
    if played.origin not in (None, state_mark(origin)):
        raise file.error(f"This game did not start from {shown(origin)}. {_MEND}")
    steps: list[Step[S, A]] = []
    for data, seconds in zip(played.actions, played.seconds, strict=True):
        found = [] if rules.is_terminal(state) else action_from(rules, state, data)
        if not found:
            raise file.error(
                f"Step {len(steps) + 1}, {shown(data, 60)}, is not legal in {shown(state)}. {_MEND}"
            )
        steps.append(Step(state, found[0], rules.apply(state, found[0]), None, seconds))
        state = steps[-1].after
    utilities = list(final_utilities(rules, state)) if rules.is_terminal(state) else None
    if utilities != played.utilities:
        raise file.error(f"This game ended {played.utilities}, but replays to {utilities}. {_MEND}")
    return origin, steps
