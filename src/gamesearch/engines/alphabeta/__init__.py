"""Alpha-beta search. Start with `pvs.py`, which is the algorithm itself."""
