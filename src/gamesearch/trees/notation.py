"""The text notation for trees, which is made to be typed by hand.

    max(
      left = chance(0.9: min(2, 5), 10%: 3),  # a branch may have a probability and a label
      right = 4,
    )

Nested lists, such as `[[3, 12], [2, 4]]`, are Max and Min in turn. A game that is not zero-sum
names its movers, and gives every player's payoff at each leaf: `player2(payoffs(1, 2), ...)`.

The reader comes first, then its check that no comma is a decimal comma, and then the writer.
"""

import re
from fractions import Fraction
from functools import lru_cache

from attrs import define

from gamesearch.errors import UsageError
from gamesearch.protocols import CHANCE
from gamesearch.trees import scanner, storage
from gamesearch.trees.scanner import BLANK, COMMENT, QUOTED, Scanner, quote, read_number, unquote
from gamesearch.trees.storage import (
    LEAF,
    LIST,
    MAX_PLAYERS,
    NodeTable,
    Payoffs,
    exact_text,
    too_many,
)

# A label stands before an = on the same line. It is in quotes of any style, or else bare words.
_SPACE = rf"[^\S{scanner.LINE_BREAKS}]"
_OTHER_QUOTES = r"[\u201c\u201e][^\u201c\u201d\n]*[\u201c\u201d]|['\u2018][^'\u2019\n]*['\u2019]"
_WORDS = rf"[^\W\d](?:[^\s,;:=#()\[\]{{}}\"]|{_SPACE}){{0,200}}|\w+"
_TOKENS = scanner.token_pattern(rf"(?P<label>{QUOTED}|{_OTHER_QUOTES}|{_WORDS}){_SPACE}*=|")

# These help to tell a decimal comma from a comma between two numbers.
_UNLABELLED_DIGITS = re.compile(r"\d,\d+\s*[,)\]]")  # in `left = 2,5)`, the 5 has no label
_PADDED = re.compile(r"0\d")  # as in 1,000 or 0,05
_SPACED_NUMBER = re.compile(r"\s+[-+]?\d")

_MOVERS = {"max": 0, "min": 1, "chance": CHANCE, "payoffs": LEAF, "[": LIST}
_ADVICE = {  # for what stands where a node should, by its kind or its text
    "end": "Complete the tree, as in max(min(3, 12), min(2, 4)) or [[3, 12], [2, 4]].",
    "label": "A branch has one label. Is a comma missing?",
    "word": "If it is a label, follow it with = and the branch. A leaf is a finite number.",
    "quoted": "If it is a label, follow it with = and the branch. A number takes no quotes.",
    ",": "Remove the comma, or put a value before it.",
    "(": "Put max, min or chance before it, or write a list in square brackets. For a leaf with "
    "each player's payoff, write payoffs(1, 2, 6) below movers such as player1(...).",
    "{": "Write a list in square brackets, and a label as in [a = 3, b = 5].",
    "'": "If it begins a label, follow the label with = and the branch.",
}
_OTHER_ADVICE = "Remove it, or put # before a comment."
_MAX_INDENT = 20  # levels; without a limit, a deep tree's text would be nearly all spaces


@define
class _Brackets:
    """A node whose closing bracket is still to come, and the commas seen in it so far."""

    mover: int
    start: int
    commas: int = 0
    has_spaced_comma: bool = False
    comma_between_digits: int | None = None  # the offset of the first one

    @property
    def closer(self) -> str:
        return "]" if self.mover == LIST else ")"


