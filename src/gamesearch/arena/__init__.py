"""Agents, and the referee that they play under."""
