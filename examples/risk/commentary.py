"""Telling what happened: a whole turn in a few lines, or each of its steps with the dice."""

from collections.abc import Iterator, Sequence
from random import Random

from gamesearch import Step

from .attacks import odds_text
from .battles import Losses, Round, losses_in, roll_battle
from .game import Risk
from .position import ATTACK, BATTLE, COLOURS, PLACE, STOP, WON, Action, Position
from .screen import shortened, wrapped
from .wording import name_of

Steps = Sequence[Step[Position, Action]]

_MOST_ROUNDS = 12  # to show. The middle of a longer battle is left out.
_MOST_NAMED = 130  # characters of names in one sentence
_LONGEST_NAME = 30


class WatchedDice:
    """Stands in for the game before the referee, and keeps the dice of each battle."""

    def __init__(self, game: Risk) -> None:
        self.initial, self.actions, self.apply = game.initial, game.actions, game.apply
        self.is_terminal, self.utility = game.is_terminal, game.utility
        self.render, self.action_name = game.render, game.action_name
        self.outcomes = game.outcomes
        self.rounds: dict[Position, list[Round]] = {}

    def sample(self, state: Position, rng: Random) -> Losses:
        rounds = roll_battle(state.strength(state.source), state.strength(state.target), rng)
        self.rounds[state] = rounds
        return losses_in(rounds)


def summary(game: Risk, turn: Steps) -> str:
    """Such as `Blue places 5 on Ural, and takes China and Siam. It loses 3 armies, and red 4.`"""
    first, last, seat = turn[0].before, turn[-1].after, turn[0].before.turn % 2
    targets = list(dict.fromkeys(t for step in turn if (t := _target(game, step)) is not None))
    taken = [target for target in targets if last.owner(target) == seat]
    held = [target for target in targets if last.owner(target) != seat]
    deeds, placed = [], 0
    if first.phase == PLACE:
        territory, placed = turn[0].action
        deeds.append(f"places {placed} on {_names(game, [territory])}")
    if taken:
        deeds.append(f"takes {_names(game, taken)}")
    if held:
        deeds.append(f"fails to take {_names(game, held, 40)}")
    if not targets and turn[-1].action == STOP:
        deeds.append("does not attack")
    text = f"{COLOURS[seat].title()} {_joined(deeds, ', and ') or 'goes on'}."
    if targets:
        lost = _armies(first, seat) + placed - _armies(last, seat)
        slain = _armies(first, 1 - seat) - _armies(last, 1 - seat)
        text += f" Armies lost: {COLOURS[seat]} {lost}, {COLOURS[1 - seat]} {slain}."
    return text


def details(game: Risk, turn: Steps, dice: WatchedDice) -> Iterator[str]:
    """Every decision of a turn, numbered as `why` takes them, with each battle's dice."""
    number = 0
    for step in turn:
        if step.before.phase != BATTLE:
            number += 1
            colour = COLOURS[step.before.turn % 2].title()
            yield wrapped(f"{number}. {colour}: {game.action_name(step.before, step.action)}")
        yield from battle(game, step, dice)


def battle(game: Risk, step: Step[Position, Action], dice: WatchedDice) -> Iterator[str]:
    """The odds, the dice and the result of a step, if it is a battle."""
    before, target = step.before, _target(game, step)
    if target is None:
        return
    if game.dice:
        attackers, defenders = before.strength(before.source), before.strength(target)
        yield f"  {attackers} against {defenders}: {odds_text(attackers, defenders)}"
        rounds = dice.rounds.get(before, [])
        if losses_in(rounds) == step.action:  # a saved game may have had other dice
            yield from _rolls(rounds, attackers, defenders)
    fell = step.after.owner(target) != before.owner(target)
    result = f"falls to {COLOURS[before.turn % 2]}" if fell else "holds"
    yield f"  {_names(game, [target])} {result}."


def ending(game: Risk, final: Position) -> str:
    if not game.is_terminal(final):
        return "The game is unfinished."
    if final.phase == WON:
        return f"{COLOURS[final.turn % 2].title()} wins, on turn {final.turn + 1}."
    return f"It is a draw: the limit of {final.turn} turns is reached."


def _rolls(rounds: list[Round], attackers: int, defenders: int) -> list[str]:
    lines = []
    for each in rounds:
        attackers, defenders = attackers - each.attacker_loss, defenders - each.defender_loss
        attack, defence = (" ".join(map(str, faces)) for faces in (each.attack, each.defence))
        lines.append(
            f"  rolls {attack:<5} against {defence:<3}  leaving {attackers} and {defenders}"
        )
    if len(lines) > _MOST_ROUNDS:
        half = _MOST_ROUNDS // 2
        lines[half:-half] = [f"  ... {len(lines) - 2 * half:,} more ..."]
    return lines


def _target(game: Risk, step: Step[Position, Action]) -> int | None:
    """The territory that was fought over in this step, if any."""
    if step.before.phase == BATTLE:
        return step.before.target
    is_fight = step.before.phase == ATTACK and step.action != STOP and not game.dice
    return step.action[1] if is_fight else None


def _armies(state: Position, seat: int) -> int:
    return sum(abs(count) for t, count in enumerate(state.armies) if state.owner(t) == seat)


def _names(game: Risk, territories: list[int], room: int = _MOST_NAMED) -> str:
    names: list[str] = []
    for territory in territories:
        name = shortened(name_of(game.board, territory), _LONGEST_NAME)
        room -= len(name) + 2
        if room < 0:
            return _joined([*names, f"{len(territories) - len(names):,} more"], " and ")
        names.append(name)
    return _joined(names, " and ")


def _joined(parts: list[str], last: str) -> str:
    return last.join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
