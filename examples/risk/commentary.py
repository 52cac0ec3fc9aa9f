"""Telling what happens in a game."""

from random import Random

from gamesearch import Step
from gamesearch.cli import Terminal

from .battles import Losses, losses_in, roll_battle
from .game import Risk
from .human import STYLES, odds_text
from .position import ATTACK, BATTLE, STOP, WON, Action, Position
from .wording import COLOURS, name_of

_MOST_ROUNDS = 30  # to show. The middle of a longer battle is left out.


class Commentary:
    """Stands in for the game in `play`, so that it can show each roll of the dice."""

    def __init__(self, game: Risk, terminal: Terminal) -> None:
        self._game, self._terminal = game, terminal
        self.initial, self.actions, self.apply = game.initial, game.actions, game.apply
        self.is_terminal, self.utility = game.is_terminal, game.utility

    def sample(self, state: Position, rng: Random) -> Losses:
        attackers, defenders = state.strength(state.source), state.strength(state.target)
        self._say(f"  {attackers} against {defenders}: {odds_text(attackers, defenders)}")
        rounds, lines = roll_battle(attackers, defenders, rng), []
        for each in rounds:
            attackers, defenders = attackers - each.attacker_loss, defenders - each.defender_loss
            attack, defence = (" ".join(map(str, faces)) for faces in (each.attack, each.defence))
            lines.append(
                f"  rolls {attack:<5} against {defence:<3}  leaving {attackers} and {defenders}"
            )
        if len(lines) > _MOST_ROUNDS:
            half = _MOST_ROUNDS // 2
            lines[half:-half] = [f"  ... {len(lines) - 2 * half:,} more rounds ..."]
        self._say("\n".join(lines))
        return losses_in(rounds)

    def tell(self, step: Step[Position, Action]) -> None:
        before, game = step.before, self._game
        colour = COLOURS[before.turn % 2]
        if before.phase != BATTLE:
            result, reasons = step.result, ""
            if result is not None and result.depth and result.nodes > 1:
                reasons = f" (expects {result.value:+.2f}, after {result.nodes:,} nodes)"
            self._say(f"{colour.capitalize()}: {game.action_name(before, step.action)}{reasons}")
        fought = before.phase == ATTACK and step.action != STOP and not game.dice
        if fought or before.phase == BATTLE:
            target = step.action[1] if fought else before.target
            fell = step.after.owner(target) != before.owner(target)
            self._say(
                f"  {name_of(game.board, target)} {f'falls to {colour}' if fell else 'holds'}."
            )

    def close(self, final: Position) -> None:
        self._say(f"\n{self._game.render(final)}\n")
        if final.phase == WON:
            self._say(f"{COLOURS[final.turn % 2].capitalize()} wins, on turn {final.turn + 1}.")
        else:
            self._say(f"It is a draw: the limit of {final.turn} turns is reached.")

    def _say(self, text: str) -> None:
        self._terminal.say(text, STYLES)
