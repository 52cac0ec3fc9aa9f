"""Reading and writing the extensive game (.efg) files of Gambit, a program for game theory.

After a header, a file lists its nodes in preorder. Each is a player's (p), chance's (c) or a
terminal node (t).

    EFG 2 R "A bet" { "Ann" "Bo" }
    p "" 1 1 "" { "bet" "pass" } 0          # name, player, information set, its moves, outcome
    c "" 1 "" { "win" 1/3 "lose" 2/3 } 0    # name, information set, its moves and odds, outcome
    t "" 1 "" { 4, -4 }                     # name, outcome, its payoffs
    t "" 2 "" { -1, 1 }
    t "" 0

An information set is a group of nodes that their mover cannot tell apart. An outcome is a list of
payoffs, which is added to every leaf below its node; outcome 0 pays nothing. Both have a number
and a name, and once one has been described, its number alone may stand for it.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple, TypeVar

from attrs import define

from gamesearch.errors import UsageError, shown
from gamesearch.protocols import CHANCE
from gamesearch.text import counted
from gamesearch.trees import storage
from gamesearch.trees.scanner import Scanner, quote, read_number, token_pattern, unquote
from gamesearch.trees.storage import LEAF, MAX_PLAYERS, NodeTable, Payoffs, exact_text, too_many

_TOKENS = token_pattern()

# Gambit takes only printable ASCII with single spaces inside it, misreads backslashes, and refuses
# two nodes of one name. The writer escapes such text, and says so in the file's comment. The reader
# undoes escapes only in a file with that comment.
_ESCAPES_COMMENT = "gamesearch labels 1: &#233; is character 233, and &#n2; marks a name's 2nd use"
_NEEDS_ESCAPE = re.compile(r"[^ -~]|\\|&(?=#)|\A | \Z|(?<= ) ")
_ESCAPE = re.compile(r"&#(?:(\d{1,7})|n\d+);")

_Item = TypeVar("_Item")
_Move = tuple[str, Fraction | None]  # a label, and a probability if chance makes the move


def is_efg(source: str) -> bool:
    """Gambit's other format, NFG, counts too, so that the reader can explain what is wrong."""
    scanner = Scanner(source, "", _TOKENS)
    return scanner.advance().upper() in ("EFG", "NFG") and scanner.kind == "number"


@define
class _OpenNode:
    start: int
    moves: list[_Move]  # those whose nodes are still to come, with the next one last
    earned: Payoffs  # the sum of the outcomes from the root to here; empty if there are none


class _PlayerSet(NamedTuple):
    start: int  # of its first node
    name: str
    moves: list[_Move]


