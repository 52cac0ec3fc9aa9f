"""Agents that follow a rule of thumb. Ties go to the lowest-numbered territory."""

import math
from abc import abstractmethod
from random import Random

from attrs import frozen

from gamesearch import CHANCE, Agent, Chance, Evaluator, RulesError

from .battles import Losses
from .game import Risk
from .position import ADVANCE, PLACE, STOP, Action, Position


@frozen
class Scripted(Agent[Position, Action]):
    """A scripted agent. It attacks only with a lead of 2 armies, and moves in all but one."""

    game: Risk

    def choose(self, state: Position, rng: Random, /) -> Action:
        if state.phase == PLACE:
            return min(self.game.actions(state), key=lambda each: self.reluctance(state, each[0]))
        if state.phase == ADVANCE:
            return state.target, state.strength(state.source)
        attacks = sorted(self.game.open_attacks(state, True), key=lambda attack: attack[::-1])
        return self.attack(state, attacks) if attacks else STOP

    def reluctance(self, state: Position, territory: int) -> int:
        """The agent places its armies on the territory for which this is lowest."""
        return state.strength(territory)

    @abstractmethod
    def attack(self, state: Position, attacks: list[Action]) -> Action: ...


class Passive(Scripted):
    def attack(self, state: Position, attacks: list[Action]) -> Action:
        return STOP


class Pacifist(Scripted):
    def attack(self, state: Position, attacks: list[Action]) -> Action:
        return STOP if state.attacks else min(attacks, key=lambda each: state.strength(each[1]))


class Aggressive(Scripted):
    def reluctance(self, state: Position, territory: int) -> int:
        near = self.game.neighbours[territory]
        return -state.strength(territory) * any(state.owner(each) != state.player for each in near)

    def attack(self, state: Position, attacks: list[Action]) -> Action:
        game, ours = self.game, self.game.holdings(state, state.player)

        def damage(attack: Action) -> tuple[int, int]:
            home = game.homes[attack[1]]
            return 0 if ours[home] else game.bonuses[home], state.strength(attack[1])

        return max(attacks, key=damage)


@frozen
class Greedy(Agent[Position, Action]):
    """Takes the action that leaves the best evaluation; for a battle, the best on average."""

    game: Risk
    evaluator: Evaluator[Position]
    model: Chance[Position, Losses]

    def choose(self, state: Position, rng: Random, /) -> Action:
        game = self.game
        return max(
            game.actions(state), key=lambda a: self.worth(game.apply(state, a), state.player)
        )

    def worth(self, state: Position, player: int) -> float:
        game = self.game
        if game.is_terminal(state):
            return game.utility(state, player)
        if state.player != CHANCE:
            score = self.evaluator(state, player)
            if score is None or math.isnan(score):
                raise RulesError(f"The evaluator gave {score} for player {player} in {state}.")
            return score
        outcomes = self.model.outcomes(state)
        return sum(odds * self.worth(game.apply(state, each), player) for each, odds in outcomes)