class NotationReader(Scanner):
    """Keeps the open brackets on a stack of its own, as recursion would fail on a deep tree."""

    def __init__(self, source: str, file_name: str) -> None:
        super().__init__(source, file_name, _TOKENS)
        self._builder = storage.TableBuilder()
        self._open: list[_Brackets] = []
        self._commas = _CommaCheck(self)

    def read(self) -> NodeTable:
        _refuse_huge(self.source)
        self._read_branch()
        while self._open:
            if self._has_another_item(self._open[-1]):
                self._read_branch()
            else:
                self.item_start = self._open.pop().start
                self._builder.close()
        if self.kind != "end":
            if re.fullmatch(r"\d,\d", self.source[self.start - 1 : self.start + 2]):
                raise self.ambiguous_comma(self.start)
            advice = (
                "Remove it." if self.token in (")", "]", ";", ".") else "A text holds one tree."
            )
            raise self.expected("nothing after the tree", advice)
        self._commas.finish()
        return self._builder.finish()

    def _read_branch(self) -> None:
        """Read as far as the next leaf, and open every node on the way down to it."""
        while True:
            label, odds = self._read_label(), None
            while self.kind == "number":  # it is a probability if a colon follows, or else a leaf
                self.item_start, number = self.start, self.advance()
                if self.token != ":":
                    if label and _UNLABELLED_DIGITS.match(self.source, self.start - 1):
                        raise self.ambiguous_comma(self.start)
                    self._builder.leaf(_zero_sum_payoffs(number), label, odds)
                    return
                odds = self._probability(number, is_second=odds is not None)
                self.advance()
                label = label or self._read_label()

            self.item_start, word = self.start, self.token.lower()
            brackets = _Brackets(self._mover(word), self.start)
            self.advance()
            if brackets.mover == LIST:
                word = "list"
            elif not self.accept("("):
                raise self.expected(f"( after {word}", "Put its branches in round brackets.")
            if self.token == brackets.closer:
                raise UsageError(f"This {word} is empty. Put at least one number or node in it.")
            if brackets.mover == LEAF:
                self._builder.leaf(self._read_payoffs(brackets), label, odds)
                return
            self._builder.open(brackets.mover, label, odds, is_named=word in ("max", "min"))
            self._open.append(brackets)

    def _read_label(self) -> str:
        if self.kind != "label":
            return ""
        text = self.advance()
        return re.sub(f"{BLANK}+", " ", text).strip() if re.match(r"\w", text) else unquote(text)

    def _read_payoffs(self, brackets: _Brackets) -> Payoffs:
        payoffs: list[Fraction] = []
        while not payoffs or self._has_another_item(brackets):
            if self.kind != "number":
                raise self.expected("a payoff", "Give each player a number, as in payoffs(1, 2).")
            if len(payoffs) > 2 * MAX_PLAYERS:  # twice, as decimal commas would double the count
                raise too_many("payoffs", MAX_PLAYERS, "This leaf")
            payoffs.append(_zero_sum_payoffs(self.advance())[0])
        return tuple(payoffs)

    def _has_another_item(self, brackets: _Brackets) -> bool:
        """Read the comma before another item, or else the closing bracket."""
        comma, closer = self.start, brackets.closer
        if self.accept(",") and self.token not in (")", "]"):
            self._commas.add(brackets, comma)
            return True
        if self.accept(closer):
            self._commas.close(brackets)
            return False
        if self.kind == "end":
            advice = f"Add a {closer} at its end."
            raise self.error(f"This node is never closed. {advice}", brackets.start)
        advice = "Put commas between branches, and write decimals with a point."
        if self.token in (")", "]"):
            advice = f"The node that starts at {self.place(brackets.start)} is still open."
        raise self.expected(f"a comma or {closer}", advice)

    def _mover(self, word: str) -> int:
        if self.kind in ("word", "mark") and word in _MOVERS:
            return _MOVERS[word]
        if self.kind == "word" and (player := re.fullmatch(r"player(\d{1,9})", word)):
            if not 1 <= int(player[1]) <= MAX_PLAYERS:
                raise UsageError(f"Number the players from player1 to player{MAX_PLAYERS}.")
            return int(player[1]) - 1
        advice = _ADVICE.get(word if self.kind in ("mark", "other") else self.kind, _OTHER_ADVICE)
        raise self.expected("a number, a list, or max(...), min(...) or chance(...)", advice)

    def _probability(self, number: str, *, is_second: bool) -> Fraction:
        table, comma = self._builder.table, self.item_start - 1
        # In `chance(0,5: 1)`, the 0 has just been read as a leaf with no probability.
        follows_digit = self._open and self._open[-1].comma_between_digits == comma
        follows_odds = len(table.movers) - 1 in table.odds
        if follows_digit and not follows_odds and number.rstrip("% ").isdigit():
            raise self.ambiguous_comma(comma)
        if not self._open or self._open[-1].mover != CHANCE:
            raise UsageError(
                "Only the branches of a chance node have probabilities. For a label, write = "
                "in place of the colon."
            )
        if is_second:
            raise UsageError("This branch has two probabilities. Is a comma or a value missing?")
        return storage.check_probability(read_number(number))