class EfgReader(Scanner):
    """With `hidden`, a player's information set may have several nodes, and `sets` says which."""

    def __init__(self, source: str, file_name: str, hidden: bool = False) -> None:
        super().__init__(source, file_name, _TOKENS)
        self._hidden = hidden
        self.sets: dict[int, tuple[int, str]] = {}  # each node's, as its number and its name
        self._builder = storage.TableBuilder()
        self._table = self._builder.table
        self._has_escapes = False
        self._open: list[_OpenNode] = []
        self._outcomes: dict[int, Payoffs] = {}
        self._chance_sets: dict[int, list[_Move]] = {}
        self._player_sets: dict[tuple[int, int], _PlayerSet] = {}  # by player and number

    def read(self) -> NodeTable:
        # Counting the lines that start a node is far quicker than reading up to the limit.
        source, limit = self.source, storage.MAX_NODES
        if source.count("\n") > limit and len(re.findall(r'\n[ \t]*[cpt] "', source)) > limit:
            raise too_many("nodes", limit)
        self._read_header()
        self._read_node(("", None), ())
        while self._open:
            parent = self._open[-1]
            if not parent.moves:
                self.item_start = self._open.pop().start
                self._builder.close()
            elif self.kind == "end":
                raise self.error(
                    f"The file ends, but the node at {self.place(parent.start)} still lacks "
                    f"{counted(len(parent.moves), 'branch')}. Add one node for each action.",
                    self.start,
                )
            else:
                self._read_node(parent.moves.pop(), parent.earned)
        if self.kind != "end":
            raise self.expected("nothing after the tree", "Does a node above list too few actions?")
        return self._builder.finish()

    def _read_header(self) -> None:
        if self.token.upper() == "NFG":
            message = "This is a game in strategic form. Only .efg files hold trees."
            raise self.error(message, self.start)
        for allowed in ("EFG",), ("2",), ("R", "D"):
            if self.token.upper() not in allowed:
                raise self.expected(allowed[0], "The file must begin EFG 2 R.")
            self.advance()
        title = self._read_text("the game's title")
        self.item_start = self.start
        read_name = partial(self._read_text, "a player's name")
        names = self._read_list(read_name, MAX_PLAYERS, "players", "The game")
        if self.kind == "quoted" and self._read_text("a comment") == _ESCAPES_COMMENT:
            self._has_escapes = True
            title, *names = map(_unescape, [title, *names])
        table = self._table
        table.title, table.player_names, table.players = title, tuple(names), len(names)

    def _read_node(self, move: _Move, earned: Payoffs) -> None:
        start, kind = self.start, self.token.lower()
        if kind not in ("c", "p", "t"):
            raise self.expected("a node", "Each begins with c, p or t.")
        self.advance()
        name = self._read_text("the node's name")
        if kind == "t":
            payoffs = self._read_outcome(earned) or (Fraction(0),) * self._table.players
            self.item_start = start
            node = self._builder.leaf(payoffs, *move)
        else:
            mover, moves = self._read_chance_set() if kind == "c" else self._read_player_set(start)
            self._open.append(_OpenNode(start, moves[::-1], self._read_outcome(earned)))
            self.item_start = start
            node = self._builder.open(mover, *move)
        if name:  # no move leads to the root, so its name serves as its label
            (self._table.names if node else self._table.labels)[node] = name

    def _read_player_set(self, node_start: int) -> tuple[int, list[_Move]]:
        player = self._read_integer("the player's number")
        if not 1 <= player <= self._table.players:
            raise UsageError(f"There is no player {player}. Use 1 to {self._table.players}.")
        number = self._read_integer("the information set's number")
        known = self._player_sets.get((player, number))
        if known is not None and not self._hidden:
            raise UsageError(
                f"Information set {number}{f' ({shown(known.name, 80)})' if known.name else ''} of "
                f"player {player} ({shown(self._table.player_names[player - 1], 80)}) also holds "
                f"the node at {self.place(known.start)}, so the game has imperfect information. A "
                "tree needs perfect information: give each node a set of its own. To solve the "
                "game as it is, use gamesearch solve FILE, or equilibrium(read(path, hidden=True))."
            )
        if known is None or self.kind == "quoted":
            start, name = self.start, self._read_text("the information set's name")
            if known is None or self.token == "{":
                moves = self._read_list(self._read_action, storage.MAX_NODES, "actions")
                known = self._player_sets.setdefault(
                    (player, number), _PlayerSet(node_start, name, moves)
                )
                if known.moves != moves:
                    raise self.error(
                        f"Information set {number} of player {player} had other actions at "
                        f"{self.place(known.start)}. List the same ones, in the same order.",
                        start,
                    )
        if self._hidden:
            self.sets[len(self._table.movers)] = number, known.name
        return player - 1, known.moves

    def _read_action(self) -> _Move:
        return self._read_text("an action's name"), None

    def _read_chance_set(self) -> tuple[int, list[_Move]]:
        start, number = self.start, self._read_integer("the information set's number")
        if number in self._chance_sets and self.kind != "quoted":
            return CHANCE, self._chance_sets[number]
        self._read_text("the information set's name")
        listed = self._read_list(self._read_chance_move, storage.MAX_NODES, "outcomes")
        labels, odds = zip(*listed, strict=True)
        rounding = min(len(odds) * 1e-6, 1e-4)  # Gambit has long rounded each to six places
        moves: list[_Move] = list(zip(labels, storage.normalise(list(odds), rounding), strict=True))
        if self._chance_sets.setdefault(number, moves) != moves:
            message = f"Chance's information set {number} had other outcomes before."
            raise self.error(f"{message} Give this node a number of its own.", start)
        return CHANCE, moves

    def _read_chance_move(self) -> tuple[str, Fraction]:
        label = self._read_text("an outcome's name")
        odds = storage.check_probability(self._read_number("a probability"))
        if self._at_comma_before_digit():
            raise self.ambiguous_comma(self.start)
        return label, odds

    def _read_outcome(self, earned: Payoffs) -> Payoffs:
        """Read a node's outcome, and return its payoffs added to those already `earned`."""
        start, number = self.start, self._read_integer("the outcome's number")
        if self.kind == "quoted":
            if number == 0:
                raise UsageError("Outcome 0 means no payoffs. Number this outcome from 1.")
            self.advance()
            payoffs = self._read_payoffs()
            if self._outcomes.setdefault(number, payoffs) != payoffs:
                message = f"Outcome {number} had other payoffs before. Give this one a new number."
                raise self.error(message, start)
        if number == 0:
            return earned
        if number not in self._outcomes:
            raise UsageError(f'Outcome {number} has no payoffs yet. Add "name" {{ payoffs }}.')
        payoffs = self._outcomes[number]
        if not earned:
            return payoffs
        return tuple(storage.check_size(a + b) for a, b in zip(earned, payoffs, strict=True))

    def _read_payoffs(self) -> Payoffs:
        start, players = self.start, self._table.players
        payoffs, doubtful_commas = list[Fraction](), list[int]()
        if not self.accept("{"):
            raise self.expected("{", "Payoffs go in curly brackets.")
        while not self.accept("}"):
            if len(payoffs) > 2 * MAX_PLAYERS:  # twice, as decimal commas would double the count
                raise too_many("payoffs", MAX_PLAYERS, "This outcome")
            payoffs.append(self._read_number("a payoff or }"))
            if self._at_comma_before_digit():
                doubtful_commas.append(self.start)
            self.accept(",")
        # Spaces also separate payoffs, so `{ 1,2 }` is two of them but `{ 0,5 1 }` is in doubt.
        if doubtful_commas and (len(payoffs) > players or len(doubtful_commas) < len(payoffs) - 1):
            inside = self.source[start + 1 : self.source.index("}", start)]
            if len(inside.split()) > 1:
                raise self.ambiguous_comma(doubtful_commas[0])
        if len(payoffs) != players:
            raise self.error(
                f"This outcome has {counted(len(payoffs), 'payoff')}, but the game has "
                f"{counted(players, 'player')}. Give one for each.",
                start,
            )
        return tuple(payoffs)

    def _read_list(
        self, read_item: Callable[[], _Item], limit: int, noun: str, owner: str = "This node"
    ) -> list[_Item]:
        """Read one or more items in curly brackets. Commas between them are optional."""
        if not self.accept("{"):
            raise self.expected("{", "A list goes in curly brackets.")
        items: list[_Item] = []
        while not (items and self.accept("}")):
            if len(items) == limit:
                raise too_many(noun, limit, owner)
            items.append(read_item())
            self.accept(",")
        return items

    def _read_text(self, wanted: str) -> str:
        if self.kind != "quoted":
            raise self.expected(wanted, 'Put it between straight quotes, or write "".')
        text = unquote(self.advance())
        return _unescape(text) if self._has_escapes else text

    def _read_integer(self, wanted: str) -> int:
        self.item_start = self.start
        if not (self.token.isdecimal() and len(self.token) < 20):
            raise self.expected(wanted, "Write a whole number, 0 or more.")
        return int(self.advance())

    def _read_number(self, wanted: str) -> Fraction:
        self.item_start = self.start
        if self.kind != "number":
            raise self.expected(wanted, "Write numbers as 2, -0.5 or 1/3.")
        return read_number(self.advance())

    def _at_comma_before_digit(self) -> bool:
        return self.token == "," and self.source[self.start + 1 : self.start + 2].isdigit()


