"""Fit ratings and whole leagues to real results, and score their forecasts."""