def _refuse_huge(source: str) -> None:
    """Count the nodes by their commas and brackets, which is far quicker than reading them."""
    if sum(map(source.count, ",([")) > storage.MAX_NODES:
        bare = re.sub(rf"{QUOTED}|{COMMENT}|(?i:payoffs)\s*\([^()]*\)", "0", source)
        trailing_commas = len(re.findall(r",[\s0]*[)\]]", bare))
        if sum(map(bare.count, ",([")) - trailing_commas > storage.MAX_NODES:
            raise too_many("nodes", storage.MAX_NODES)


@lru_cache(maxsize=4096)  # so that equal leaves share one tuple
def _zero_sum_payoffs(number: str) -> Payoffs:
    if number.endswith("%"):
        raise UsageError(
            f"{number} stands where a value should. If it is a probability, follow it with a colon."
        )
    value = read_number(number)
    return value, -value


@define
class _CommaCheck:
    """Refuses a comma between digits if the writer may have meant it as a decimal point.

    The other commas are the evidence. `min(3,12,8)` is three numbers, as its writer never puts a
    space after a comma. The writer of `min(0,5, 1,5)` sometimes does, so that is refused.
    """

    scanner: Scanner
    unspaced_commas: int = 0
    has_spaced_numbers: bool = False  # as in `2, 3`
    lone_comma: int | None = None  # between digits, and the only comma in its brackets

    def add(self, brackets: _Brackets, comma: int) -> None:
        source = self.scanner.source
        brackets.commas += 1
        follows_digit, after = source[comma - 1].isdigit(), source[comma + 1 : comma + 2]
        if after.isspace():
            brackets.has_spaced_comma = True
            if follows_digit and not self.has_spaced_numbers:
                self.has_spaced_numbers = bool(_SPACED_NUMBER.match(source, comma + 1))
        else:
            self.unspaced_commas += 1
            if follows_digit and after == "0" and _PADDED.match(source, comma + 1):
                raise self.scanner.ambiguous_comma(comma)
            if follows_digit and after.isdigit() and brackets.comma_between_digits is None:
                brackets.comma_between_digits = comma
        if brackets.has_spaced_comma and brackets.comma_between_digits is not None:
            raise self.scanner.ambiguous_comma(brackets.comma_between_digits)

    def close(self, brackets: _Brackets) -> None:
        if brackets.commas == 1 and brackets.comma_between_digits is not None:
            self.lone_comma = brackets.comma_between_digits

    def finish(self) -> None:
        """The brackets of `min(0,5)` hold no other comma, so judge it by the rest of the text."""
        if self.lone_comma is None or self.unspaced_commas > 1:
            return
        if self.has_spaced_numbers or self.scanner.digits_around(self.lone_comma)[0] == "0":
            raise self.scanner.ambiguous_comma(self.lone_comma)


def write_notation(table: NodeTable) -> str:
    """A node with only leaves below it takes one line. Other nodes give each branch a line."""
    pieces: list[str] = []
    closers: list[str] = []  # the text that will end each open node
    for node, parent, level in table.preorder():
        while len(closers) > level:
            pieces.append(closers.pop())
        if node:
            comma, space = ("", "") if node == parent + 1 else (",", " ")
            pieces.append(comma + (space if closers[-1] == ")" else _new_line(level)))
        if node in table.odds:
            pieces.append(f"{exact_text(table.odds[node])}: ")
        if label := table.labels.get(node):
            is_plain = label.isascii() and label.isidentifier()
            pieces.append(f"{label if is_plain else quote(label)} = ")
        if table.movers[node] != LEAF:
            pieces.append(f"{table.kind(node)}(")
            fits_one_line = all(table.movers[child] == LEAF for child in table.children[node])
            closers.append(")" if fits_one_line else _new_line(level) + ")")
        elif table.zero_sum:
            pieces.append(exact_text(table.leaves[node][0]))
        else:
            pieces.append(f"payoffs({', '.join(map(exact_text, table.leaves[node]))})")
    pieces.extend(reversed(closers))
    return "".join(pieces)


def _new_line(level: int) -> str:
    return "\n" + "  " * min(level, _MAX_INDENT)
