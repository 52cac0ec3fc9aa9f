"""The engines.

`minimax`, `maxn` and `alphabeta` search depth first. They share `iterative_deepening`, which picks
each depth, and `root`, which compares the moves at the root. `mcts` grows a tree instead. What they
all share is in `base`.
"""
