"""Text for people to read: users' own text made safe to print, plurals, lists and tables."""

import re
import textwrap
from collections.abc import Container, Sequence
from html import escape

WIDTH = 80  # of a terminal, unless its owner has widened it
_MOST_LISTED = 30

# What pasted or joined text brings with it: characters of no width, and DOS's end of file.
INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff\x1a"

# Control characters, line breaks, changes of writing direction, and what XML cannot hold.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)


def printable(text: str) -> str:
    """One line that no terminal takes as a command: unsafe characters become escapes."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs()) for line in re.split(r"\r?\n", text))


def counted(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("ch", "s", "sh")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_LISTED
    comma = "; " if any("," in name for name in names) else ", "
    return comma.join(names[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def cells(text: str) -> int:
    """How wide the text is on a terminal, where a Chinese character, for one, takes two cells."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # most programs need not wait for Rich

    return cell_len(text)


def shortened(text: str, width: int) -> str:
    if cells(text) <= width:
        return text
    text = text[: width - 3]
    while cells(text) > width - 3:
        text = text[:-1]
    return f"{text}..."


def wrapped(text: str) -> str:
    """Break the lines that are too long for a terminal, between words."""
    lines = printable_lines(text).split("\n")
    return "\n".join(
        line
        if len(line) <= WIDTH
        else textwrap.fill(line, WIDTH, break_long_words=False, break_on_hyphens=False)
        for line in lines
    )


def tabulated(rows: Sequence[Sequence[str]], left: Container[int] = ()) -> str:
    """A table whose columns are aligned to the right, except those whose indexes are in `left`."""
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            (str.ljust if index in left else str.rjust)(
                cell, widths[index] + len(cell) - cells(cell)
            )
            for index, cell in enumerate(row)
        ).rstrip()
        for row in rows
    )


def html_table(
    head: Sequence[str],
    rows: Sequence[Sequence[str]],
    title: str = "",
    notes: Sequence[str] = (),
    left: Container[int] = (),
) -> str:
    """The same for a notebook, which supplies the style. `notes` are sentences to put below it."""

    def element(tag: str, text: str, style: str = "") -> str:
        safe = escape(printable(text)).replace("$", "<span>$</span>")  # or it would begin maths
        return f'<{tag} style="{style}">{safe}</{tag}>' if style else f"<{tag}>{safe}</{tag}>"

    def row(tag: str, texts: Sequence[str]) -> str:
        sides = ("left" if index in left else "right" for index in range(len(texts)))
        parts = (
            element(tag, *each)
            for each in zip(texts, map("text-align: {}".format, sides), strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    parts = [
        f"<p>{element('b', title)}</p>" if title else "",
        f"<table><thead>{row('th', head)}</thead>" if head else "<table>",
        f"<tbody>{''.join(row('td', texts) for texts in rows)}</tbody></table>",
        *(element("p", note) for note in notes),
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
