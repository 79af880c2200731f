"""Figures and settings in words, the same on the screen and in the report."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from leaguesweep.analysis.queries import setting_keys_of
from leaguesweep.engine.clubs import CLUB_FIGURES
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.metrics import METRICS, Metric
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS
from leaguesweep.engine.words import counted, listing

if TYPE_CHECKING:
    from leaguesweep.sweeps.cells import Sweep
    from leaguesweep.sweeps.store.manifest import Manifest
# The lead figure first. Other metrics mean something else in a larger league.
ACROSS_SIZES = ("shared_kendall_tau", "best_wins", "title_open_last_round", "dead_matches")
NEW_SEASON = (
    "Named clubs play a new season, from no points. For the rest of one that is under way, use leaguesweep forecast."
)
SIZES = {"teams": "team", "rounds": "round", "matches": "match"}
ERRORS = "± is one Monte Carlo standard error."
INCENTIVES = (
    "Simulated teams ignore incentives in the scoring: they play the same whatever a win or a goal is worth, "
    "so this measures only how it ranks them."
)
IDLE = (
    "Assumed: a team whose prize can no longer change plays with idle_attack and idle_defence added to its ratings. "
    "The true ranking ignores this."
)
RESPONSE = (
    "Assumed: at a points_response of 1, teams score less and draw more as a draw gains worth, by all that real "
    "leagues changed between two and three points a win. That is an upper bound, and beyond that range a guess."
)
UNLIKE_PRIZES = (
    "Where the places differ, figures that rest on them compare the prizes as well as the formats. "
    "Give them all the same places to compare like with like."
)
SWISS_TIES = (
    "Swiss rounds break ties by Buchholz, and league phases by head-to-head, so a gap between them comes "
    "from that too. A baseline with tie-breaks of its own gives them both the same."
)
SHARED_CLUBS = (
    "Across sizes, go by shared_kendall_tau and best_wins. The other figures also rank the clubs that only the larger "
    "league has."
)
NO_VERDICT_ON_SIZE = (
    "Without a pool, leagues of each size draw their own teams, so their figures do not say which size is better. "
    "Set pool to let them share clubs."
)


def error_digits(error: float | None, least: int = 0, most: int = 6) -> int:
    """The decimals that give the first or second digit of an error."""
    return min(max(-math.floor(math.log10(error / 2)), least) if error and error > 1e-12 else 3, most)


def with_error(value: float | None, error: float | None, signed: bool = False, least: int = 0, most: int = 6) -> str:
    if value is None:
        return ""
    digits = error_digits(error, least, most)
    shown = f"{value:{'+' if signed else ''}z.{digits}f}"
    return shown if error is None else f"{shown} ± {error:.{digits}f}"


def setting_words(row: Mapping[str, Any], keys: Sequence[str]) -> str:
    """Such as '12 teams, alpha 20, sigma 0.3'. Keys that are unset or at the model's default are left out."""
    ours = MODELS[row["model"]].keys if row["model"] in MODELS else {}
    defaults = {key: value for key, value in ours.items() if key in MODEL_PARAMETERS}
    words = []
    for key in keys:
        if (value := row[key]) is None or value == defaults.get(key):
            continue
        special = {
            "model": "{} model",
            "teams": "{} teams",
            "win_points": "{:g} points a win",
            "clubs": "named clubs" if value == "clubs" else "the named clubs '{}'",
            "strengths": "{} strengths",
        }
        words.append(special.get(key, f"{key} {{:.10g}}").format(value))
    return ", ".join(words)


def verdict_of(contrast: Mapping[str, Any]) -> str:
    """For a metric of which more is better."""
    return "better" if contrast["low"] > 0 else "worse" if contrast["high"] < 0 else "about as well"


