"""Connect-three, and its relatives up to Connect Four and beyond."""

from .evaluation import Features, ThreatEvaluator
from .game import BLACK, WHITE, PlainConnectN, Position
from .hooks import ConnectN
from .opponent import computer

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
