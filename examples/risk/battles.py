"""Battles with dice: rolling one, working out its exact odds, and simplifying those odds.

Throughout, `attackers` counts all the armies on the attacking territory. One of them stays behind.
"""

from functools import lru_cache
from random import Random
from typing import NamedTuple

from gamesearch import UsageError

Losses = tuple[int, int]  # the armies that the attacker loses, then those that the defender loses

# When either side rolls a single die, one army is at stake. This is the chance that the attacker
# wins the round, indexed by [attacker's dice - 1][defender's dice - 1].
_ONE_AT_STAKE = ((15 / 36, 55 / 216), (125 / 216, 0.0), (855 / 1296, 0.0))
# Otherwise two armies are at stake. These are the chances that the attacker loses 0, 1 and 2 of
# them, first when attacking with two dice and then with three.
_TWO_AT_STAKE = ((295 / 1296, 420 / 1296, 581 / 1296), (2890 / 7776, 2611 / 7776, 2275 / 7776))
_NEGLIGIBLE = 1e-200


class Round(NamedTuple):
    """One throw of the dice.

    Attributes:
        attack: The attacker's faces, highest first.
        defence: The defender's faces, highest first.
        attacker_loss: The armies that the attacker lost in this throw.
        defender_loss: The armies that the defender lost.
    """

    attack: tuple[int, ...]
    defence: tuple[int, ...]
    attacker_loss: int
    defender_loss: int


def roll_battle(attackers: int, defenders: int, rng: Random) -> list[Round]:
    """Roll until the defenders are gone, or one attacker is left."""
    check_battle(attackers, defenders)
    rounds = []
    while attackers > 1 and defenders > 0:
        attack, defence = _throw(min(3, attackers - 1), rng), _throw(min(2, defenders), rng)
        won = [ours > theirs for ours, theirs in zip(attack, defence, strict=False)]
        rounds.append(Round(attack, defence, won.count(False), won.count(True)))
        attackers, defenders = attackers - won.count(False), defenders - won.count(True)
    return rounds


def losses_in(rounds: list[Round]) -> Losses:
    return sum(each.attacker_loss for each in rounds), sum(each.defender_loss for each in rounds)


def exact_outcomes(attackers: int, defenders: int) -> list[tuple[Losses, float]]:
    """The true odds of a battle, as `((attacker_loss, defender_loss), probability)` pairs.

    Outcomes less likely than 1e-200 are left out.
    """
    check_battle(attackers, defenders)
    return list(_exact_outcomes(attackers, defenders))


def three_outcomes(attackers: int, defenders: int) -> list[tuple[Losses, float]]:
    """Simplified odds of a battle, as `((attacker_loss, defender_loss), probability)` pairs.

    The battle goes evenly with probability 0.5, badly for the attacker with 0.2, and well with 0.3.
    Outcomes with the same losses are merged.
    """
    check_battle(attackers, defenders)
    outcomes = [(even_outcome(attackers, defenders), 0.5)]
    for halves, odds in (3, 0.2), (1, 0.3):  # each defender costs `halves` / 2 attackers
        cost = (halves * defenders + halves // 2) // 2  # rounded up if bad, and down if good
        failure = attackers - 1, min(defenders - 1, 2 * (attackers - 1) // halves)
        losses = (cost, defenders) if cost <= attackers - 2 else failure
        if losses == outcomes[0][0]:
            outcomes[0] = losses, outcomes[0][1] + odds
        elif losses == outcomes[-1][0]:
            outcomes[-1] = losses, outcomes[-1][1] + odds
        else:
            outcomes.append((losses, odds))
    return outcomes


def even_outcome(attackers: int, defenders: int) -> Losses:
    if defenders <= attackers - 2:
        return defenders, defenders
    each = min(attackers - 1, defenders - 1)
    return max(each, 1), each  # the attacker always loses at least one


def check_battle(attackers: int, defenders: int) -> None:
    if not (attackers >= 2 and defenders >= 1 and attackers % 1 == defenders % 1 == 0):
        raise UsageError(
            f"A battle needs 2 or more attackers and 1 or more defenders, in whole numbers, not "
            f"{attackers} and {defenders}."
        )


def _throw(dice: int, rng: Random) -> tuple[int, ...]:
    return tuple(sorted([rng.randint(1, 6) for _ in range(dice)], reverse=True))


@lru_cache(maxsize=1024)
def _exact_outcomes(attackers: int, defenders: int) -> list[tuple[Losses, float]]:
    """Work out the odds by dynamic programming, taking the defender's losses in order.

    `row[lost]` is the chance that the battle reaches the point where the attacker has lost `lost`
    armies and the defender `destroyed`. A round can destroy one or two more defenders, so
    `one_more` and `two_more` collect the next two rows.
    """
    fighters = attackers - 1
    row, one_more, two_more = [0.0] * attackers, [0.0] * attackers, [0.0] * attackers
    row[0] = 1.0
    failures = []
    for destroyed in range(defenders):
        defence = min(2, defenders - destroyed)
        for lost in range(fighters):
            chance = row[lost]
            if chance < _NEGLIGIBLE:
                continue
            attack = 3 if lost + 3 <= fighters else fighters - lost
            if attack > 1 and defence > 1:
                won, split, beaten = _TWO_AT_STAKE[attack - 2]
                two_more[lost] += chance * won
                one_more[lost + 1] += chance * split
                row[lost + 2] += chance * beaten
            else:
                won = _ONE_AT_STAKE[attack - 1][defence - 1]
                one_more[lost] += chance * won
                row[lost + 1] += chance * (1 - won)
        failures.append(((fighters, destroyed), row[fighters]))
        row, one_more, two_more = one_more, two_more, [0.0] * attackers
    conquests = [((lost, defenders), row[lost]) for lost in range(fighters)]
    return [outcome for outcome in conquests + failures if outcome[1] >= _NEGLIGIBLE]
