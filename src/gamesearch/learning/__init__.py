"""Learning an evaluator by self-play. Read it in this order:

1. `learn` runs the steps below, within the user's limits. `rules` is the game as they see it.
2. `survey` plays some random games, and works out from their states how to read the `cells`. It
   turns the parts of a state into numbers with `codes`.
3. `grids` finds the board's rows, columns and symmetries.
4. The model is a `network`, which has `ntuples` and a hidden layer made of `vectors`. If the user
   gives `features`, it is their weighted sum instead.
5. `temporal_difference` is the kernel. It plays games with the model, and trains the model on them.
6. The result is an `evaluator`, which `file_format` saves.
"""
