"""A state of RISK, and its actions."""

from typing import Final, NamedTuple

RED: Final = 0
BLUE: Final = 1
COLOURS = "red", "blue"
INKS = "#e0452f", "#3584e4"  # which can be read on a light page and on a dark one

# A turn's phases, and what an action is in each.
PLACE: Final = 0  # (territory, the turn's new armies)
ATTACK: Final = 1  # (source, target), or STOP
BATTLE: Final = 2  # a chance state, whose outcome is (attacker's loss, defender's loss)
ADVANCE: Final = 3  # (conquered territory, armies that move in)
WON: Final = 4  # the side whose turn it is has won, so there are no actions
_DOING = "is to place", "is to attack", "is in a battle", "is to move in", "has won"

STOP: Final = (-1, -1)

Action = tuple[int, int]


class Position(NamedTuple):
    """A state of RISK. `Risk.position` builds one at the start of a turn.

    Attributes:
        armies: For each territory, its armies: positive if red holds it, negative if blue does.
        player: The seat to move, `RED` (0) or `BLUE` (1); or `CHANCE` in a battle with dice.
        turn: How many turns have ended. Red has the even ones.
        phase: `PLACE`, `ATTACK`, `BATTLE`, `ADVANCE` or `WON`.
        source: In `BATTLE` and `ADVANCE`, the attacking territory; otherwise -1.
        target: The territory that it attacks. In `ADVANCE`, one army has already moved in.
        attacks: How many attacks this turn has had.
        conquered: For each seat, whether it has conquered anything since it last placed armies.
    """

    armies: tuple[int, ...]
    player: int
    turn: int
    phase: int
    source: int
    target: int
    attacks: int
    conquered: tuple[bool, ...]

    def owner(self, territory: int) -> int:
        """The seat that holds `territory`."""
        return RED if self.armies[territory] > 0 else BLUE

    def strength(self, territory: int) -> int:
        """The armies on `territory`."""
        return abs(self.armies[territory])

    def _repr_html_(self) -> str:
        """For a notebook. Only the game knows the names and the borders."""
        armies = (
            f'<span style="color: {INKS[count < 0]}; white-space: nowrap">'
            f"{territory}: <b>{abs(count)}</b></span>"
            for territory, count in enumerate(self.armies)
        )
        return (
            f"<p>Turn {self.turn + 1}: {COLOURS[self.turn % 2]} {_DOING[self.phase]}. "
            f"The armies, by each territory's index:</p><p>{' &ensp; '.join(armies)}</p>"
            "<p><code>game.render(state)</code> shows the map.</p>"
        )


def sign_of(seat: int) -> int:
    """1 for red and -1 for blue. Multiply `armies` by it to make that seat's armies positive."""
    return 1 - 2 * seat
