"""Running a contest: a match, or all the matches of a tournament."""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import nullcontext, suppress

from attrs import evolve

from gamesearch.arena import dispatch
from gamesearch.arena.fixtures import legs
from gamesearch.arena.gamefile import GameFile, appending
from gamesearch.arena.identity import settings_and_code
from gamesearch.arena.ledger import Ledger
from gamesearch.arena.lines import Contest, Header, Marks
from gamesearch.arena.outcome import Match
from gamesearch.arena.probes import Probe, probe_all
from gamesearch.arena.recorder import header_of
from gamesearch.arena.resuming import resume
from gamesearch.arena.sprt import Sprt
from gamesearch.arena.tally import Tally
from gamesearch.arena.worker import Batch, Failure, Kit
from gamesearch.errors import MatchError, shown
from gamesearch.files import AnyPath
from gamesearch.rules import Rules

Progress = Callable[[int, int], object]


class Director:
    def __init__(
        self, kit: Kit, games: int, sprt: Sprt | None, title: str | None, verify: bool
    ) -> None:
        self._kit, self._rules, self._verify = kit, Rules(kit.game), verify
        rules = self._rules
        contest = Contest(
            agents=list(kit.names),
            agent_marks=[""] * len(kit.agents),
            game_mark="",
            blocks=-(-games // legs(rules.players)),
            seed=kit.seed,
            opening=kit.opening,
            sprt=sprt,
        )
        self._header = header_of(rules, title, contest)
        self._ledger = Ledger(
            contest, rules.players, lambda pairing, _, block: self._tallies[pairing].add(block)
        )
        self._tallies = {
            (a, b): Tally((kit.names[a], kit.names[b]), rules.top - rules.bottom)
            for a, b in self._ledger.pairings
        }
        self._failure: Failure | None = None

    def run(
        self,
        executor: Executor | None,
        ahead: int,
        record: AnyPath | None,
        progress: Progress | None,
    ) -> list[Match]:
        ledger = self._ledger
        dispatch.check_copies(self._kit)
        parcel = dispatch.parcel_for(executor, self._kit)
        with nullcontext() if record is None else appending(record) as file:
            if file is not None:
                probes = dispatch.run(executor, probe_all, parcel)
                header = _marked(self._header, self._kit, probes)
                resume(file, header, ledger, self._kit, verify=self._verify)

            def take(batch: Batch) -> bool:
                self._enter(batch, file)
                if progress is not None:
                    progress(ledger.received, ledger.total)
                return self._failure is None and ledger.verdict is None

            take(Batch([], 0.0))
            if executor is None:
                dispatch.play_here(self._kit, ledger.missing(), take)
            else:
                dispatch.play_on(executor, parcel, ledger.missing(), take, ahead)
        if self._failure is not None and ledger.verdict is None:
            raise self._error(self._failure) from self._failure.error
        matches = [tally.match() for tally in self._tallies.values()]
        for match, tally in zip(matches, self._tallies.values(), strict=True):
            if 3 * tally.repeats > tally.scores.total():
                _warn_of_repeats(match)
        return [evolve(match, llr=ledger.llr, verdict=ledger.verdict) for match in matches]

    def _enter(self, batch: Batch, file: GameFile | None) -> None:
        if file is not None and batch.finished:
            file.append([finished.line for finished in batch.finished])
        for finished in batch.finished:
            self._ledger.add(finished.fixture, finished.summary)
        self._failure = self._failure or batch.failure

    def _error(self, failure: Failure) -> MatchError:
        kit, fixture, players = self._kit, failure.fixture, self._rules.players
        if fixture is None:
            return MatchError(
                f"A worker could not load the game or an agent ({failure.cause}). Define their "
                "classes and functions in a module that every worker can import."
            )
        seats = tuple(kit.names[agent] for agent in fixture.seats(players))
        start = None
        with suppress(Exception):  # making the start may be just what failed
            start = kit.start(self._rules, fixture).state
        error = MatchError(
            f"Game {fixture.block * legs(players) + fixture.leg + 1} of {self._header.game} "
            f"failed, in the match with seed {kit.seed}. {failure.cause}\nTo repeat it, seat "
            f"{' and '.join(seats)} in that order, and call play(game, agents, "
            f"seed={fixture.seed(kit.seed)}, start={shown(start, 2000)})."
        )
        error.seed, error.start, error.seats = fixture.seed(kit.seed), start, seats
        if failure.error is None and failure.trace:
            error.add_note(f"On the worker:\n{failure.trace}")
        return error


def _marked(header: Header, kit: Kit, probes: list[Probe]) -> Header:
    assert header.contest is not None
    makes = [settings_and_code(kit.game), *(settings_and_code(a, kit.game) for a in kit.agents)]
    game, *agents = marks = [
        Marks(**probe._asdict(), settings=settings, code=code)
        for probe, (settings, code) in zip(probes or [Probe()] * len(makes), makes, strict=True)
    ]
    # What `gamesearch results` tells namesakes apart by. A game's settings may hold a deal's seed.
    contest = evolve(
        header.contest,
        game_mark=game.answers or game.settings + game.code,
        agent_marks=[each.settings + (each.answers or each.code) for each in agents],
        marks=marks,
        library=kit.library,
    )
    return evolve(header, contest=contest)


def _warn_of_repeats(match: Match) -> None:
    warnings.warn(
        f"Only {match.distinct:,} of the {match.games:,} games between {match.names[0]} and "
        f"{match.names[1]} were distinct. The rest repeat them, so the result says little "
        "about other positions. Lengthen the opening, or give the game a random_start.",
        stacklevel=4,
    )