def option_rows(contrasts: pl.DataFrame, labels: Mapping[str, str]) -> list[dict[str, object]]:
    """From the rows of `contrasts` against one status quo, the best option first. `labels` are by metric."""
    lead, rows = contrasts.filter(metric=ACROSS_SIZES[0]).sort("difference", descending=True, maintain_order=True), []
    gaps = {
        (row["format"], row["teams"], row["metric"]): with_error(row["difference"], row["se"], signed=True)
        for row in contrasts.iter_rows(named=True)
    }
    for row in lead.iter_rows(named=True):
        option: dict[str, object] = {"option": row["format"], "ranks them": verdict_of(row)}
        option |= {key: row[key] for key in SIZES}
        own = (row["format"], row["teams"])
        rows.append(option | {labels[name]: gaps.get((*own, name), "") for name in ACROSS_SIZES if name in labels})
    return rows


def status_quo_words(row: Mapping[str, Any]) -> str:
    """From a row of `contrasts`."""
    size = ", ".join(map(counted, (row[f"versus_{key}"] for key in SIZES), SIZES.values()))
    return f"Each option less {row['versus']} ({size}), on the {row['shared']} clubs that play in all"


def compares_scoring(sweep: "Sweep") -> bool:
    """Whether the sweep sets point systems or goal-based tie-breaks against others."""
    contests = {id(contest): contest for league in sweep.leagues for contest in league.contests}.values()
    return len({contest.points for contest in contests}) > 1 or any(c.format.goal_rules for c in contests)


def ends_words(top: int, bottom: int) -> str:
    return f"the top {top} and {f'the bottom {bottom}' if bottom else 'no relegation'}"


def places_words(top: int, bottom: int, lines: str) -> str:
    """Such as 'the top 3 and the bottom 2, with lines below places 1, 3, 10'."""
    return f"{ends_words(top, bottom)}, with lines below places {lines}"


def prize_words(prizes: Prizes, teams: int) -> str:
    return places_words(prizes.top, prizes.bottom, ", ".join(map(str, prizes.lines(teams))))


def prize_notes(cells: Iterable[Mapping[str, Any]]) -> list[str]:
    """Which places some cells of one size played for."""
    formats: dict[str, dict[str, None]] = {}
    for cell in cells:
        words = places_words(cell["top_places"], cell["bottom_places"], cell["prize_places"])
        formats.setdefault(words, {})[cell["format"]] = None
    if len(formats) == 1:
        return [f"Played for: {words}." for words in formats]
    return [*(f"Played for in {listing(names)}: {words}." for words, names in formats.items()), UNLIKE_PRIZES]


def direction_words(metric: Metric) -> str:
    if metric.kind == "description":
        return "Neither way is better; rankings put the highest first."
    return f"{'Higher' if metric.sign > 0 else 'Lower'} is better."


def rests_on_prizes(columns: Iterable[str]) -> bool:
    return any(METRICS[name].uses_prizes for name in METRICS.keys() & columns)


def has_idle_teams(settings: pl.DataFrame) -> bool:
    return bool(settings["idle_attack"].abs().sum() or settings["idle_defence"].abs().sum())


def incentive_notes(settings: pl.DataFrame, scoring: bool) -> list[str]:
    """What these settings assume of how teams respond, where they do or where the scoring is compared."""
    notes = [IDLE] if has_idle_teams(settings) else []
    if settings["points_response"].abs().sum():
        return [*notes, RESPONSE]
    return [*notes, INCENTIVES] if scoring else notes


def comparison_caveats(cells: pl.DataFrame, scoring: bool) -> list[str]:
    """What a comparison of these cells assumes."""
    caveats = [*incentive_notes(cells, scoring), *([] if cells["clubs"].is_null().all() else [NEW_SEASON])]
    has_unlike_prizes = cells.select("top_places", "bottom_places").n_unique() > 1
    if has_unlike_prizes and NEW_SEASON in caveats:
        caveats.append(UNLIKE_PRIZES)
    if cells["teams"].n_unique() > 1:
        caveats.append(NO_VERDICT_ON_SIZE if cells["pool"].has_nulls() else SHARED_CLUBS)
    return caveats


