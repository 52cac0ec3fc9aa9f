"""Simplified RISK for two, with fixed battles or dice, on any map."""

from .agents import agent
from .battles import Round, exact_outcomes, roll_battle, three_outcomes
from .board import Board, Continent
from .evaluation import Features, Strength
from .fitting import fit_weights
from .game import Risk, ThreeOutcomes
from .loading import load_map
from .picture import draw
from .position import ADVANCE, ATTACK, BATTLE, BLUE, PLACE, RED, STOP, WON, Position
from .shortlist import Shortlist

__all__ = [
    "ADVANCE",
    "ATTACK",
    "BATTLE",
    "BLUE",
    "PLACE",
    "RED",
    "STOP",
    "WON",
    "Board",
    "Continent",
    "Features",
    "Position",
    "Risk",
    "Round",
    "Shortlist",
    "Strength",
    "ThreeOutcomes",
    "agent",
    "draw",
    "exact_outcomes",
    "fit_weights",
    "load_map",
    "roll_battle",
    "three_outcomes",
]
