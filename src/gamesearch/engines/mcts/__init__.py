"""Monte Carlo tree search. Start with `search.py`, which is the algorithm itself."""