def places_used(cells: pl.DataFrame) -> list[str]:
    """For each size, if a metric rests on them."""
    sizes = (
        cells.partition_by("teams", maintain_order=True)
        if rests_on_prizes(cells.columns) or has_idle_teams(cells)
        else []
    )
    return list(dict.fromkeys(note for size in sizes for note in prize_notes(size.iter_rows(named=True))))


def cell_notes(cells: pl.DataFrame, scoring: bool) -> list[str]:
    fixed = [key for key in setting_keys_of(cells.columns) if cells[key].n_unique() == 1]
    setting = setting_words(cells.row(0, named=True), fixed) if len(cells) else ""
    return [f"{setting}. {ERRORS}" if setting else ERRORS, *places_used(cells), *comparison_caveats(cells, scoring)]


def caveats_of(manifest: "Manifest") -> list[str]:
    """What a reader must know about a folder, whatever its tables hold."""
    caveats = []
    if manifest.extension:
        caveats.append(
            "A larger sweep was begun here, and is unfinished. Until it ends, the tables show the one before it."
        )
    if corrections := manifest.corrections:
        caveats.append(
            f"An older leaguesweep played these seasons, and we have since corrected {listing(corrections)}. "
            "For the right figures, run the sweep again with another --out."
        )
    return [*caveats, *manifest.sweep.caveats]


def gaps_in(about: Mapping[str, Any]) -> list[str]:
    """What a reader must know before trusting the results, from the table `about`."""
    if "candidates" in about:
        return []  # a search's verdict says it
    if not about["complete"]:
        return [
            f"Partial results: {about['cells_done']:,} of {about['cells_planned']:,} cells are finished. Rankings and "
            "averages count only the settings that have finished all their formats."
        ]
    if capped := about["cells_at_cap"]:
        return [f"{counted(capped, 'cell')} reached the cap on seasons before the precision. Raise seasons."]
    return []


def chance_words(chances: pl.DataFrame) -> str:
    return f"the title, {ends_words(chances['top_places'][0], chances['bottom_places'][0])}"


def per_cent(row: Mapping[str, Any], name: str) -> str:
    """A chance with its error, or without one where it is certain."""
    chance, error = 100 * row[name], 100 * row[f"{name}_se"]
    return with_error(chance, error, least=1, most=2) if error else f"{chance:.0f}"


def group_words(row: Mapping[str, Any]) -> str:
    places = "-".join(map(str, dict.fromkeys([row["first_place"], row["last_place"]])))
    return f"{places} after stage {row['stage'] - 1}"


def expected(row: Mapping[str, Any], name: str) -> str:
    """A mean with its error, or without one where it never varies."""
    error = row[f"{name}_se"]
    return with_error(row[name], error, least=1, most=4) if error > 1e-6 else f"{row[name]:g}"


def club_figures(row: Mapping[str, Any], rivals: Sequence[str]) -> dict[str, str]:
    """From a row of `club_chances`."""
    labels = ("points", "home matches", f"matches with {listing(rivals)}", "of those at home")
    means = {
        label: expected(row, name) for name, label in zip(CLUB_FIGURES, labels, strict=True) if row[name] is not None
    }
    return {f"{prize}, %": per_cent(row, prize) for prize in ("title", "top", "relegation")} | means


def chance_rows(chances: pl.DataFrame, groups: pl.DataFrame, rivals: Sequence[str]) -> list[dict[str, Any]]:
    """From one cell's rows of `club_chances` and `club_groups`. The last group of a stage takes what is left."""
    rows = {row["club"]: {"club": row["club"]} | club_figures(row, rivals) for row in chances.iter_rows(named=True)}
    for row in groups.filter(pl.col("last_place") < pl.col("teams")).iter_rows(named=True):
        rows[row["club"]][f"{group_words(row)}, %"] = per_cent(row, "chance")
    return [*rows.values()]
