"""The two kinds of line in a file of games, as values and as JSON."""

import json
from collections.abc import Callable
from typing import Any, Final, TypeVar

import attrs
from attrs import field, frozen

from gamesearch.arena.fixtures import Fixture, legs
from gamesearch.arena.sprt import Sprt
from gamesearch.errors import UsageError, shown

FORMAT: Final = "gamesearch games"
VERSION: Final = 1
MOST_PLAYERS: Final = 10_000
MOST_AGENTS: Final = 1_000
LARGEST_NUMBER: Final = 1e150  # so that squares stay finite

_Test = Callable[[Any], bool]


def _is(test: _Test, wanted: str, **options: Any) -> Any:
    def validate(_: object, attribute: "attrs.Attribute[Any]", value: object) -> None:
        if not test(value):
            raise UsageError(f"{attribute.name} is {shown(value, 60)}, but must be {wanted}.")

    return field(validator=validate, **options)


def _text(value: object) -> bool:
    return type(value) is str


def _whole(value: object) -> bool:
    return type(value) is int


def _count(value: Any) -> bool:
    return _whole(value) and 0 <= value < 2**63


def _number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= LARGEST_NUMBER


def _maybe(test: _Test) -> _Test:
    return lambda value: value is None or test(value)


def _each(test: _Test, length: int | None = None) -> _Test:
    return lambda value: (
        type(value) is list and length in (None, len(value)) and all(map(test, value))
    )


@frozen(kw_only=True)
class Marks:
    """Digests of a game or an agent: its `Probe`, its declared settings and its code."""

    answers: str | None = _is(_maybe(_text), "a digest or null")
    order: str | None = _is(_maybe(_text), "a digest or null")
    draws: bool = _is(lambda value: type(value) is bool, "true or false")
    settings: str = _is(_text, "a digest")
    code: str = _is(_text, "a digest")

    def same_make(self, other: "Marks") -> bool:
        return (self.settings, self.code) == (other.settings, other.code)

    def answers_otherwise(self, other: "Marks") -> bool:
        return None not in (self.answers, other.answers) and self.answers != other.answers


@frozen(kw_only=True)
class Contest:
    """The settings of a match or a tournament, and the marks of its game and then its agents."""

    agents: list[str] = _is(_each(_text), "a list of names")
    agent_marks: list[str] = _is(_each(_text), "a list of digests")
    game_mark: str = _is(_text, "a digest")
    blocks: int = _is(_count, "a count")
    seed: int = _is(_whole, "a whole number")
    opening: int | None = _is(_maybe(_count), "a count or null")
    sprt: Sprt | None = None
    library: str | None = _is(_maybe(_text), "a version or null", default=None)
    marks: list[Marks] = field(factory=list)

    def __attrs_post_init__(self) -> None:
        if not 2 <= len(set(self.agents)) == len(self.agents) == len(self.agent_marks):
            raise UsageError("agents must be two or more different names, with a digest each.")
        if len(self.agents) > MOST_AGENTS:
            raise UsageError(f"There are over {MOST_AGENTS:,} agents, which is the limit.")
        if len(self.marks) not in (0, 1 + len(self.agents)):
            raise UsageError("marks must have an item for the game, and one for each agent.")


@frozen(kw_only=True)
class Header:
    """It applies to the games that follow it, up to the next header."""

    game: str = _is(_text, "text")
    players: int = _is(
        lambda value: _count(value) and 0 < value <= MOST_PLAYERS, f"from 1 to {MOST_PLAYERS:,}"
    )
    utility_range: list[float] = _is(_each(_number, 2), "two numbers")
    contest: Contest | None = None

    def text(self) -> str:
        return json.dumps({"format": FORMAT, "version": VERSION, **attrs.asdict(self)})


