"""Two wizards trade spells until one falls or the hourglass runs out."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from enum import Enum, Flag, auto

MAX_HEALTH = 24
MAX_MANA = 10
MAX_TURNS = 40


class Element(Enum):
    FIRE = "fire"
    ICE = "ice"
    STORM = "storm"


class Status(Flag):
    NONE = 0
    BURNING = auto()
    CHILLED = auto()
    SHIELDED = auto()


class Spell(Enum):
    MEDITATE = (0, 0, None)
    SPARK = (1, 2, Element.STORM)
    SHIELD = (2, 0, None)
    FROST = (3, 3, Element.ICE)
    HEAL = (4, 0, None)
    FIREBALL = (5, 5, Element.FIRE)
    LIGHTNING = (7, 9, Element.STORM)

    def __init__(self, cost, damage, element):
        self.cost = cost
        self.damage = damage
        self.element = element


AFTER_EFFECTS = {Element.FIRE: Status.BURNING, Element.ICE: Status.CHILLED}


@dataclass(frozen=True, slots=True)
class Wizard:
    weakness: Element
    health: int = MAX_HEALTH
    mana: int = 4
    status: Status = Status.NONE
    last_spell: Spell | None = None

    @property
    def alive(self) -> bool:
        return self.health > 0

    def can_cast(self, spell: Spell) -> bool:
        return spell is Spell.MEDITATE or (spell.cost <= self.mana and spell is not self.last_spell)

    def struck_by(self, spell: Spell) -> Wizard:
        if Status.SHIELDED in self.status:
            return replace(self, status=self.status & ~Status.SHIELDED)
        damage = spell.damage + (1 if spell.element is self.weakness else 0)
        effect = AFTER_EFFECTS.get(spell.element, Status.NONE)
        return replace(self, health=self.health - damage, status=self.status | effect)

    def after_upkeep(self) -> Wizard:
        burn = 2 if Status.BURNING in self.status else 0
        income = 0 if Status.CHILLED in self.status else 2
        return replace(
            self,
            health=self.health - burn,
            mana=min(MAX_MANA, self.mana + income),
            status=self.status & Status.SHIELDED,
        )


@dataclass(frozen=True, slots=True)
class Duel:
    wizards: tuple[Wizard, Wizard]
    player: int = 0
    turns_left: int = field(default=MAX_TURNS, repr=False)


class WizardDuel:
    def initial(self) -> Duel:
        return Duel((Wizard(Element.ICE), Wizard(Element.FIRE, mana=5)))

    def actions(self, state: Duel) -> list[Spell]:
        return [spell for spell in Spell if state.wizards[state.player].can_cast(spell)]

    def apply(self, state: Duel, spell: Spell) -> Duel:
        caster, target = state.wizards[state.player], state.wizards[1 - state.player]
        caster = replace(caster, mana=caster.mana - spell.cost, last_spell=spell)
        match spell:
            case Spell.MEDITATE:
                caster = replace(caster, mana=caster.mana + 2)
            case Spell.SHIELD:
                caster = replace(caster, status=caster.status | Status.SHIELDED)
            case Spell.HEAL:
                health = min(MAX_HEALTH, caster.health + 4)
                caster = replace(caster, health=health, status=caster.status & ~Status.BURNING)
            case _:
                target = target.struck_by(spell)
        caster = caster.after_upkeep()
        wizards = (caster, target) if state.player == 0 else (target, caster)
        return Duel(wizards, 1 - state.player, state.turns_left - 1)

    def is_terminal(self, state: Duel) -> bool:
        return state.turns_left == 0 or not all(wizard.alive for wizard in state.wizards)

    def utility(self, state: Duel, player: int) -> float:
        return float(state.wizards[player].alive) - float(state.wizards[1 - player].alive)


def advantage(state: Duel, player: int) -> float:
    power = [w.health + 0.6 * w.mana + 2 * (Status.SHIELDED in w.status) for w in state.wizards]
    return 0.95 * math.tanh((power[player] - power[1 - player]) / 12)


GAME = WizardDuel()
EVALUATOR = advantage
