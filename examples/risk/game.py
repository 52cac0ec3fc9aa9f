"""The rules."""

from collections.abc import Callable, Sequence
from random import Random

from attrs import field, frozen

from gamesearch import CHANCE, IllegalActionError, UsageError, replaced

from . import screen, wording
from .battles import Losses, exact_outcomes, losses_in, roll_battle, three_outcomes
from .board import Board
from .position import (
    ADVANCE,
    ATTACK,
    BATTLE,
    BLUE,
    PLACE,
    RED,
    STOP,
    WON,
    Action,
    Position,
    sign_of,
)

_CONQUEST_BONUS = 2
_WORLD_ARMIES, _WORLD_TERRITORIES = 40, 42


@frozen
class Risk:
    """Simplified RISK for two. A win is worth 1, a loss -1, and reaching the turn limit 0.

    Attributes:
        board: The map.
        dice: Whether battles are rolled. If not, both sides lose as many armies as defended.
        attacks: The most attacks in a turn; None for no limit.
        turn_limit: The turns, of both players together, after which the game is drawn.
        seed: Decides the deal in `initial()`, unless the map gives a starting position.
        neighbours: Each territory's neighbours. This and the next three are worked out from the
            board, for the rules and evaluators to read.
        members: Each continent's territories.
        bonuses: Each continent's bonus; 0 for an empty one.
        homes: Each territory's continent.
    """

    board: Board
    dice: bool = False
    attacks: int | None = None
    turn_limit: int = 200
    seed: int = 0

    neighbours: tuple[tuple[int, ...], ...] = field(init=False, repr=False, eq=False)
    members: list[list[int]] = field(init=False, repr=False, eq=False)
    bonuses: list[int] = field(init=False, repr=False, eq=False)
    homes: list[int] = field(init=False, repr=False, eq=False)
    _most_attacks: int = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.board, Board):
            raise UsageError(f"Pass a board, such as load_map('world'), not {self.board!r}.")
        most_attacks = 2**62 if self.attacks is None else self.attacks
        for name, count in ("attacks", most_attacks), ("turn_limit", self.turn_limit):
            if type(count) is not int or not 1 <= count <= 2**62:
                raise UsageError(f"{name} must be a whole number, 1 or more, not {count!r}.")
        continents = self.board.continents
        homes = {member: home for home, each in enumerate(continents) for member in each.members}
        bonuses = [each.bonus if each.members else 0 for each in continents]
        object.__setattr__(self, "neighbours", self.board.neighbours)
        object.__setattr__(self, "members", [list(each.members) for each in continents])
        object.__setattr__(self, "bonuses", bonuses)
        object.__setattr__(self, "homes", [homes[territory] for territory in sorted(homes)])
        object.__setattr__(self, "_most_attacks", most_attacks)

    # Starting.

    def initial(self) -> Position:
        """The map's starting position if it has one, and otherwise a deal decided by `seed`."""
        placement = self.board.placement
        return self._deal(Random(self.seed)) if placement is None else self.position(placement)

    @property
    def random_start(self) -> Callable[[Random], Position] | None:
        """A function that deals a random start, for matches.

        It is None if the map gives a starting position. A match then varies its games by playing
        random opening moves.
        """
        return self._deal if self.board.placement is None else None

    def position(self, armies: Sequence[int], turn: int = 0) -> Position:
        """The start of a turn, with `armies` as in `Position`."""
        if len(armies) != len(self.neighbours) or 0 in armies or not min(armies) < 0 < max(armies):
            raise UsageError(
                f"Give armies for each of the {len(self.neighbours)} territories: positive for "
                f"red and negative for blue, with some of each and no 0. Not {armies!r}."
            )
        return Position(tuple(armies), turn % 2, turn, PLACE, -1, -1, 0, (False, False))

    def _deal(self, rng: Random) -> Position:
        size = len(self.neighbours)
        order, armies = rng.sample(range(size), size), [0] * size
        each = max(round(size * _WORLD_ARMIES / _WORLD_TERRITORIES), size - size // 2)
        for seat, held in (RED, order[: size // 2]), (BLUE, order[size // 2 :]):
            for territory in held + rng.choices(held, k=each - len(held)):
                armies[territory] += sign_of(seat)
        return self.position(armies)

    # Playing.

    def actions(self, state: Position) -> list[Action]:
        """The legal actions, with the lowest-numbered territories first and `STOP` last."""
        sign = sign_of(state.turn % 2)
        if state.phase == PLACE:
            income = self.income(state, state.player)
            return [(place, income) for place, count in enumerate(state.armies) if count * sign > 0]
        if state.phase == ADVANCE:
            return [(state.target, moved) for moved in range(1, state.strength(state.source) + 1)]
        attacks = self.open_attacks(state, not self.dice)
        attacks.append(STOP)
        return attacks

    def apply(self, state: Position, action: Action) -> Position:
        """Play an action. In a battle the action is the pair of losses, from any chance model."""
        first, second = action
        if state.phase == PLACE:
            return self._place(state, first, second)
        if state.phase == ADVANCE:
            return self._advance(state, first, second)
        if state.phase == BATTLE:
            return self._fight(state, state.source, state.target, first, second)
        if action == STOP:
            turn = state.turn + 1
            return Position(state.armies, turn % 2, turn, PLACE, -1, -1, 0, state.conquered)
        if not self._can_attack(state, first, second):
            raise IllegalActionError(f"The attack {action} is not legal in {state}.")
        if not self.dice:
            return self._fight(state, first, second, state.strength(second), state.strength(second))
        return Position(
            state.armies, CHANCE, state.turn, BATTLE, first, second, state.attacks, state.conquered
        )

    def is_terminal(self, state: Position) -> bool:
        """Whether one side holds everything, or the turn limit is reached."""
        return state.phase == WON or state.turn >= self.turn_limit

    def utility(self, state: Position, player: int) -> float:
        """1 for holding everything, -1 for holding nothing, and otherwise 0."""
        if state.phase != WON:
            return 0.0
        return 1.0 if player == state.turn % 2 else -1.0

    def outcomes(self, state: Position) -> list[tuple[Losses, float]]:
        """The true odds of the battle."""
        return exact_outcomes(state.strength(state.source), state.strength(state.target))

    def sample(self, state: Position, rng: Random) -> Losses:
        """Roll the battle, die by die."""
        return losses_in(
            roll_battle(state.strength(state.source), state.strength(state.target), rng)
        )

    # Reading a position.

    def income(self, state: Position, player: int) -> int:
        """The armies that `player` would receive if their turn began now."""
        held = self.holdings(state, player)
        income = max(3, sum(held) // 3) + (_CONQUEST_BONUS if state.conquered[player] else 0)
        for continent, count in enumerate(held):
            if count == len(self.members[continent]):
                income += self.bonuses[continent]
        return max(1, income)  # a bonus may be negative

    def holdings(self, state: Position, player: int) -> list[int]:
        """How many territories `player` holds in each continent."""
        held, sign, homes = [0] * len(self.bonuses), sign_of(player), self.homes
        for territory, count in enumerate(state.armies):
            if count * sign > 0:
                held[homes[territory]] += 1
        return held

    def open_attacks(self, state: Position, safe: bool) -> list[Action]:
        """The legal attacks; if `safe`, only those with at least 2 more armies than the target."""
        attacks, armies, sign = [], state.armies, sign_of(state.turn % 2)
        if state.attacks < self._most_attacks:
            for source, count in enumerate(armies):
                if count * sign > 1:
                    for target in self.neighbours[source]:
                        defenders = -sign * armies[target]
                        if defenders > 0 and (count * sign - defenders >= 2 or not safe):
                            attacks.append((source, target))
        return attacks

    # For people.

    def render(self, state: Position) -> str:
        """The position in 80 columns: a bundled map is drawn, and any other shows its fronts."""
        return screen.render(self, state)

    def action_name(self, state: Position, action: Action) -> str:
        """An action or a battle's outcome, in words."""
        return wording.action_name(self.board, state, action)

    def parse_action(self, state: Position, text: str) -> Action:
        """A territory, two territories, `stop`, or a number of armies, as the phase needs.

        Raises:
            IllegalActionError: The text is unclear, or names an action that is not legal.
        """
        return wording.parse_action(self.board, state, self.actions(state), text)

    def _can_attack(self, state: Position, source: int, target: int) -> bool:
        if not (0 <= source < len(state.armies) and target in self.neighbours[source]):
            return False
        sign = sign_of(state.turn % 2)
        attackers, defenders = sign * state.armies[source], -sign * state.armies[target]
        enough = attackers >= 2 + (0 if self.dice else defenders)
        return enough and defenders > 0 and state.attacks < self._most_attacks

    def _place(self, state: Position, territory: int, income: int) -> Position:
        seat = state.turn % 2
        owned = 0 <= territory < len(state.armies) and state.owner(territory) == seat
        if not owned or income != self.income(state, seat):
            raise IllegalActionError(f"Cannot place {income} on territory {territory} in {state}.")
        armies = replaced(state.armies, territory, state.armies[territory] + sign_of(seat) * income)
        conquered = replaced(state.conquered, seat, False)
        return Position(armies, seat, state.turn, ATTACK, -1, -1, 0, conquered)

    def _fight(self, state: Position, source: int, target: int, lost: int, slain: int) -> Position:
        seat, turn, attacks = state.turn % 2, state.turn, state.attacks + 1
        sign = sign_of(seat)
        left, standing = state.strength(source) - lost, state.strength(target) - slain
        if min(lost, slain, standing) < 0 or lost + slain == 0 or left < (1 if standing else 2):
            raise IllegalActionError(f"The losses {(lost, slain)} are not possible in {state}.")
        if standing:
            armies = replaced(replaced(state.armies, source, sign * left), target, -sign * standing)
            return Position(armies, seat, turn, ATTACK, -1, -1, attacks, state.conquered)
        armies = replaced(replaced(state.armies, source, sign * (left - 1)), target, sign)
        conquered = replaced(state.conquered, seat, True)
        if min(armies) > 0 if seat == RED else max(armies) < 0:
            return Position(armies, seat, turn, WON, -1, -1, attacks, conquered)
        if left == 2:  # one stays and one moves in, so there is nothing to choose
            return Position(armies, seat, turn, ATTACK, -1, -1, attacks, conquered)
        return Position(armies, seat, turn, ADVANCE, source, target, attacks, conquered)

    def _advance(self, state: Position, target: int, moved: int) -> Position:
        seat, source = state.turn % 2, state.source
        if target != state.target or not 1 <= moved <= state.strength(source):
            raise IllegalActionError(f"Cannot move {moved} into territory {target} in {state}.")
        more = sign_of(seat) * (moved - 1)
        armies = replaced(state.armies, source, state.armies[source] - more)
        armies = replaced(armies, target, armies[target] + more)
        return Position(armies, seat, state.turn, ATTACK, -1, -1, state.attacks, state.conquered)


@frozen
class ThreeOutcomes:
    """A chance model in which a battle has at most three outcomes. Pass it as `chance=`."""

    game: Risk

    def outcomes(self, state: Position) -> list[tuple[Losses, float]]:
        """The simplified odds of the battle in `state`, as `three_outcomes` gives them."""
        return three_outcomes(state.strength(state.source), state.strength(state.target))
