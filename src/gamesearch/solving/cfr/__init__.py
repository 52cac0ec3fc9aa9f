"""Solving a game that has hidden information. Read it in this order:

1. `equilibrium` runs the steps below, and decides when to stop.
2. `sequence_form` walks the game once, and keeps only what each pair of plans would earn.
3. `regret` is counterfactual regret minimisation (CFR), and the best response that tests it.
4. The result is a `strategy`, which `file_format` saves.
"""
