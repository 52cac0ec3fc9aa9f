"""Games written as a user would write them, with public names only."""
