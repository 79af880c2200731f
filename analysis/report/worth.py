"""What a lead in accuracy is worth, in rounds of play."""

import math
from collections.abc import Sequence

from leaguesweep.analysis.report.blocks import Row
from leaguesweep.engine.metrics import Metric
from leaguesweep.engine.words import counted

MOST_STRETCH = 3  # beyond so many times a season's length, the curve is a guess
METHOD = (
    "A lead is turned into rounds by the gain from one plain round robin to the next, where the page has two of about "
    "that length. For Kendall's tau it otherwise goes by the arctangent law. It is a rough guide."
)


def gain_by_length(metric: Metric, rival: Row, round_robins: Sequence[Row]) -> float:
    """How fast the metric improves with the log of the rounds, near the rival's."""
    lengths = {row["rounds"]: row["mean"] for row in round_robins}
    near = sorted(lengths, key=lambda rounds: abs(math.log(rounds / rival["rounds"])))[:2]
    if len(near) == 2:
        return float(metric.sign * (lengths[near[0]] - lengths[near[1]]) / math.log(near[0] / near[1]))
    return math.sin(math.pi * rival["mean"]) / (2 * math.pi) if metric.name.endswith("kendall_tau") else 0.0


def worth_in_rounds(metric: Metric, lead: float, se: float, rival: Row, round_robins: Sequence[Row] = ()) -> str:
    """Such as 'about 4 more rounds' than the rival has. Empty if more rounds do not say."""
    gain = gain_by_length(metric, rival, round_robins) if metric.kind == "accuracy" else 0
    if gain <= 0 or abs(lead) > gain * math.log(MOST_STRETCH):
        return ""
    rounds = rival["rounds"] * math.expm1(lead / gain)
    error, way = (rival["rounds"] + rounds) * se / gain, "more" if rounds > 0 else "fewer"
    if abs(rounds) < 0.5:
        return "less than one round"
    if error >= 0.5:
        return f"about {abs(rounds):.0f} ± {error:.0f} {way} rounds"
    return f"about {counted(round(abs(rounds)), f'{way} round')}"
