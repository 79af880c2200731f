"""The rules of a competition, as data."""
