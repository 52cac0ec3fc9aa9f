"""The example games, as the general commands find them."""

from operator import attrgetter

from gamesearch.cli import Listing

from .connect_three import ConnectN, ThreatEvaluator
from .pig import Pig

CONNECT_THREE = Listing(ConnectN, ThreatEvaluator)
PIG = Listing(Pig, attrgetter("estimate"))
