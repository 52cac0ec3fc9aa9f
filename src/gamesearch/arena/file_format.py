"""The file of games. It is JSON Lines: a header, and then a line for each game.

`Header` and `SavedGame` are those lines. `parse_line` has msgspec check their types, and the
classes check the values. `GameFile` reads a file and adds to it. The last part turns states and
actions into JSON data. Reading builds only plain data, so a file can never run code.
"""

import io
import json
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from hashlib import blake2b
from itertools import islice
from numbers import Integral
from random import Random
from typing import Any, BinaryIO, Literal, TypeVar

import attrs
from attrs import field, frozen

from gamesearch.arena.referee import ScheduledGame, games_per_block, offered_in
from gamesearch.arena.statistics import Sprt
from gamesearch.equality import eq_fields
from gamesearch.errors import FormatError, UsageError, shown
from gamesearch.files import AnyPath, as_path
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules, optional_method
from gamesearch.text import INVISIBLE

LARGEST_NUMBER = 1e150  # so that squares stay finite
_FORMAT, _VERSION = "gamesearch games", 1
_HEADER_START = json.dumps({"format": _FORMAT})[:-1]
_LONGEST_LINE = 50_000_000  # characters
_MOST_AGENTS, _MOST_PLAYERS = 1_000, 10_000
_MOST_ROLLS = 2_000  # to find a saved outcome again, in a game that can only sample them

Line = TypeVar("Line", "Header", "SavedGame")


@frozen(kw_only=True)
class Fingerprint:
    """Digests that tell whether a game or an agent has changed. See `fingerprints`."""

    answers: str | None  # what it did in a short trial; None if it did not do the same twice
    order: str | None  # the order of a game's actions, which for a set differs from run to run
    draws: bool  # whether an agent drew random numbers from a generator of its own
    settings: str  # the arguments that it was built with
    code: str  # the user's source files behind it

    def built_alike(self, other: "Fingerprint") -> bool:
        return (self.settings, self.code) == (other.settings, other.code)

    def answers_differ(self, other: "Fingerprint") -> bool:
        return None not in (self.answers, other.answers) and self.answers != other.answers


@frozen(kw_only=True)
class Contest:
    """The settings of a match or a tournament."""

    agents: list[str]
    agent_marks: list[str]  # digests, by which `gamesearch results` tells namesakes apart
    game_mark: str  # the same for the game
    blocks: int  # how many blocks each two agents play
    seed: int
    opening: int | None
    sprt: Sprt | None = None
    library: str | None = None  # the version of gamesearch that began the file
    marks: list[Fingerprint] = field(factory=list)  # the game's, and then each agent's

    def __attrs_post_init__(self) -> None:
        if not 2 <= len(set(self.agents)) == len(self.agents) == len(self.agent_marks):
            raise UsageError("agents must be two or more different names, with a digest each.")
        if len(self.agents) > _MOST_AGENTS:
            raise UsageError(f"There are over {_MOST_AGENTS:,} agents, which is the limit.")
        if len(self.marks) not in (0, 1 + len(self.agents)):
            raise UsageError("marks must have an item for the game, and one for each agent.")
        _check_range("blocks", [self.blocks], 0, 2**63 - 1)
        _check_range("opening", [self.opening], 0, 2**63 - 1)


@frozen(kw_only=True)
class Header:
    """A line that applies to the games after it, up to the next header."""

    game: str
    players: int
    utility_range: tuple[float, float]
    contest: Contest | None = None  # None for single games

    def __attrs_post_init__(self) -> None:
        _check_range("players", [self.players], 1, _MOST_PLAYERS)
        _check_range("utility_range", self.utility_range, -LARGEST_NUMBER, LARGEST_NUMBER)

    def text(self) -> str:
        return json.dumps({"format": _FORMAT, "version": _VERSION, **attrs.asdict(self)})


