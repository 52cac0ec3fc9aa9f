"""Reading Gambit's extensive game (.efg) files."""

import re
import sys
from fractions import Fraction
from typing import NamedTuple

from gamesearch.errors import UsageError, shown
from gamesearch.protocols import CHANCE
from gamesearch.text import counted
from gamesearch.trees import limits
from gamesearch.trees.commas import CommaWatch
from gamesearch.trees.layout import Layout, Payoffs, probability, scaled_to_one
from gamesearch.trees.numerals import read_number, sized
from gamesearch.trees.reader import Reader
from gamesearch.trees.scanner import Scanner, token_pattern, unquoted

_TOKENS = token_pattern()
_ROUNDING = 1e-6  # of each probability: Gambit has long written six decimal places
_MOST_ROUNDING = 1e-4

# The comment of a file that was written with escapes. Other files' labels are read as they stand.
ESCAPES_COMMENT = "gamesearch labels 1: &#233; is character 233, and &#n2; marks a name's 2nd use"
_ESCAPE = re.compile(r"&#(?:(\d{1,7})|n\d+);")

Move = tuple[str, Fraction | None]


class _Open(NamedTuple):
    start: int
    moves: list[Move]  # those still to read, last first
    gained: Payoffs  # on the way here, this node included


def is_efg(source: str) -> bool:
    scanner = Scanner(_TOKENS, source, "")
    return scanner.advance().upper() in ("EFG", "NFG") and scanner.kind == "number"


def _unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1] is None:
            return ""
        return chr(int(found[1])) if int(found[1]) <= sys.maxunicode else found[0]

    return _ESCAPE.sub(character, text)


