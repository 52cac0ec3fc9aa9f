"""Registers the example games with the general commands, such as `gamesearch match`."""

from functools import partial
from operator import attrgetter

from gamesearch.cli import Listing

from .connect_three import ConnectN, PlainConnectN, ThreatEvaluator
from .kuhn import Kuhn
from .oh_hell import OhHell
from .pig import Pig
from .risk import Risk, Strength, agent, load_map
from .risk.agents import NAMES


def _connect_three(
    columns: int = 4, rows: int = 4, connect: int = 3, scored: bool = False, plain: bool = False
) -> PlainConnectN:
    return (PlainConnectN if plain else ConnectN)(columns, rows, connect, scored)


def _risk(
    map: str = "world",
    dice: bool = False,
    attacks: int | None = None,
    turn_limit: int = 200,
    seed: int = 0,
) -> Risk:
    return Risk(load_map(str(map)), dice, attacks, turn_limit, seed)


CONNECT_THREE = Listing(_connect_three, ThreatEvaluator)
KUHN = Listing(Kuhn, opponent="equilibrium")
OH_HELL = Listing(OhHell, opponent="ismcts:nodes=30000")
PIG = Listing(Pig, attrgetter("estimate"))
RISK = Listing(_risk, Strength, {name: partial(agent, name) for name in NAMES}, opponent="search")
