"""Learning an evaluator by self-play. Read it in this order:

1. `learn` runs the steps below, within the user's limits. `rules` is the game as they see it.
2. Some random games show what is to be predicted, which is the `targets`, and `design` then plans a
   network. `survey` works out how to read a state's `cells`, whose contents become numbers through
   `codes`. `grids` finds the board's rows, columns and symmetries.
3. The model is a `network`, which has `ntuples` and a hidden layer made of `vectors`. If the user
   gives `features`, it is their weighted sum instead.
4. `temporal_difference` is the kernel. It plays games with the model, and trains the model on them.
5. The result is an `evaluator`. `file_format` saves it, and `fingerprint` tells whether a file
   belongs to a game.
"""
