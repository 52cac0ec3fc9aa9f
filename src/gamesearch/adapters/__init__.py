"""Games written for other packages, as gamesearch sees them. Each adapter has its own extra."""
