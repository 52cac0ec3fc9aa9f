"""Monte Carlo tree search. Start with `search.py`, which is the algorithm itself.

`information_sets.py` is its form for hidden information, which `ismcts.py` runs.
"""
