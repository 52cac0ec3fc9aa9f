"""The attacks that a person can make, ranked, and set out in columns."""

from typing import NamedTuple

from .battles import exact_outcomes
from .game import Risk
from .position import Action, Position
from .screen import WIDTH, cells, numbered, padded
from .sketches import sketch_of

_GAP = 2  # between columns
_LEAST_SHOWN = 8  # attacks, even if the top of the map must scroll away for them
_LONGEST_NAME = 14


class Prospect(NamedTuple):
    """What an attack promises. The better of two prospects sorts first."""

    risk: float  # the chance that it fails
    cost: int  # the defenders, which is what a fixed battle costs and about what dice do
    weakness: int  # minus the attackers
    attack: Action
    continent: bool  # whether it would complete a continent, or break one of the enemy's


def ranked_attacks(game: Risk, state: Position) -> list[Prospect]:
    ours, prospects = game.holdings(state, state.player), []
    for source, target in game.open_attacks(state, not game.dice):
        attackers, defenders = state.strength(source), state.strength(target)
        home = game.homes[target]
        decisive = game.bonuses[home] > 0 and ours[home] in (0, len(game.members[home]) - 1)
        risk = 1 - conquest_odds(attackers, defenders) if game.dice else 0.0
        prospects.append(
            Prospect(round(risk, 9), defenders, -attackers, (source, target), decisive)
        )
    return sorted(prospects)


def attack_table(game: Risk, state: Position, most_rows: int | None) -> str:
    """The best attacks that fit in `most_rows`, and any other good one that settles a continent."""
    ranked = ranked_attacks(game, state)
    texts = [_described(game, state, prospect) for prospect in ranked]
    shown, width = texts, max(map(cells, texts))
    across = max(1, (WIDTH + _GAP) // (width + _GAP))
    room = len(texts) if most_rows is None else max(most_rows * across, _LEAST_SHOWN)
    if len(texts) > room:
        vital = [i for i, each in enumerate(ranked) if each.continent and each.risk < 0.5]
        kept = list(dict.fromkeys([*range((room + 1) // 2), *vital, *range(room)]))[:room]
        shown = [texts[index] for index in sorted(kept)]

    head = "Attacks, likeliest first" if game.dice else "Attacks, cheapest first"
    if len(shown) < len(texts):
        head += f" ({len(shown)} of {len(texts):,}; type attacks for all)"
    if any(text.endswith("*") for text in shown):
        head += ". * decides a continent"
    rows = -(-len(shown) // across)
    lines = ["".join(padded(t, width + _GAP) for t in shown[row::rows]) for row in range(rows)]
    return "\n".join([head, *map(str.rstrip, lines)])


def _described(game: Risk, state: Position, prospect: Prospect) -> str:
    sketch = sketch_of(game.board)

    def side(territory: int) -> str:
        if sketch is None:
            name = numbered(game.board, territory, _LONGEST_NAME)
        else:
            name = sketch.labels[territory]
        return f"{name}({state.strength(territory)})"

    odds = f" {_percent(1 - prospect.risk)}" if game.dice else ""
    return f"{'>'.join(map(side, prospect.attack))}{odds}{'*' * prospect.continent}"


def _percent(chance: float) -> str:
    """Dice are never certain, so this is never 0% or 100%."""
    return f"{min(99, max(1, round(100 * chance)))}%"


def conquest_odds(attackers: int, defenders: int) -> float:
    outcomes = exact_outcomes(attackers, defenders)
    return sum(odds for (_, destroyed), odds in outcomes if destroyed == defenders)


def odds_text(attackers: int, defenders: int) -> str:
    chance = conquest_odds(attackers, defenders)
    share = "over 99.9%" if chance > 0.999 else "under 0.1%" if chance < 0.001 else f"{chance:.1%}"
    return f"{share} to conquer"
