"""Of all the formats that fit a calendar, which is best? `search.py` has the verb."""
