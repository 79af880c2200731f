"""Read real results."""
