"""Solving a whole game. Read it in this order:

1. `solve` runs the steps below, and refuses what it cannot solve.
2. `state_graph` lists every state and move, as `rules` gives them. A state is known by its key,
   which `keys` packs and `key_table` numbers. `memory` makes the arrays.
3. `components` cuts the graph into strongly connected components, and `solver` values them one by
   one: by `retrograde` analysis, or by `value_iteration` where a cycle has chance in it.
4. The result is a set of `tables`. `policy` reads moves from them, for the public `solution`.
5. `file_format` saves them, and `fingerprint` tells whether a file belongs to a game.

A game that has hidden information is solved in another way, in `cfr`.
"""
