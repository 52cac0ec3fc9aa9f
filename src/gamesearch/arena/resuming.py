"""Taking up a contest from its file."""

from gamesearch.arena.fixtures import Fixture, legs
from gamesearch.arena.gamefile import GameFile
from gamesearch.arena.ledger import Ledger
from gamesearch.arena.lines import Contest, Header
from gamesearch.arena.tally import summary_of
from gamesearch.errors import UsageError, shown


def resume(file: GameFile, header: Header, ledger: Ledger) -> None:
    """Enter the file's games in the ledger. Nothing is written unless all of it fits."""
    for found, played in file:
        if played is None and (difference := _difference(found, header)):
            raise UsageError(
                f"Cannot resume from {file.name}: {difference}. It is left as it was. Use the "
                "same settings, or record to another file (with another seed, to add evidence)."
            )
        if played is not None and played.fixture is not None:
            ledger.add(Fixture(*played.fixture), summary_of(played))
    file.check_appendable()
    file.append([header.text()] if file.header is None else [])


def _difference(old: Header, new: Header) -> str | None:
    if old.contest is None or new.contest is None:
        return "it holds single games, not a match"
    if old.contest.game_mark != new.contest.game_mark:
        if old.game != new.game:
            return f"its game is {shown(old.game)}, not {shown(new.game)}"
        return "the game's settings or code have changed since it was written"
    for name, setting in _settings(old, old.contest).items():
        if setting != (wanted := _settings(new, new.contest)[name]):
            return f"it has {name}={shown(setting)}, not {shown(wanted)}"
    marks = zip(new.contest.agents, old.contest.agent_marks, new.contest.agent_marks, strict=True)
    for name, before, now in marks:
        if before != now:
            return f"the settings or code of {shown(name)} have changed since it was written"
    return None


def _settings(header: Header, contest: Contest) -> dict[str, object]:
    return {
        "players": header.players,
        "utility_range": header.utility_range,
        "agents": contest.agents,
        "games": contest.blocks * legs(header.players),
        "seed": contest.seed,
        "opening": contest.opening,
        "sprt": contest.sprt,
    }
