"""How the time to read, solve and print a tree grows with its size.

python benchmarks/large_trees.py
"""

import time
from random import Random

from gamesearch.trees import explain, parse


def bushy(levels: int) -> str:
    """Ten branches a node, with max, chance and min in turn."""
    rng = Random(0)
    nodes = [str(rng.randint(-99, 99)) for _ in range(10**levels)]
    for level in reversed(range(levels)):
        kind = ("max", "chance", "min")[level % 3]
        nodes = [f"{kind}({', '.join(nodes[i : i + 10])})" for i in range(0, len(nodes), 10)]
    return nodes[0]


def deep(levels: int) -> str:
    return "max(1, min(2, " * (levels // 2) + "0" + ")" * levels


def main() -> None:
    print(f"{'':12}{'nodes':>10}{'read':>8}{'solve':>8}{'explain':>8}{'each node':>12}")
    shapes = [
        ("bushy", bushy(5)),
        ("bushy", bushy(6)),
        ("deep", deep(10**4)),
        ("deep", deep(10**5)),
    ]
    for name, text in shapes:
        times = [time.process_time()]
        tree = parse(text)
        times.append(time.process_time())
        tree.payoffs()
        times.append(time.process_time())
        explain(tree)
        times.append(time.process_time())
        steps = "".join(f"{times[step + 1] - times[step]:7.2f}s" for step in range(3))
        print(f"{name:12}{len(tree):10,}{steps}{(times[3] - times[0]) / len(tree) * 1e6:9.1f} us")


if __name__ == "__main__":
    main()
