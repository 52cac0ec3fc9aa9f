"""A position as text, 80 columns wide: as a map, as its fronts, or as a list by continent.

`R4` is a territory that red holds with 4 armies, and `B12` one that blue holds with 12.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import TYPE_CHECKING

from ..notebook import Picture
from .board import Board
from .position import BLUE, COLOURS, INKS, RED, Position
from .sketches import ARMIES, CONTINENT, sketch_of
from .wording import name_of, plain

if TYPE_CHECKING:
    from .game import Risk

WIDTH = 80
_STYLES = "bold red", "bold bright_blue"
_LONGEST_NAME = 24


def render(game: "Risk", state: Position) -> str:
    text = _drawn(game, state)
    return Picture(text, lambda: _html(text, game.board, state))


def _html(text: str, board: Board, state: Position) -> str:
    red, blue = styles(board, state)
    safe = escape(text, quote=False).replace("$", "<span>$</span>")  # or it would begin maths
    inked = re.sub(
        f"(?P<red>{red})|{blue}",
        lambda found: f'<b style="color: {INKS[not found["red"]]}">{found[0]}</b>',
        safe,
    )
    return f'<pre style="font-family: monospace; line-height: 1.2">{inked}</pre>'


def _drawn(game: "Risk", state: Position) -> str:
    """The map if there is a sketch of it, and otherwise the fronts. Then each side's totals."""
    board, sketch = game.board, sketch_of(game.board)
    if sketch is None:
        return "\n".join([*_continents(board, state), *fronts(board, state), status(game, state)])

    def armies(found: re.Match[str]) -> str:
        territory = int(found[1]) - 1
        count, mark = state.strength(territory), garrison(state, territory)
        return (mark if count < 1000 else f"{mark[0]}{min(99, count // 1000)}k").center(4)

    def continent(found: re.Match[str]) -> str:
        return _holding(board, state, int(found[1]) - 1, brief=True).ljust(len(found[0]))

    drawn = CONTINENT.sub(continent, ARMIES.sub(armies, sketch.text))
    return "\n".join([*map(str.rstrip, drawn.splitlines()), status(game, state)])


def fronts(board: Board, state: Position) -> Iterator[str]:
    """Each territory of the side to play with the enemies that it borders, and then the rest."""
    seat, behind = state.turn % 2, (list[str](), list[str]())
    rows = []
    for territory, neighbours in enumerate(board.neighbours):
        enemies = [each for each in neighbours if state.owner(each) != state.owner(territory)]
        if not enemies:
            behind[state.owner(territory)].append(entry(board, state, territory))
        elif state.owner(territory) == seat:
            rows.append((entry(board, state, territory), [entry(board, state, e) for e in enemies]))
    if rows:
        yield f"Fronts: each {COLOURS[seat]} territory, and the {COLOURS[1 - seat]} ones beside it"
    widest = max((cells(own) for own, _ in rows), default=0)
    for own, faced in rows:
        yield from flowed(f"  {padded(own, widest)} | ", faced)
    for side in seat, 1 - seat:
        yield from flowed(f"Behind {COLOURS[side]}'s lines: ", behind[side], indent=2)


def listing(board: Board, state: Position) -> Iterator[str]:
    """Every territory by continent, with its number and its name."""
    for index, continent in enumerate(board.continents):
        yield f"{shortened(plain(continent.name), 50)} {_holding(board, state, index)}"
        yield from flowed("  ", [entry(board, state, member) for member in continent.members])


def borders(board: Board, state: Position) -> Iterator[str]:
    for territory, neighbours in enumerate(board.neighbours):
        others = [entry(board, state, each) for each in neighbours]
        yield from flowed(f"{entry(board, state, territory)}: ", others, indent=4)


def status(game: "Risk", state: Position) -> str:
    held = [
        [abs(n) for t, n in enumerate(state.armies) if state.owner(t) == s] for s in (RED, BLUE)
    ]
    totals = "Land R{} B{}, armies R{} B{}".format(*map(len, held), *map(sum, held))
    if game.is_terminal(state):
        return totals
    turn = f"Turn {state.turn + 1} of {game.turn_limit}: {COLOURS[state.turn % 2]} to play"
    return wrapped(
        f"{turn}. {totals}, income R{game.income(state, RED)} B{game.income(state, BLUE)}"
    )


def styles(board: Board, state: Position | None = None) -> dict[str, str]:
    """Patterns for `Terminal.say`, to colour each side's armies, and its labels in `state`."""
    sketch, found = sketch_of(board), {}
    for seat, colour in enumerate(COLOURS):
        words = [colour, colour.title(), rf"{colour[0].upper()}\d+k?"]
        if sketch is not None and state is not None:
            words += [label for t, label in enumerate(sketch.labels) if state.owner(t) == seat]
        found[rf"(?<!\()\b({'|'.join(words)})\b(?! +[+-]\d)"] = _STYLES[seat]
    return found


def garrison(state: Position, territory: int) -> str:
    return f"{COLOURS[state.owner(territory)][0].upper()}{state.strength(territory)}"


def entry(board: Board, state: Position, territory: int) -> str:
    """Such as `3 Tundra R4`. In a map that has only numbers for names, it is `3 R4`."""
    return f"{numbered(board, territory)} {garrison(state, territory)}"


def numbered(board: Board, territory: int, longest: int = _LONGEST_NAME) -> str:
    number, name = str(territory + 1), shortened(name_of(board, territory), longest)
    return name if name == number else f"{number} {name}"


def _continents(board: Board, state: Position) -> Iterator[str]:
    names = [shortened(plain(each.name), _LONGEST_NAME) for each in board.continents]
    held = [f"{name} {_holding(board, state, index)}" for index, name in enumerate(names)]
    return flowed("Continents: ", held, indent=2)


def _holding(board: Board, state: Position, continent: int, *, brief: bool = False) -> str:
    members, bonus = board.continents[continent].members, board.continents[continent].bonus
    red = sum(state.owner(member) == RED for member in members)
    if members and red in (0, len(members)):
        owner = COLOURS[RED if red else BLUE]
        return f"{bonus:+} all {owner}" if brief else f"({bonus:+}, held by {owner})"
    share = f"{red}/{len(members)}"
    return f"{bonus:+} red {share}" if brief else f"({bonus:+}, red has {share})"


# Fitting text to the screen. A Chinese character, for one, takes two of its cells.


def cells(text: str) -> int:
    from rich.cells import cell_len  # a game that is only searched need not wait for Rich

    return cell_len(text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - cells(text))


def shortened(text: str, width: int) -> str:
    from rich.cells import set_cell_size

    return text if cells(text) <= width else f"{set_cell_size(text, width - 3)}..."


def wrapped(text: str) -> str:
    return "\n".join(flowed("", text.split(), comma=""))


def flowed(
    head: str, items: Iterable[str], indent: int | None = None, comma: str = ","
) -> Iterator[str]:
    """`head` and then the items, on as many lines as they need. With no items, there is no line."""
    line, is_fresh = head, True
    for item in items:
        if not is_fresh and cells(f"{line}{comma} {item}{comma}") > WIDTH:
            yield line + comma
            line, is_fresh = " " * (cells(head) if indent is None else indent), True
        line, is_fresh = line + (item if is_fresh else f"{comma} {item}"), False
    if not is_fresh:
        yield line