@frozen(kw_only=True)
class SavedGame:
    """The line of one game. `movers`, `nodes` and `seconds` have an item for each action."""

    fixture: tuple[int, int, int, int] | None = None  # in a match, its `ScheduledGame`
    seats: list[str]
    utilities: list[float] | None  # None if the game is unfinished
    id: str  # a digest of the start and the actions, for counting distinct games
    seed: int | None
    deal: int | None = None  # the seed of the game's `random_start`
    origin: str | None  # a digest of the first state
    opening: int = 0  # how many of the actions belong to the random opening
    actions: list[Any]
    movers: list[int]
    nodes: list[int | None]
    seconds: list[float | None]
    library: str | None = None  # the version of gamesearch that played it

    def __attrs_post_init__(self) -> None:
        _check_range("nodes", self.nodes, 0, 2**63 - 1)
        _check_range("seconds", self.seconds, -LARGEST_NUMBER, LARGEST_NUMBER)

    @property
    def scheduled(self) -> ScheduledGame:
        assert self.fixture is not None, "only the games of a match are scheduled"
        return ScheduledGame(*self.fixture)

    def text(self) -> str:
        return json.dumps(attrs.asdict(self, recurse=False), separators=(",", ":"))

    def check_against(self, header: Header) -> None:
        if not len(self.actions) == len(self.movers) == len(self.nodes) == len(self.seconds):
            raise UsageError("actions, movers, nodes and seconds must be equally long.")
        per_seat = self.seats, self.seats if self.utilities is None else self.utilities
        if any(len(items) != header.players for items in per_seat):
            raise UsageError(f"seats and utilities must have {header.players} items each.")
        _check_range("opening", [self.opening], 0, len(self.actions))
        _check_range("movers", self.movers, CHANCE, header.players - 1)
        _check_range("utilities", self.utilities or (), *header.utility_range)
        if not self._belongs_to(header.contest, header.players):
            raise UsageError("This game does not belong to the header above it.")

    def _belongs_to(self, contest: Contest | None, players: int) -> bool:
        if contest is None or self.fixture is None:
            return contest is None and self.fixture is None
        place = self.scheduled
        return (
            self.utilities is not None
            and 0 <= place.a < place.b < len(contest.agents)
            and 0 <= place.block < contest.blocks
            and 0 <= place.game < games_per_block(players)
            and self.seed == place.seed(contest.seed)
            and self.seats == [contest.agents[agent] for agent in place.seats(players)]
        )


def _check_range(name: str, values: Iterable[float | None], least: float, most: float) -> None:
    for value in values:
        if value is not None and not least <= value <= most:
            raise UsageError(f"{name} must be from {least:,} to {most:,}, not {shown(value, 60)}.")


def parse_line(data: object, kind: type[Line]) -> Line:
    """Build a line from JSON data. Fields that a user has added are passed over."""
    import msgspec  # a match that is not recorded need not wait for it

    try:
        return msgspec.convert(_without_foreign_fields(data), kind)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, UsageError):  # one of our own checks, in our own words
            raise error.__cause__ from None
        cause, _, path = str(error).replace("`", "").partition(" - at $.")
        subject = f"The field {path}" if path else "The line"
        raise UsageError(f"{subject} is not valid: {cause[:1].lower()}{cause[1:]}.") from None


def _parse_header(data: dict[str, Any]) -> Header:
    _check_version(data["format"], data.get("version"))
    match data:
        case {"contest": {"sprt": {"normalised": flag} as sprt}}:
            sprt["normalised"] = bool(flag)  # files hold it as it was passed, such as 1 or null
    return parse_line(data, Header)


def _without_foreign_fields(data: object) -> object:
    """Our fields' names are ASCII. A user's may not even be UTF-8, which msgspec would refuse."""
    if not isinstance(data, dict):
        return data
    return {name: _without_foreign_fields(value) for name, value in data.items() if name.isascii()}


