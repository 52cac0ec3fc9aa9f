"""MCTS does not play foolishly: with transpositions, cycles, wide states and wins in one."""

from collections import Counter
from random import Random
from typing import NamedTuple

import pytest
from games import Nim, Pile, Wide, scattered
from generated import maxn_oracle, seeds
from graphs import Counted, Graph, Node, dice, first, forced, leaf, second
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from gamesearch import CHANCE, MCTS, Budget, RulesError, Searcher
from gamesearch.engines.mcts import selection
from gamesearch.testing import strategies
from gamesearch.testing.engine_checks import check_line


def level(state, player):
    return 0


@pytest.mark.parametrize("stones", [25, 26, 27, 29, 30, 31])
def test_equal_states_are_searched_once(stones):
    result = MCTS(Nim()).search(Pile(stones, 0), Budget(nodes=5_000))
    assert (result.action, result.exact, result.stopped) == (stones % 4, True, "solved")


def test_an_unhashable_state_below_the_root_is_named():
    class Listing(Nim):
        def apply(self, state, action):
            return Pile([state.stones], 1)

    with pytest.raises(RulesError, match="unhashable"):
        MCTS(Listing()).search(Pile(9, 0), Budget(nodes=9))


@given(strategies.games(max_size=30), seeds, st.sampled_from([12, 25, 60]))
def test_proofs_stay_true_when_the_tree_makes_room_during_a_game(game, rng, tree_size):
    best, state = maxn_oracle(game), game.initial()
    engine = MCTS(game, game.estimate, tree_size=tree_size)
    for _ in range(12):
        if game.is_terminal(state):
            break
        if state.player == CHANCE:
            action = rng.choice([each for each, odds in game.outcomes(state) if odds > 0])
        else:
            for result in engine.analyse(state, Budget(nodes=rng.choice((3, 30, 100)))):
                check_line(game, state, result)
                if result.exact:
                    after = best(game.apply(state, result.action), 60)[1][state.player]
                    assert result.value == approx(after, abs=1e-9)
            action = rng.choice(game.actions(state))
        state = game.apply(state, action)


def test_a_new_game_does_not_inherit_the_last_ones_visits():
    engine, start = MCTS(Wide(), scattered), Pile(1, 0)
    before = engine.search(start, Budget(nodes=200))
    engine.search(Wide().apply(start, before.action), Budget(nodes=200))
    assert sum(each.visits for each in engine.analyse(start, Budget(nodes=7))) == 7


# Cycles and finishing.


@pytest.mark.parametrize(
    ("players", "exit_value", "action", "value"),
    [(2, -0.5, 0, 0), (2, 0.5, 1, 0.5), (1, -0.5, 1, -0.5)],
)
def test_endless_play_is_worth_the_middle_or_alone_the_bottom(players, exit_value, action, value):
    root = first(leaf(exit_value), estimate=0.9)
    root.children.insert(0, Node(players - 1, [root], estimates=(0.9, -0.9)))
    game = Graph(root, players=players)
    result = MCTS(game, game.estimate).search(game.initial(), Budget(nodes=500))
    assert (result.action, result.value) == (action, approx(value, abs=0.02))
    assert (result.exact, result.nodes) == (False, 500)


def test_a_cycle_through_dice_is_not_endless():
    """Trying again and again is sure to win in the end."""
    root = first(leaf(0.5))
    root.children.append(dice((0.2, 1), (0.8, root)))
    game = Graph(root)
    result = MCTS(game).search(game.initial(), Budget(nodes=3_000))
    assert (result.action, result.value > 0.8) == (1, True)


@pytest.mark.parametrize(("value", "players"), [(1, 2), (0.5, 2), (-0.5, 1)])
def test_of_equal_ends_it_takes_the_soonest(value, players):
    def line(steps):
        end = leaf(value)
        for _ in range(steps):
            end = first(end)
        return end

    game = Graph(first(line(9), line(3), line(6)), players=players)
    for seed in range(6):
        assert MCTS(game).search(game.initial(), Budget(5_000), rng=Random(seed)).action == 1


