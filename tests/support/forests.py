"""Sample texts of trees, and random trees whose payoffs are worked out apart from the library."""

from fractions import Fraction

from generated import seeds

from gamesearch.trees import Chance, Decision, Leaf, Max, Min, Tree

CLEAN = "max(left = chance(0.9: min(2, -2.5), 0.1: 3), right = chance(0.5: 1, 0.5: 4))"

GAMBLES = "max(chance(0.9: min({0}, {0}), 0.1: min({1}, {1})), chance(0.9: min(1, 1), 0.1: {2}))"

TOLL = """EFG 2 R "The toll bridge" { "Ann" "Bo" "Cy" }
"A comment, with \\"quotes\\",
on two lines"
p "gate" 1 1 "" { "pay" "swim" } 1 "fee" { -1, 1/2 0.5 }
c "" 1 "weather" { "dry" 1/4 "wet" 0.75 } 0
t "" 2 "far" { 9 0 0 }
t "" 0
p "" 3 1 "" { "watch" "help" } 0
c "" 1 0
t "" 2
t "" 2 "far" { 9 0 0 }
t "" 3 "" { 1, 1, 1 }
"""

LABELS = ["", "", "", "left", "max", "7", "two words", 'a"b', "\\", "#=,(:", "\n", " é→ ", "0,5"]


def random_branch(rng, players, depth):
    """A branch, and the payoffs of its nodes in preorder. No `players` means Max and Min."""
    label = rng.choice(LABELS)
    if depth == 0 or rng.random() < 0.15:
        payoffs = tuple(
            Fraction(rng.randint(-4, 9), rng.choice((1, 1, 2, 3, 10))) for _ in range(players or 1)
        )
        if players:
            return Leaf(payoffs, label=label), [payoffs]
        return Leaf(payoffs[0], label=label), [(payoffs[0], -payoffs[0])]
    grown = [random_branch(rng, players, depth - 1) for _ in range(rng.randint(1, 3))]
    branches, tops = [branch for branch, _ in grown], [nodes[0] for _, nodes in grown]
    below = [payoffs for _, nodes in grown for payoffs in nodes]
    if rng.random() < 0.35:
        weights = [rng.choice((0, 1, 1, 2, 5)) for _ in branches[1:]] + [1]
        odds = [Fraction(weight, sum(weights)) for weight in weights]
        means = tuple(sum(map(Fraction.__mul__, odds, each)) for each in zip(*tops, strict=True))
        return Chance(*zip(odds, branches, strict=True), label=label), [means, *below]
    seat = rng.randrange(players or 2)
    best = max(tops, key=lambda payoffs: payoffs[seat])
    if players:
        return Decision(seat, *branches, label=label), [best, *below]
    return (Max, Min)[seat](*branches, label=label), [best, *below]


def _solved(rng, players):
    root, payoffs = random_branch(rng, players, 4)
    return Tree(root), payoffs


zero_sum_trees = seeds.map(lambda rng: _solved(rng, None))
any_trees = seeds.map(lambda rng: _solved(rng, rng.choice((None, 1, 2, 3))))
