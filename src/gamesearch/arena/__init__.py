"""Agents, the referee, and the matches that compare agents."""