class Walker(NamedTuple):
    at: int
    coins: frozenset[int]
    player: int = 0
    past: tuple[int, ...] = ()


class Strip:
    """Fetch both coins, and leave at the far end. An opponent, if there is one, can only wait."""

    def __init__(self, top, players):
        self.utility_range, self.players = (-top, top), players

    def initial(self):
        return Walker(2, frozenset({0, 4}))

    def actions(self, state):
        return [step for step in (0, -1, 1) if state.at + step >= 0] if state.player == 0 else [0]

    def apply(self, state, action):
        at = state.at + action
        return Walker(at, state.coins - {at}, (state.player + 1) % self.players)

    def is_terminal(self, state):
        return state.at == 6

    def utility(self, state, player):
        return (2 - len(state.coins)) * (1 - 2 * player)


def walked(game, engine, budget, seed):
    states, rng = [game.initial()], Random(seed)
    while not game.is_terminal(states[-1]) and len(states) < 100:
        state = states[-1]
        action = engine.search(state, budget, rng=rng).action if state.player == 0 else 0
        states.append(game.apply(state, action))
    return states


@pytest.mark.parametrize("players", [1, 2])
@pytest.mark.parametrize("top", [2, 3, 10])
def test_it_collects_what_it_can_and_finishes(top, players):
    game = Strip(top, players)
    states = walked(game, MCTS(game), Budget(nodes=3_000), top)
    assert (len(states[::players]) <= 11, game.utility(states[-1], 0)) == (True, 2)


def test_with_no_end_in_sight_it_repeats_no_position_of_its_history():
    class Remembering(Strip):
        def initial(self):
            return Walker(0, frozenset())

        def apply(self, state, action):
            return super().apply(state, action)._replace(past=(*state.past, state.at))

        def repetition_keys(self, state):
            return (*state.past, state.at)

    game = Remembering(3, 1)
    for seed in range(3):
        assert len(walked(game, MCTS(game, game.utility), Budget(nodes=30), seed)) == 7


# Wins and losses in one.


class Cell(NamedTuple):
    moves: tuple[int, ...]
    player: int


class Threatened:
    """The second player wins by the move `threat`, unless the first has just played `block`."""

    def __init__(self, width, block, threat, win=None):
        self.width, self.block, self.threat, self.win = width, block, threat, win

    def initial(self):
        return Cell((), 0)

    def actions(self, state):
        return range(self.width)

    def apply(self, state, action):
        return Cell((*state.moves, action), 1 - state.player)

    def winner(self, moves):
        if moves == (self.win,):
            return 0
        if len(moves) == 2 and moves[0] != self.block and moves[1] == self.threat:
            return 1
        return sum(moves) % 2 if len(moves) == 12 else None

    def is_terminal(self, state):
        return self.winner(state.moves) is not None

    def utility(self, state, player):
        return 1 if player == self.winner(state.moves) else -1

    def misleading(self, state, player):
        return (0.9 if state.moves[:1] != (self.block,) else -0.9) * (1 - 2 * player)

    def priors(self, state):
        return [(action, action != self.block) for action in range(self.width)]

    def batch(self, states):
        return [([0, 0], [weight for _, weight in self.priors(state)]) for state in states]


def engines_for(game):
    yield MCTS(game)
    yield MCTS(game, game.misleading)
    yield MCTS(game, priors=game.priors)
    yield MCTS(game, batch=game.batch, batch_size=4)


@given(seeds, st.integers(2, 9))
def test_no_win_or_loss_in_one_is_missed_if_the_budget_covers_it(rng, width):
    block, threat, win = (rng.randrange(width) for _ in range(3))
    game = Threatened(width, block, threat)
    for engine in engines_for(game):
        budget = Budget(nodes=width + width**2 + rng.choice((0, 1, 20)))
        assert engine.search(game.initial(), budget, rng=rng).action == block
    for engine in engines_for(Threatened(width, block, threat, win)):
        result = engine.search(game.initial(), Budget(nodes=width), rng=rng)
        assert (result.action, result.exact) == (win, True)


