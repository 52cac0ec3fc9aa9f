"""The engines, and the deepening that they share."""
