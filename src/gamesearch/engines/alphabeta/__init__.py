"""Alpha-beta: one kernel, which runs interpreted or compiled, and the Python that drives it."""