class EfgReader(Reader):
    def __init__(self, source: str, name: str) -> None:
        super().__init__(_TOKENS, source, name)
        self._has_escapes = False
        self._path: list[_Open] = []
        self._outcomes: dict[int, Payoffs] = {}
        self._lotteries: dict[int, list[Move]] = {}
        self._decisions: dict[tuple[int, int], tuple[int, str]] = {}

    def _is_huge(self, source: str) -> bool:
        many_lines = source.count("\n") > limits.MOST_NODES
        return many_lines and len(re.findall(r'\n[ \t]*[cpt] "', source)) > limits.MOST_NODES

    def _read(self) -> Layout:
        scanner, path = self.scanner, self._path
        self._read_prologue()
        self._read_node(("", None), ())
        while path:
            if not path[-1].moves:
                self.blamed = path.pop().start
                self._builder.close()
            elif scanner.kind == "end":
                raise scanner.error(
                    f"The file ends, but the node at {scanner.place(path[-1].start)} still lacks "
                    f"{counted(len(path[-1].moves), 'branch')}. Add one node for each action."
                )
            else:
                self._read_node(path[-1].moves.pop(), path[-1].gained)
        if scanner.kind != "end":
            raise scanner.expected(
                "nothing after the tree", "Does a node above list too few actions?"
            )
        return self._builder.finish()

    def _read_prologue(self) -> None:
        scanner, layout = self.scanner, self._builder.layout
        if scanner.text.upper() == "NFG":
            raise scanner.error("This is a game in strategic form. Only .efg files hold trees.")
        for allowed in ("EFG",), ("2",), ("R", "D"):
            if scanner.text.upper() not in allowed:
                raise scanner.expected(allowed[0], "The file must begin EFG 2 R.")
            scanner.advance()
        layout.title = self._text("the game's title")
        self.blamed = scanner.start
        names = self._moves("a player's name", False, limits.MOST_PLAYERS)
        layout.player_names, layout.players = tuple(name for name, _ in names), len(names)
        if scanner.kind == "quoted" and self._text("a comment") == ESCAPES_COMMENT:
            self._has_escapes = True
            layout.title = _unescaped(layout.title)
            layout.player_names = tuple(map(_unescaped, layout.player_names))

    def _read_node(self, move: Move, gained: Payoffs) -> None:
        scanner, builder = self.scanner, self._builder
        start, kind = scanner.start, scanner.text.lower()
        if kind not in ("c", "p", "t"):
            raise scanner.expected("a node", "Each begins with c, p or t.")
        scanner.advance()
        name = self._text("the node's name")
        if kind == "t":
            payoffs = self._add_outcome(gained) or (Fraction(0),) * builder.layout.players
            self.blamed = start
            node = builder.leaf(payoffs, *move)
        else:
            mover, moves = self._chance_set() if kind == "c" else self._player_set(start)
            self._path.append(_Open(start, moves[::-1], self._add_outcome(gained)))
            self.blamed = start
            node = builder.open(mover, *move)
        if name:
            # No move leads to the root, so its name is its label.
            (builder.layout.names if node else builder.layout.labels)[node] = name

    def _player_set(self, start: int) -> tuple[int, list[Move]]:
        scanner, layout = self.scanner, self._builder.layout
        player = self._integer("the player's number")
        if not 1 <= player <= layout.players:
            raise UsageError(f"There is no player {player}. Use 1 to {layout.players}.")
        number = self._integer("the information set's number")
        if (player, number) in self._decisions:
            first, name = self._decisions[player, number]
            raise UsageError(
                f"Information set {number}{f' ({shown(name, 80)})' if name else ''} of player "
                f"{player} ({shown(layout.player_names[player - 1], 80)}) also holds the node at "
                f"{scanner.place(first)}, so the game has imperfect information. A tree needs "
                "perfect information: give each node a set of its own."
            )
        self._decisions[player, number] = start, self._text("the information set's name")
        return player - 1, self._moves("an action's name", False)

    def _chance_set(self) -> tuple[int, list[Move]]:
        number = self._integer("the information set's number")
        start, known = self.blamed, self._lotteries.get(number)
        if known is not None and self.scanner.kind != "quoted":
            return CHANCE, known
        self._text("the information set's name")
        moves = self._moves("an outcome's name", True)
        odds = [odds or Fraction(0) for _, odds in moves]
        odds = scaled_to_one(odds, min(len(odds) * _ROUNDING, _MOST_ROUNDING))
        moves = [(name, each) for (name, _), each in zip(moves, odds, strict=True)]
        if self._lotteries.setdefault(number, moves) != moves:
            raise self.scanner.error(
                f"Chance's information set {number} had other outcomes before. Give this node a "
                "number of its own.",
                start,
            )
        return CHANCE, moves

    def _moves(self, wanted: str, with_odds: bool, most: int = limits.MOST_NODES) -> list[Move]:
        scanner = self.scanner
        if not scanner.take("{"):
            raise scanner.expected("{", "A list goes in curly brackets.")
        moves: list[Move] = []
        while not (moves and scanner.take("}")):
            if len(moves) == most:
                items = "players" if most == limits.MOST_PLAYERS else "nodes"
                raise UsageError(f"The game has over {most:,} {items}, the limit.")
            name = self._text(wanted)
            moves.append((name, probability(self._number("a probability")) if with_odds else None))
            comma = scanner.start
            if scanner.take(",") and with_odds and scanner.source[comma + 1 : comma + 2].isdigit():
                raise CommaWatch(scanner).ambiguous(comma)
        return moves

    def _add_outcome(self, gained: Payoffs) -> Payoffs:
        number = self._integer("the outcome's number")
        start = self.blamed
        if self.scanner.kind == "quoted":
            if number == 0:
                raise UsageError("Outcome 0 means no payoffs. Number this outcome from 1.")
            self.scanner.advance()
            payoffs = self._payoffs()
            if self._outcomes.setdefault(number, payoffs) != payoffs:
                raise self.scanner.error(
                    f"Outcome {number} had other payoffs before. Give this one a new number.",
                    start,
                )
        if number == 0:
            return gained
        if number not in self._outcomes:
            raise UsageError(f'Outcome {number} has no payoffs yet. Add "name" {{ payoffs }}.')
        payoffs = self._outcomes[number]
        if not gained:
            return payoffs
        return tuple(sized(old + new) for old, new in zip(gained, payoffs, strict=True))

    def _payoffs(self) -> Payoffs:
        scanner, players = self.scanner, self._builder.layout.players
        start, payoffs, tight = scanner.start, list[Fraction](), list[int]()
        if not scanner.take("{"):
            raise scanner.expected("{", "Payoffs go in curly brackets.")
        while not scanner.take("}"):
            if len(payoffs) > 2 * limits.MOST_PLAYERS:  # twice, to see any decimal commas first
                raise limits.too_many_payoffs()
            payoffs.append(self._number("a payoff or }"))
            comma = scanner.start
            if scanner.take(",") and scanner.source[comma + 1 : comma + 2].isdigit():
                tight.append(comma)
        # Spaces part payoffs too, so a tight comma beside one may be a decimal comma.
        if tight and (len(payoffs) > players or len(tight) < len(payoffs) - 1):
            inside = scanner.source[start + 1 : scanner.source.index("}", start)]
            if len(inside.split()) > 1:
                raise CommaWatch(scanner).ambiguous(tight[0])
        if len(payoffs) != players:
            raise scanner.error(
                f"This outcome has {counted(len(payoffs), 'payoff')}, but the game has "
                f"{counted(players, 'player')}. Give one for each.",
                start,
            )
        return tuple(payoffs)

    def _text(self, wanted: str) -> str:
        if self.scanner.kind != "quoted":
            raise self.scanner.expected(wanted, 'Put it between straight quotes, or write "".')
        text = unquoted(self.scanner.advance())
        return _unescaped(text) if self._has_escapes else text

    def _integer(self, wanted: str) -> int:
        self.blamed, text = self.scanner.start, self.scanner.text
        if not (text.isdecimal() and len(text) < 20):
            raise self.scanner.expected(wanted, "Write a whole number, 0 or more.")
        return int(self.scanner.advance())

    def _number(self, wanted: str) -> Fraction:
        self.blamed = self.scanner.start
        if self.scanner.kind != "number":
            raise self.scanner.expected(wanted, "Write numbers as 2, -0.5 or 1/3.")
        return read_number(self.scanner.advance())