class GameFile:
    """An open file of games. It is read a line at a time, and only ever added to."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self.name = file, name
        self._encoding = "utf-8"  # until reading shows otherwise
        self.header: Header | None = None  # the latest one read
        self.line = 0  # the number of the latest line read
        self.cut_off: str | None = None  # a last line that a crash left half written
        self._ends_line = True

    def __iter__(self) -> Iterator[tuple[Header, SavedGame | None]]:
        """Yield each header by itself, and then again with each of its games."""
        self._file.seek(0)
        self._encoding = json.detect_encoding(self._file.read(4))
        self._file.seek(0)
        self.header, self.line = None, 0
        text = io.TextIOWrapper(self._file, self._encoding, errors="surrogateescape", newline="")
        try:
            while line := text.readline(_LONGEST_LINE + 1):
                self.line += 1
                yield from self._read(line)
        except UnicodeError:
            raise self.error("This is not text, or it is damaged.") from None
        except UsageError as flaw:
            raise self.error(flaw) from None
        finally:
            with suppress(ValueError):  # the file is closed already if the reader gave up halfway
                text.detach()

    def _read(self, line: str) -> Iterator[tuple[Header, SavedGame | None]]:
        if len(line) > _LONGEST_LINE:
            raise UsageError(f"The line is past the limit of {_LONGEST_LINE:,} characters.")
        self._ends_line = line.endswith(("\n", "\r"))
        bare = line.strip(f"\0{INVISIBLE}").strip()  # a crash can leave zeros
        if not bare:
            return
        try:
            data = json.loads(bare)
        except (ValueError, RecursionError) as error:
            start = _HEADER_START if self.header is None else "{"
            if not self._ends_line and start.startswith(bare[: len(start)]):
                self.cut_off = line
                return
            if self.header is not None:
                raise _not_json(error) from None
            data = None
        if isinstance(data, dict) and "format" in data:
            self.header = _parse_header(data)
            yield self.header, None
        elif self.header is None:
            raise UsageError(f"This is not a file of games, which begins {_HEADER_START}.")
        else:
            saved = parse_line(data, SavedGame)
            saved.check_against(self.header)
            yield self.header, saved

    def error(self, message: object) -> FormatError:
        return FormatError(f"{self.name}, line {self.line}: {message}")

    def check_appendable(self) -> None:
        if not self._encoding.startswith("utf-8"):
            raise UsageError(f"{self.name} is in {self._encoding}. To add to it, save it as UTF-8.")

    def append(self, lines: list[str]) -> None:
        """Add lines, in place of one that was cut off. The file must have been read to its end."""
        text = "".join(f"{line}\n" for line in lines)
        try:
            end = self._file.seek(0, os.SEEK_END)
            if self.cut_off is not None:
                self._file.truncate(end - len(self.cut_off.encode(errors="surrogateescape")))
            elif not self._ends_line:
                text = f"\n{text}"
            self.cut_off, self._ends_line = None, True
            self._file.write(text.encode())
            self._file.flush()
        except OSError as error:
            raise UsageError(
                f"Cannot write {self.name}: {error.strerror}. Its earlier games are kept."
            ) from None


def _not_json(error: Exception) -> UsageError:
    cause = "it nests too deep, or has too long a number"
    if isinstance(error, json.JSONDecodeError):
        cause = f"column {error.colno}: {error.msg.removesuffix(' at')}"
    return UsageError(f"This is not JSON ({cause}). Mend or delete the line.")


def _check_version(name: object, version: object) -> None:
    if name != _FORMAT:
        raise UsageError(f"The format is {shown(name, 60)}, not {_FORMAT!r}.")
    if version != _VERSION:
        raise UsageError(
            f"The file has version {shown(version, 20)} of the format, and this "
            f"gamesearch reads version {_VERSION}. Upgrade gamesearch."
        )


@contextmanager
def opened(path: AnyPath, mode: Literal["rb", "a+b"] = "rb") -> Iterator[GameFile]:
    """Open a file of games. This takes no lock, so a match can be watched as it runs."""
    try:
        file: BinaryIO = as_path(path).open(mode)
    except OSError as error:
        kind, verb = (FormatError, "read") if mode == "rb" else (UsageError, "write")
        raise kind(f"Cannot {verb} {shown(str(path), 120)}: {error.strerror or error}.") from None
    try:
        if not file.seekable():
            raise UsageError(f"{path} is a pipe or a device. Give an ordinary file.")
        yield GameFile(file, str(path))
    finally:
        with suppress(OSError):  # on a full disk, closing repeats the error of `append`
            file.close()


@contextmanager
def appending(path: AnyPath, patience: float = 0) -> Iterator[GameFile]:
    """Open a file to read and add to, waiting up to `patience` seconds for another writer."""
    from filelock import FileLock, Timeout  # a match that is not recorded need not wait for it

    with opened(path, "a+b") as file, ExitStack() as stack:
        real = as_path(path).resolve()
        try:
            if real.is_file():  # and not a device, such as the one that discards its input
                stack.enter_context(FileLock(real.with_name(f".{real.name}.lock"), patience))
        except Timeout:
            raise UsageError(
                f"Another match or game is writing {path}. Let it end first."
            ) from None
        except OSError as error:
            raise UsageError(f"Cannot lock {path}: {error.filename}: {error.strerror}.") from None
        yield file


def encode_action(rules: Rules[S, A], state: S, action: A) -> Any:
    """The action as JSON data. One that has no such form is saved as its index among the moves."""
    try:
        return _encode(action)
    except _NotDataError:
        offered = offered_in(rules, state)
        return {"#": offered.index(action) if action in offered else None}


def decode_action(rules: Rules[S, A], state: S, data: Any) -> list[A]:
    """A list of the one action that `data` stands for, or an empty list if it is not legal."""

    def first_among(actions: Iterable[A]) -> list[A]:
        return list(islice((a for a in actions if encode_action(rules, state, a) == data), 1))

    offered, sample = offered_in(rules, state), optional_method(rules.game, "sample")
    if offered or sample is None or data == {"#": None}:
        return first_among(offered)
    # The game lists no outcomes, and only it can make one of the right class. So roll for it.
    rng = Random(0)
    rolls = (sample(state, rng) for _ in range(_MOST_ROLLS))
    return first_among(rolls) or _rebuilt(sample(state, rng), data)


def _rebuilt(example: Any, data: Any) -> list[Any]:
    """Build an outcome too rare to be rolled again, if it is a number or a tuple like `example`."""
    if type(example) is type(data) and isinstance(data, int | float | str):
        return [data]
    if not (isinstance(example, tuple) and isinstance(data, list)):
        return []
    fits = len(data) == len(example) or type(example) is tuple
    flat = not any(isinstance(item, list | dict) for item in data)
    return [tuple.__new__(type(example), data)] if fits and flat else []


def digest_of_value(value: object) -> str | None:
    """A digest that equal values share in every process. None if the value has no form as data."""
    try:
        return digest(_encode(value))
    except (_NotDataError, RecursionError):
        return None


def digest(data: object) -> str:
    return blake2b(json.dumps(data).encode(), digest_size=8).hexdigest()


def _encode(value: Any) -> Any:
    if value is None or type(value) in (int, str, bool):
        return value
    if isinstance(value, tuple):
        return [_encode(item) for item in value]
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    kind = type(value).__name__
    if isinstance(value, Enum):
        return {kind: value.name}
    if isinstance(value, bytes):
        return {kind: value.hex()}
    if isinstance(value, frozenset):
        return {kind: sorted(map(_encode, value), key=json.dumps)}
    if (names := eq_fields(type(value))) is not None:
        return {kind: [_encode(getattr(value, name)) for name in names]}
    raise _NotDataError


class _NotDataError(Exception):
    """A value has no form as JSON data."""
