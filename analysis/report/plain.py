"""Each metric in football's words and units."""

from dataclasses import dataclass

import numpy as np

from leaguesweep.analysis.wording import error_digits, with_error
from leaguesweep.engine.metrics import Metric


@dataclass(frozen=True)
class Plain:
    """The figure is `offset` + `scale` times the metric. `clause` has a place for it, to so many `digits`."""

    heading: str
    clause: str
    unit: str
    scale: float = 100
    offset: float = 0
    digits: int = 0

    def figure(self, mean: float, se: float | None) -> str:
        """With one more digit than a sentence has, however small the error. A page has the rest further down."""
        value, error = self.offset + self.scale * mean, se and self.scale * se
        if error and error_digits(error) > self.digits + 1:
            return f"{value:z.{self.digits + 1}f} ± {np.format_float_positional(error, 1, fractional=False, trim='-')}"
        return with_error(value, error or None, most=self.digits + 1)

    def gap(self, difference: float, se: float, signed: bool = True) -> str:
        return with_error(self.scale * difference, self.scale * se, signed, most=4)

    def amount(self, difference: float, se: float) -> str:
        return f"{self.gap(abs(difference), se, signed=False)} {self.unit}"

    def words(self, mean: float, se: float | None) -> str:
        """The error is said where it reaches the last digit."""
        is_sure = 2 * self.scale * (se or 0) <= 10**-self.digits
        rounded = f"{self.offset + self.scale * mean:z.{self.digits}f}"
        return self.clause.format(rounded if is_sure else self.figure(mean, se))


def in_seasons(heading: str, event: str) -> Plain:
    return Plain(f"{heading}, %", f"{event} in {{}} seasons of 100", "seasons in 100")


def in_matches(heading: str, words: str) -> Plain:
    return Plain(f"{heading}, %", f"in 100 matches, {{}} {words}", "matches in 100")


def counting(heading: str, clause: str, unit: str, digits: int = 1) -> Plain:
    return Plain(heading, clause, unit, scale=1, digits=digits)


PLAIN = {
    "kendall_tau": Plain(
        "Pairs in true order, %", "{} of 100 pairs of clubs finish in true order", "pairs in 100", 50, 50
    ),
    "shared_kendall_tau": Plain(
        "Shared pairs in order, %", "{} of 100 pairs of shared clubs finish in true order", "pairs in 100", 50, 50
    ),
    "footrule": counting("Places from true rank", "a club finishes {} places from its true rank", "places"),
    "best_wins": in_seasons("Best team wins", "the strongest team is champion"),
    "top_overlap": Plain("Top places earned, %", "{} of 100 top places go to the truly best clubs", "places in 100"),
    "bottom_overlap": Plain("Relegations earned, %", "{} of 100 relegated clubs are truly the worst", "clubs in 100"),
    "title_open_last_round": in_seasons("Title open to the end", "the title is still open before the last round"),
    "title_rounds_left": counting(
        "Rounds left when title is won", "the title is won with {} rounds to spare", "rounds"
    ),
    "leader_loses_title": in_seasons("Leader loses the title", "the leader after the first stage loses the title"),
    "dead_matches": in_matches("Dead matches", "have nothing at stake"),
    "one_sided_matches": in_matches("One-sided matches", "matter to just one side"),
    "draw_share": in_matches("Draws", "are drawn"),
    "champion_rank": counting("Champion's true rank", "the champion's true rank is {} on average", "places"),
    "champion_points": counting("Champion's points", "the champion has {} points", "points", 0),
    "goals_per_match": counting("Goals a match", "a match has {} goals", "goals", 2),
    "mean_matches": counting("Matches played", "a season has {} matches", "matches", 0),
}
TECHNICAL = ("kendall_tau", "shared_kendall_tau", "footrule")
AIMS = {
    "kendall_tau": "putting clubs in their true order",
    "shared_kendall_tau": "putting the shared clubs in their true order",
    "footrule": "keeping clubs near their true rank",
    "best_wins": "crowning the strongest team",
    "champion_rank": "crowning a strong team",
    "weighted_inversions": "getting the top of the table right",
    "top_overlap": "giving the top places to the best",
    "bottom_overlap": "relegating the worst",
    "title_open_last_round": "keeping the title open to the last round",
    "title_rounds_left": "settling the title late",
    "leader_loses_title": "letting the leader be overtaken",
    "dead_matches": "avoiding dead matches",
    "one_sided_matches": "avoiding matches that matter to one side only",
}


def plain_of(metric: Metric) -> Plain:
    label = metric.label.replace("{", "{{").replace("}", "}}")
    return PLAIN.get(metric.name) or counting(metric.label, f"“{label}” comes to {{}}", f"on “{metric.label}”", 2)


def aim_of(metric: Metric) -> str:
    """To follow 'best'."""
    return f"at {AIMS[metric.name]}" if metric.name in AIMS else f"on “{metric.label}”"


def name_of(metric: Metric) -> str:
    """For a picker."""
    words = plain_of(metric).heading.removesuffix(", %")
    return f"{words} ({metric.label.partition(',')[0]})" if metric.name in TECHNICAL else metric.label


def verdict_on(metric: Metric, low: float, high: float) -> str:
    """From the interval of a difference."""
    more, less = ("higher", "lower") if metric.kind == "description" else ("better", "worse")[:: metric.sign]
    return more if low > 0 else less if high < 0 else "about the same"


def sentence_of(*clauses: str) -> str:
    text = ", and ".join(clauses)
    return f"{text[:1].upper()}{text[1:]}." if text else ""
