"""Reading the text notation: `max(left = chance(0.9: min(2, 2), 10%: 3), right = 4)`."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from gamesearch.errors import FormatError, UsageError
from gamesearch.protocols import CHANCE
from gamesearch.trees import limits
from gamesearch.trees.commas import Commas, CommaWatch
from gamesearch.trees.layout import LEAF, Layout, Payoffs, probability
from gamesearch.trees.numerals import read_number
from gamesearch.trees.reader import Reader
from gamesearch.trees.scanner import (
    BLANK,
    COMMENT,
    ON_THE_LINE,
    QUOTED,
    token_pattern,
    unquoted,
)

_CURLY = r"[\u201c\u201e][^\u201c\u201d\n]*[\u201c\u201d]|['\u2018][^'\u2019\n]*['\u2019]"
_WORDS = rf"[^\W\d](?:[^\s,;:=#()\[\]{{}}\"]|{ON_THE_LINE}){{0,200}}|\w+"
_TOKENS = token_pattern(rf"(?P<label>{QUOTED}|{_CURLY}|{_WORDS}){ON_THE_LINE}*=|")
_DECIMAL_COMMA = re.compile(r"\d,\d+\s*[,)]")  # with no label after it, unlike the number before
_MOVERS = {"max": 0, "min": 1, "chance": CHANCE, "payoffs": LEAF}
_NODE = "a number, or max(...), min(...) or chance(...)"


class _Open(NamedTuple):
    mover: int
    start: int
    commas: Commas


class NotationReader(Reader):
    def __init__(self, source: str, name: str) -> None:
        super().__init__(_TOKENS, source, name)
        self._watch = CommaWatch(self.scanner)
        self._path: list[_Open] = []

    def _is_huge(self, source: str) -> bool:
        if source.count(",") + source.count("(") <= limits.MOST_NODES:
            return False
        bare = re.sub(rf"{QUOTED}|{COMMENT}|(?i:payoffs)\s*\([^()]*\)", "0", source)
        trailing = len(re.findall(r",[\s0]*\)", bare))
        return bare.count(",") - trailing + bare.count("(") > limits.MOST_NODES

    def _read(self) -> Layout:
        scanner, path = self.scanner, self._path
        while True:
            if self._read_branch():
                continue
            while path and not self._another_item(path[-1]):
                self.blamed = path.pop().start
                self._builder.close()
            if not path:
                break
        if scanner.kind != "end":
            if re.fullmatch(r"\d,\d", scanner.source[scanner.start - 1 : scanner.start + 2]):
                raise self._watch.ambiguous(scanner.start)
            mend = "Remove it." if scanner.text == ")" else "A text holds one tree."
            raise scanner.expected("nothing after the tree", mend)
        self._watch.finish()
        return self._builder.finish()

    def _read_branch(self) -> bool:
        """Read a leaf, or the start of an inner node (True), with any probability and label."""
        scanner = self.scanner
        label, odds = self._read_label(), None
        while scanner.kind == "number":
            self.blamed, text = scanner.start, scanner.advance()
            if scanner.text != ":":
                if label and _DECIMAL_COMMA.match(scanner.source, scanner.start - 1):
                    raise self._watch.ambiguous(scanner.start)
                self._builder.leaf(_zero_sum(text), label, odds)
                return False
            odds = self._probability(text, repeated=odds is not None)
            scanner.advance()
            label = label or self._read_label()

        self.blamed, word = scanner.start, scanner.text.lower()
        mover = self._read_mover()
        if not scanner.take("("):
            raise scanner.expected(f"( after {word}", "Put its branches in round brackets.")
        opened = _Open(mover, self.blamed, Commas())
        if scanner.text == ")":
            raise UsageError(f"This {word} is empty. Put at least one number or node in it.")
        if mover == LEAF:
            self._builder.leaf(self._read_payoffs(opened), label, odds)
            return False
        self._builder.open(mover, label, odds, minimises=word == "min")
        self._path.append(opened)
        return True

    def _read_label(self) -> str:
        if self.scanner.kind != "label":
            return ""
        text = self.scanner.advance()
        return re.sub(f"{BLANK}+", " ", text).strip() if re.match(r"\w", text) else unquoted(text)

    def _read_mover(self) -> int:
        scanner = self.scanner
        word = scanner.text.lower() if scanner.kind == "word" else ""
        if word in _MOVERS:
            scanner.advance()
            return _MOVERS[word]
        if not (seat := re.fullmatch(r"player(\d{1,9})", word)):
            raise self._not_a_node()
        if not 1 <= int(seat[1]) <= limits.MOST_PLAYERS:
            raise UsageError(f"Number the players from player1 to player{limits.MOST_PLAYERS}.")
        scanner.advance()
        return int(seat[1]) - 1

    def _read_payoffs(self, opened: _Open) -> Payoffs:
        payoffs: list[Fraction] = []
        while not payoffs or self._another_item(opened):
            if self.scanner.kind != "number":
                raise self.scanner.expected("a payoff", "Write payoffs(1, 2), a number a player.")
            if len(payoffs) > 2 * limits.MOST_PLAYERS:
                raise limits.too_many_payoffs()
            payoffs.append(_zero_sum(self.scanner.advance())[0])
        return tuple(payoffs)

    def _probability(self, text: str, *, repeated: bool) -> Fraction:
        layout, comma = self._builder.layout, self.blamed - 1
        after_digit = self._path and self._path[-1].commas.between_digits == comma
        if (
            after_digit
            and len(layout.movers) - 1 not in layout.odds
            and text.rstrip("% ").isdigit()
        ):
            raise self._watch.ambiguous(comma)  # `0,5:`, with its 0 just read as a leaf
        if not self._path or self._path[-1].mover != CHANCE:
            raise UsageError(
                "Only the branches of a chance node have probabilities. For a label, write = "
                "in place of the colon."
            )
        if repeated:
            raise UsageError("This branch has two probabilities. Is a comma or a value missing?")
        return probability(read_number(text))

    def _another_item(self, opened: _Open) -> bool:
        """Read a comma (True), or the end of the list."""
        scanner = self.scanner
        offset = scanner.start
        if scanner.take(",") and scanner.text != ")":
            self._watch.saw(opened.commas, offset)
            return True
        if scanner.take(")"):
            self._watch.close(opened.commas)
            return False
        if scanner.kind == "end":
            raise scanner.error("This node is never closed. Add a ) at its end.", opened.start)
        raise scanner.expected(
            "a comma or )", "Put commas between branches, and write decimals with a point."
        )

    def _not_a_node(self) -> FormatError:
        scanner = self.scanner
        if scanner.kind == "end":
            return scanner.expected(_NODE, "Complete the tree, as in max(min(3, 12), min(2, 4)).")
        if scanner.kind == "label":
            return scanner.expected(_NODE, "A branch has one label. Is a comma missing?")
        if scanner.kind in ("word", "quoted"):
            return scanner.expected(_NODE, "If it is a label, follow it with = and the branch.")
        if scanner.text == ",":
            return scanner.expected(_NODE, "Remove the comma, or put a value before it.")
        return scanner.expected(_NODE, "Remove it, or put # before a comment.")


@lru_cache(maxsize=4096)
def _zero_sum(text: str) -> Payoffs:
    if text.endswith("%"):
        raise UsageError(
            f"{text} stands where a value should. If it is a probability, follow it with a colon."
        )
    value = read_number(text)
    return value, -value