@frozen(kw_only=True)
class Played:
    """One game. `movers`, `nodes` and `seconds` have an item for each action."""

    fixture: list[int] | None = _is(_maybe(_each(_count, 4)), "four counts or null", default=None)
    seats: list[str] = _is(_each(_text), "a list of names")
    utilities: list[float] | None = _is(_maybe(_each(_number)), "a list of numbers or null")
    id: str = _is(_text, "a digest")
    seed: int | None = _is(_maybe(_whole), "a whole number or null")
    deal: int | None = _is(_maybe(_whole), "a whole number or null", default=None)
    origin: str | None = _is(_maybe(_text), "a digest or null")
    opening: int = _is(_count, "a count", default=0)
    actions: list[Any] = _is(lambda value: type(value) is list, "a list")
    movers: list[int] = _is(_each(_whole), "a list of seats")
    nodes: list[int | None] = _is(_each(_maybe(_count)), "a list of counts and nulls")
    seconds: list[float | None] = _is(_each(_maybe(_number)), "a list of numbers and nulls")
    library: str | None = _is(_maybe(_text), "a version or null", default=None)

    def text(self) -> str:
        return json.dumps(attrs.asdict(self, recurse=False), separators=(",", ":"))

    def check_against(self, header: Header) -> None:
        if not len(self.actions) == len(self.movers) == len(self.nodes) == len(self.seconds):
            raise UsageError("actions, movers, nodes and seconds must be equally long.")
        if self.opening > len(self.actions):
            raise UsageError("opening must not be longer than actions.")
        per_seat = self.seats, self.seats if self.utilities is None else self.utilities
        if any(len(items) != header.players for items in per_seat):
            raise UsageError(f"seats and utilities must have {header.players} items each.")
        if not all(-1 <= mover < header.players for mover in self.movers):
            raise UsageError(f"movers must be seats from 0 to {header.players - 1}, or -1.")
        bottom, top = header.utility_range
        if not all(bottom <= utility <= top for utility in self.utilities or ()):
            raise UsageError(f"utilities must be from {bottom} to {top}.")
        if not (self._fits(header.contest, header.players) if header.contest else not self.fixture):
            raise UsageError("This game does not belong to the header above it.")

    def _fits(self, contest: Contest, players: int) -> bool:
        if self.fixture is None or self.utilities is None:
            return False
        fixture = Fixture(*self.fixture)
        return (
            fixture.a < fixture.b < len(contest.agents)
            and fixture.block < contest.blocks
            and fixture.leg < legs(players)
            and self.seed == fixture.seed(contest.seed)
            and self.seats == [contest.agents[agent] for agent in fixture.seats(players)]
        )


def line_from(data: object) -> Header | Played:
    if not (isinstance(data, dict) and "format" in data):
        return _built(Played, data)
    if data["format"] != FORMAT:
        raise UsageError(f"The format is {shown(data['format'], 60)}, not {FORMAT!r}.")
    if data.get("version") != VERSION:
        raise UsageError(
            f"The file has version {shown(data.get('version'), 20)} of the format, and this "
            f"gamesearch reads version {VERSION}. Upgrade gamesearch."
        )
    if (contest := data.get("contest")) is not None:
        if isinstance(contest, dict) and contest.get("sprt") is not None:
            contest["sprt"] = _built(Sprt, contest["sprt"])
        if isinstance(contest, dict) and "marks" in contest:
            listed = contest["marks"] if type(contest["marks"]) is list else [contest["marks"]]
            contest["marks"] = [_built(Marks, each) for each in listed]
        data["contest"] = _built(Contest, contest)
    return _built(Header, data)


_Line = TypeVar("_Line", Header, Played, Contest, Marks, Sprt)


def _built(cls: type[_Line], data: object) -> _Line:
    """Fields that a user has added are passed over."""
    if not isinstance(data, dict):
        raise UsageError(f"Expected a JSON object, but found {shown(data, 60)}.")
    fields = attrs.fields_dict(cls)
    for name, attribute in fields.items():
        if name not in data and attribute.default is attrs.NOTHING:
            raise UsageError(f"The field {name} is missing.")
    return cls(**{name: value for name, value in data.items() if name in fields})
