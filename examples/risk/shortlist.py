"""Choosing the few actions that are worth searching, by giving points to each."""

from attrs import frozen

from .game import Risk
from .position import ADVANCE, PLACE, STOP, Action, Position, sign_of

# Points for an attack.
_DEFENDER = -0.25  # for each defending army
_SHARE = 5.8  # times the share of the target's continent that the attacker would then hold
_BREAKING = 2.0  # for each army of the bonus that the enemy loses
_COMPLETING = 1.0  # for each army of the bonus gained
_OVERREACH = -1.6  # for each army of the bonus, times that share cubed: rich land is hard to hold
_ONWARD = 2.0  # if the survivors can attack again from there
# Points for a placement, which are added to those of the best attack that it allows.
_STACKED = 0.2  # for each army already there
_GUARDING = 2.0  # if it is on the border of a continent that the mover holds whole
# Points for moving armies into a conquered territory, rather than leaving them behind.
_FORWARD = 0.5
_NO_ATTACK = -100.0

Scored = list[tuple[float, Action]]


@frozen
class Shortlist:
    """The most promising actions in a state, best first. Pass it as an engine's `shortlist=`.

    It judges each action by itself, and never plays one out. It places only on borders, and
    attacks only with 2 armies more than the target, unless the dice could win the game.

    Attributes:
        game: The rules.
        width: The most placements, or attacks, to give. `STOP` always follows the attacks.
    """

    game: Risk
    width: int = 24

    def __call__(self, state: Position, /) -> list[Action]:
        game, sign = self.game, sign_of(state.player)
        armies = [count * sign for count in state.armies]  # the mover's are positive
        held = game.holdings(state, state.player)
        if state.phase == ADVANCE:
            return self._advances(armies, held, state.source, state.target)
        if state.phase == PLACE:
            return self._best(self._placements(armies, held, game.income(state, state.player)))
        last_stand = game.dice and sum(held) == len(armies) - 1
        actions = self._best(
            [
                (self._attack(armies, held, armies[source], target), (source, target))
                for source, target in game.open_attacks(state, not last_stand)
            ]
        )
        actions.append(STOP)
        return actions

    def _best(self, scored: Scored) -> list[Action]:
        actions: list[Action] = []
        while scored and len(actions) < self.width:  # compiled, this is quicker than a sort
            best = 0
            for index in range(1, len(scored)):
                if scored[index][0] > scored[best][0]:
                    best = index
            actions.append(scored.pop(best)[1])
        return actions

    def _placements(self, armies: list[int], held: list[int], income: int) -> Scored:
        game, scored = self.game, []
        for territory, count in enumerate(armies):
            if count > 0:
                points, enemies = self._best_attack(armies, held, territory, count + income)
                if enemies:
                    home = game.homes[territory]
                    points += _STACKED * count + _GUARDING * (held[home] == len(game.members[home]))
                    scored.append((points, (territory, income)))
        return scored

    def _advances(
        self, armies: list[int], held: list[int], source: int, target: int
    ) -> list[Action]:
        """Move in all the armies, one, or half.

        If only one of the two territories borders an enemy, all the spare armies go to that one.
        """
        most = armies[source]
        ahead, enemies_ahead = self._best_attack(armies, held, target, most)
        behind, enemies_behind = self._best_attack(armies, held, source, most)
        if not (enemies_ahead and enemies_behind):
            return [(target, 1 if enemies_behind else most)]
        first = most if ahead + _FORWARD >= behind else 1
        advances = [(target, first), (target, most + 1 - first)]
        if most > 2:
            advances.append((target, (most + 1) // 2))
        return advances

    def _best_attack(
        self, armies: list[int], held: list[int], source: int, attackers: int
    ) -> tuple[float, int]:
        """The points of the best attack from `source`, and how many enemies it borders."""
        best, enemies = _NO_ATTACK, 0
        for target in self.game.neighbours[source]:
            if armies[target] < 0:
                enemies += 1
                if attackers + armies[target] >= 2:
                    best = max(best, self._attack(armies, held, attackers, target))
        return best, enemies

    def _attack(self, armies: list[int], held: list[int], attackers: int, target: int) -> float:
        game, defenders = self.game, -armies[target]
        home = game.homes[target]
        share = (held[home] + 1) / len(game.members[home])
        stake = _BREAKING * (held[home] == 0) + _COMPLETING * (share == 1)
        stake += _OVERREACH * share * share * share
        points = _DEFENDER * defenders + _SHARE * share + stake * game.bonuses[home]
        for beyond in game.neighbours[target]:
            if 0 < -armies[beyond] <= attackers - defenders - 3:
                return points + _ONWARD
        return points
