"""Connect-three, and its relatives up to Connect Four and beyond."""

from .evaluation import Features, ThreatEvaluator
from .game import ConnectN
from .opponent import computer
from .rules import BLACK, WHITE, PlainConnectN, Position

__all__ = [
    "BLACK",
    "WHITE",
    "ConnectN",
    "Features",
    "PlainConnectN",
    "Position",
    "ThreatEvaluator",
    "computer",
]
