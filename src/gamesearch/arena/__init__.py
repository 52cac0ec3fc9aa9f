"""Agents, the referee, and the matches that compare agents.

Start with `referee`, which plays one game between `agents`, and then `match`, which plays many.
A match hands its games to `workers`, and adds them up in `results`, with the help of `statistics`.
`records` saves games in the `file_format`, and reads them back. A match that was stopped goes on
by `resuming`, if `fingerprints` show that the game and the agents have not changed.
"""