def write_efg(table: NodeTable) -> str:
    """Every inner node gets an information set of its own, and every leaf an outcome."""
    comment = ""

    def escaped(text: str, use: int = 1) -> str:
        nonlocal comment
        safe = _NEEDS_ESCAPE.sub(lambda found: f"&#{ord(found[0])};", text)
        safe += f"&#n{use};" if text and use > 1 else ""
        if safe != text:
            comment = _ESCAPES_COMMENT
        return quote(safe)

    lines, nodes_of, uses_of = list[str](), Counter[int](), Counter[str]()
    for node, mover in enumerate(table.movers):
        name = (table.names if node else table.labels).get(node, "")
        uses_of[name] += 1
        nodes_of[mover] += 1
        name, number = escaped(name, uses_of[name]), nodes_of[mover]
        if mover == LEAF:
            payoffs = ", ".join(map(exact_text, table.leaves[node]))
            lines.append(f't {name} {number} "" {{ {payoffs} }}')
            continue
        moves = " ".join(
            escaped(table.labels.get(child, ""))
            + (f" {exact_text(table.odds[child])}" if mover == CHANCE else "")
            for child in table.children[node]
        )
        head = f"c {name}" if mover == CHANCE else f"p {name} {mover + 1}"
        lines.append(f'{head} {number} "" {{ {moves} }} 0')
    title, players = escaped(table.title), " ".join(map(escaped, table.names_of_players()))
    return "\n".join([f"EFG 2 R {title} {{ {players} }}", quote(comment), "", *lines])


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1] is None:
            return ""
        return chr(int(found[1])) if int(found[1]) <= sys.maxunicode else found[0]

    return _ESCAPE.sub(character, text)
