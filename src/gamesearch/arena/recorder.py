"""Saving games."""

from collections.abc import Sequence
from typing import Generic

from gamesearch.arena.encoding import action_data, digest, state_mark
from gamesearch.arena.fixtures import Fixture
from gamesearch.arena.gamefile import GameFile, appending
from gamesearch.arena.identity import game_name
from gamesearch.arena.lines import LARGEST_NUMBER, Contest, Header, Played
from gamesearch.arena.record import Step
from gamesearch.arena.referee import final_utilities
from gamesearch.arena.starts import Start
from gamesearch.errors import UsageError, shown
from gamesearch.files import AnyPath
from gamesearch.protocols import A, Game, S
from gamesearch.rules import Rules

_PATIENCE = 10  # seconds to wait while another game is being saved to the same file


class Recorder(Generic[S, A]):
    """Adds single games, a person's too, to a file. Build it first, so a bad path costs no game.

    Args:
        path: A new file, or one that holds single games.
        game: The rules.
        title: The game as the command line writes it, such as `connect-three:columns=5`. With a
            registered game's, `gamesearch replay` needs no `--game`.

    Raises:
        UsageError: The file cannot be written, or holds a match.
        FormatError: It holds something else.
    """

    def __init__(self, path: AnyPath, game: Game[S, A], *, title: str | None = None) -> None:
        self._path, self._rules = path, Rules(game)
        self._header = header_of(self._rules, title, None)
        with appending(path, _PATIENCE) as file:
            _check_holds_single_games(file)

    def save(
        self, steps: Sequence[Step[S, A]], names: Sequence[str], *, seed: int | None = None
    ) -> None:
        """Add a game, finished or not.

        Args:
            steps: Every step from `game.initial()` on, as `on_step` or `Record.replay` gives them.
            names: Who sat in each seat.
            seed: The seed that it was played with, if any.
        """
        rules = self._rules
        origin = rules.game.initial()
        if steps and steps[0].before != origin:
            raise UsageError(f"A saved game must start at initial(), not {shown(steps[0].before)}.")
        if isinstance(names, str) or len(names) != rules.players:
            raise UsageError(f"Pass a list of {rules.players} names, not {shown(names)}.")
        played = played_of(rules, Start(None, origin, []), steps, names, seed, None)
        with appending(self._path, _PATIENCE) as file:
            _check_holds_single_games(file)
            file.append([self._header.text()] * (file.header != self._header) + [played.text()])


def header_of(rules: Rules[S, A], title: str | None, contest: Contest | None) -> Header:
    if max(-rules.bottom, rules.top) > LARGEST_NUMBER:
        raise UsageError(
            f"Matches and saved games take utilities of up to {LARGEST_NUMBER:g} either way, and "
            f"this game's utility_range is ({rules.bottom:g}, {rules.top:g}). Scale it down."
        )
    return Header(
        game=title or game_name(rules.game),
        players=rules.players,
        utility_range=[rules.bottom, rules.top],
        contest=contest,
    )


def played_of(
    rules: Rules[S, A],
    start: Start[S, A],
    steps: Sequence[Step[S, A]],
    names: Sequence[str],
    seed: int | None,
    fixture: Fixture | None,
    library: str | None = None,
) -> Played:
    steps = [*start.steps, *steps]
    final = steps[-1].after if steps else start.origin
    actions = [action_data(rules, step.before, step.action) for step in steps]
    origin = state_mark(start.origin)
    return Played(
        fixture=None if fixture is None else list(fixture),
        seats=list(names),
        utilities=list(final_utilities(rules, final)) if rules.is_terminal(final) else None,
        id=digest([origin or start.deal, actions]),
        seed=seed,
        deal=start.deal,
        origin=origin,
        opening=len(start.steps),
        actions=actions,
        movers=[int(step.before.player) for step in steps],
        nodes=[None if step.nodes is None else int(step.nodes) for step in steps],
        seconds=[None if step.seconds is None else round(step.seconds, 7) for step in steps],
        library=library,
    )


def _check_holds_single_games(file: GameFile) -> None:
    if any(header.contest for header, _ in file):
        raise UsageError(f"{file.name} holds a match. Save single games in another file.")
    file.check_appendable()
