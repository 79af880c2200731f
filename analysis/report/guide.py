"""The sections that explain a page's words and its formats."""

from collections.abc import Iterable, Mapping

from leaguesweep.analysis.format_words import rule_words
from leaguesweep.analysis.report import worth
from leaguesweep.analysis.report.blocks import Block, Code, Row, Section, Text
from leaguesweep.analysis.report.cards import Card
from leaguesweep.analysis.wording import direction_words
from leaguesweep.engine.metrics import Metric

GUIDE = "How to read this page"
PAIRS = (
    "Of all pairs of clubs, the share in which the stronger finishes higher. Chance gives 50 in 100, and a perfect "
    "table 100. It is 50 + 50 times Kendall's tau."
)
TERMS = {
    "True rank": "Each simulated team has a hidden strength. Its true rank is by its mean over the season.",
    "Pairs in true order": PAIRS,
    "±": "The standard error that comes from simulating only so many seasons. The exact figure is within about twice "
    "that, 95 times in 100. It says nothing of how well the model fits a real league.",
    "Paired": "All formats play the same teams with the same luck, so a difference is surer than either figure.",
    "Notation": "3RR is three round robins: everyone plays everyone three times. +(1RR/1RR) adds a split into two "
    "groups that play one more each, 1/2* halves the points there, and KO is a knockout.",
    "Worth in rounds": worth.METHOD,
}
KEYS = {
    "sigma": "How unequal the teams are: the spread of their ratings. In the models with goals, big leagues are near "
    "0.2. A kind of league, or setting, is one sigma and one alpha.",
    "alpha": "How steady a team's form is. Its ratings drift by about 1/alpha in a season, and at inf not at all.",
    "rho": "How closely a team's attack and defence go together, from -1 to 1.",
    "intercept": "The level of scoring: the log of an average guest's goals. Without goals, the room for a draw.",
    "home_advantage": "What the host adds to that.",
    "dependence": "Below 0, it makes 0-0 and 1-1 more common.",
    "points_response": "How far teams play more cautiously where a draw is worth more.",
    "skew": "Above 0, the league has a few giants.",
    "strengths": "The distribution that the teams' ratings are drawn from.",
    "pool": "How many clubs there are in all. A league of any size takes the strongest of them.",
    "shared": "How many clubs play at every league size.",
    "seeding": "How well the list behind pots and seeds knows the teams: 0 is chance, and 1 is perfect.",
    "idle_defence": "With idle_attack, what is added to the ratings of a team with nothing at stake.",
    "drift_rounds": "The rounds in which a team drifts a season's worth.",
}


def terms(words: Mapping[str, str]) -> list[Block]:
    return [Text(meaning, style="term", lead=term) for term, meaning in words.items()]


def guide(metrics: Iterable[Metric], keys: Iterable[str], settings: Iterable[Text] = ()) -> Section:
    """`keys` are those of the grid that are set."""
    measures = {metric.label: f"{metric.meaning} {direction_words(metric)}" for metric in metrics}
    used = {*keys}
    return Section(GUIDE, "", [*terms(TERMS | measures | {key: KEYS[key] for key in KEYS if key in used}), *settings])


def rules(cards: Iterable[tuple[Card, Row]]) -> Section:
    """Each with when it shows."""
    blocks = []
    for card, when in cards:
        teams = card.format.stages[0].groups[0].size
        caption = ": ".join(filter(None, [card.format.name, card.title, card.sentence]))
        blocks.append(Code(caption, "\n".join(rule_words(card.format, teams)), when=when))
    return Section("The formats' rules", "", blocks)