@pytest.mark.parametrize("block", range(6))
def test_a_loss_in_one_is_avoided_when_the_losers_keep_something(block):
    class Consoled(Threatened):
        def utility(self, state, player):
            return max(super().utility(state, player), -0.95)

    game = Consoled(6, block, 3)
    assert MCTS(game, game.misleading).search(game.initial(), Budget(nodes=84)).action == block


def test_a_tiny_temperature_prefers_a_proven_win_to_a_lucky_rollout():
    game = Threatened(20, block=5, threat=None, win=6)
    for seed, nodes in enumerate(range(100, 500, 40)):
        agent = Searcher(MCTS(game), Budget(nodes), temperature=1e-6)
        assert agent.choose(game.initial(), Random(seed)) == 6


def test_analyse_checks_every_move_for_a_loss_in_one():
    class Varied(Threatened):
        def winner(self, moves):
            is_copied = len(moves) == 2 and moves[0] == moves[1] != self.block
            return 1 if is_copied else super().winner(moves)

    game = Varied(8, block=5, threat=None)
    for engine in MCTS(game), MCTS(game, game.misleading):
        results = engine.analyse(game.initial(), Budget(nodes=72))
        assert all(each.exact for each in results if each.visits and each.action != 5)


@pytest.mark.parametrize("seed", range(4))
def test_one_threat_among_many_moves_is_blocked_in_few_nodes(seed):
    game = Threatened(57, 13 * seed, 50 - 9 * seed)
    for engine in engines_for(game):
        assert engine.search(game.initial(), Budget(300), rng=Random(seed)).action == game.block


def test_checks_leave_most_of_a_small_budget_to_a_wide_search():
    game = Threatened(400, 0, None)
    assert MCTS(game, level).search(game.initial(), Budget(nodes=2_000)).simulations > 1_200


def test_peeking_stops_where_it_finds_nothing():
    result = MCTS(Wide(), rollout_steps=20).search(Pile(1, 0), Budget(nodes=21_000))
    assert result.simulations > 930


# Width, and chains of re-rolls.


class Counting:
    """Counts the edges that the search reads, as a measure of its time."""

    def __init__(self, engine):
        tree, self.reads = engine._kernel.tree, 0
        self._edges, tree.edges = tree.edges, self

    def __getitem__(self, index):
        self.reads += 1
        return self._edges[index]


def reads_per_node(game, nodes, **options):
    engine = MCTS(game, **options)
    edges = Counting(engine)
    assert engine.search(game.initial(), Budget(nodes)).nodes == nodes
    return edges.reads / nodes


class Broad(Wide):
    def __init__(self, width, has_dice):
        self.has_dice, self.moves = has_dice, range(width)
        self.rolls = [(roll, 1 / width) for roll in self.moves]

    def initial(self):
        return Pile(1, 0)

    def actions(self, state):
        return (0, 1) if self.has_dice else self.moves

    def outcomes(self, state):
        return self.rolls

    def apply(self, state, action):
        player = 1 - state.player if not self.has_dice else CHANCE if state.player == 0 else 0
        return Pile((state.stones * 10_007 + action) % 1_000_000_007 + 1, player)


@pytest.mark.parametrize("has_dice", [False, True])
def test_the_cost_of_a_node_barely_grows_with_width(has_dice):
    costs = [reads_per_node(Broad(w, has_dice), 8_000, evaluator=scattered) for w in (50, 2_000)]
    assert costs[1] < 2 * costs[0]


