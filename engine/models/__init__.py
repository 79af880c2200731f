"""Everything about a simulated league but its rules: the teams' strengths, and how they turn into scores."""
