"""How large a tree can be."""

from gamesearch.errors import UsageError

MOST_NODES = 3_000_000
MOST_LEVELS = 100_000
MOST_PLAYERS = 64
MOST_BYTES = 200 * 10**6
MOST_DRAWN = 2_000  # nodes; Graphviz takes minutes over many more, and nobody can read them
MOST_MERMAID_EDGES = 500
MOST_MERMAID_CHARACTERS = 50_000

MOST_DIGITS = 400  # above or below the line of a payoff or a probability
LARGEST_NUMBER = 10**100

# Each chance node can lengthen the exact values above it.
MOST_VALUE_BITS = 500_000
MOST_BITS_IN_ALL = 2**32


def too_many_nodes() -> UsageError:
    return UsageError(f"The tree has over {MOST_NODES:,} nodes, which is the limit.")


def too_many_payoffs() -> UsageError:
    return UsageError(f"A leaf has over {MOST_PLAYERS} payoffs, which is the limit.")