def test_a_wide_node_selects_about_as_a_narrow_one_does(monkeypatch):
    def visits(wide):
        monkeypatch.setattr(selection, "WIDE", wide)
        game = Threatened(60, 0, None)
        engine = MCTS(game, lambda state, player: state.moves[0] / 60 * (1 - 2 * player))
        found = {each.action: each.visits for each in engine.analyse(game.initial(), Budget(4_000))}
        return [
            sum(found[action] for action in range(tens, tens + 10)) for tens in range(0, 60, 10)
        ]

    assert visits(48) == approx(visits(60), rel=0.15)


def test_outcomes_are_drawn_by_their_odds_in_the_tree_and_in_rollouts():
    game = Broad(50, True)
    game.rolls = [(roll, 2 * roll / 2_450) for roll in range(50)]
    rules, drawn = MCTS(game)._rules, Counter()
    for step in range(2_450):
        drawn[rules.outcome_at(Pile(1, CHANCE), (step + 0.5) / 2_450)] += 1
    assert drawn == {roll: 2 * roll for roll in range(1, 50)}
    game.rolls[0], game.rolls[49] = (0, game.rolls[49][1]), (49, 0.0)  # the same list, changed
    assert rules.outcome_at(Pile(1, CHANCE), 0.01) == 0

    values = [-1 if roll % 3 else 1 for roll in range(70)]
    endless = first()
    endless.children = [endless]
    ends = [leaf(v) if roll % 2 else second(endless, leaf(v)) for roll, v in enumerate(values)]
    graph = Graph(dice(*((roll / 2_415, end) for roll, end in enumerate(ends))))
    truth = sum(roll / 2_415 * (v if roll % 2 else min(v, 0)) for roll, v in enumerate(values))
    found = MCTS(graph, level).value(graph.initial(), 0, Budget(nodes=4_000))
    assert found == approx(truth, abs=0.03)


class Rerolls(Wide):
    """Roll until a six comes. The state counts the rolls, so none is met twice."""

    def initial(self):
        return Pile(1, 0)

    def actions(self, state):
        return (0, 1)

    def outcomes(self, state):
        return (0, 1 / 6), (1, 5 / 6)

    def apply(self, state, action):
        if state.player == 0:
            return Pile(2 + action, CHANCE)
        return Pile(state.stones + 2, CHANCE) if action else Pile(-state.stones, 0)

    def is_terminal(self, state):
        return state.stones < 0

    def utility(self, state, player):
        return (1 if state.stones in (-2, -3, -5) else -1) * (1 - 2 * player)


def test_a_chain_of_re_rolls_takes_linear_time_and_is_valued_rightly():
    game = Rerolls()
    costs = [reads_per_node(game, nodes, evaluator=level) for nodes in (2_000, 8_000)]
    assert costs[1] < costs[0]
    results = MCTS(game, level).analyse(game.initial(), Budget(nodes=2_000))
    assert [each.value for each in results] == approx([-7 / 18, -2 / 3], abs=0.08)


def test_a_deep_thin_graph_takes_linear_time():
    costs = [reads_per_node(Nim(5_000), nodes, evaluator=level) for nodes in (2_000, 8_000)]
    assert costs[1] < 1.2 * costs[0]


def test_a_move_that_leads_back_does_not_spoil_the_mean():
    game = Strip(100, 1)
    result = MCTS(game, lambda state, player: 50).search(game.initial(), Budget(nodes=12))
    assert result.value == 50


def test_every_simulation_costs_a_node_once_nothing_is_new():
    loop = second()
    loop.children = [loop, forced(3, loop)]
    game = Counted(Graph(first(loop, loop)))
    result = MCTS(game, level).search(game.initial(), Budget(nodes=300))
    assert (game.applied, result.simulations <= 300) == (300, True)


def test_the_modes_search_alike_in_wide_states_and_when_room_is_made():
    game = Threatened(60, 7, None)
    engines = [MCTS(game, tree_size=4_000, native=native) for native in (False, True)]
    state = game.initial()
    for _ in range(4):
        results = [engine.search(state, Budget(nodes=12_000)) for engine in engines]
        assert len({(r.line, r.value, r.visits, r.simulations) for r in results}) == 1
        state = game.apply(state, results[0].action)
