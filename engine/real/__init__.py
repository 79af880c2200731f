"""Rank a real season with the engine's own code."""
