"""Monte Carlo tree search: one kernel, interpreted or compiled, and the Python that drives it."""
