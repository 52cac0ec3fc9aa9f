"""Turning a module of IR into machine code, keeping that on disk, and running it."""
