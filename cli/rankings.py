"""What `run`, `analyze` and `search` show on the screen."""

import polars as pl

from leaguesweep.analysis.outcome import Outcome
from leaguesweep.analysis.queries import ASSUMPTIONS, FAMILY_KEYS, assumed_count, setting_keys_of
from leaguesweep.analysis.report.page import REPORT
from leaguesweep.analysis.report.rankings import averages_settings
from leaguesweep.analysis.search_words import gain_rows, leaders, search_assumptions, search_prizes, verdict
from leaguesweep.analysis.wording import ERRORS, option_rows, places_used, setting_words, status_quo_words, with_error
from leaguesweep.cli.cells import MAX_ROWS, lower_is_better, print_caveats, print_cells, ranked, varying_keys
from leaguesweep.cli.printing import out, print_json, print_table, say
from leaguesweep.engine.words import counted
from leaguesweep.study import Results
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.manifest import Manifest

MAX_TABLES, MAX_SIZES = 4, 6


def print_zscores(scores: pl.DataFrame, cells: pl.DataFrame, sweep: Sweep) -> None:
    """Three points a win before other systems, and the paper's nine first. Two formats' z-scores say little."""
    ordered = scores.sort(pl.col("win_points") != 3, pl.col("among") != "paper", maintain_order=True)
    ordered = ordered.drop(
        f"{name}{end}"
        for name, metric in sweep.recording.metrics.items()
        if metric.kind == "description"
        for end in ("", "_se")
    )
    tables: list[pl.DataFrame] = []
    for table in ordered.partition_by("family", "among", maintain_order=True):
        if not any((shown["family"][0], len(shown)) == (table["family"][0], len(table)) for shown in tables):
            tables.append(table)
    tables = [table for table in tables if len(table) > 2] or tables
    for table in tables[:MAX_TABLES]:
        first = table.row(0, named=True)
        among = "the paper's nine formats" if first["among"] == "paper" else f"all {len(table)} formats"
        title = f"z-scores among {among}, over {counted(first['settings'], 'setting')}"
        notes = [
            f"{ERRORS} {lower_is_better(sweep.recording.metrics)}",
            "More matches nearly always help: compare formats of like length.",
        ]
        notes += places_used(cells.filter(family=first["family"]))
        print_table(
            ranked(table, signed=True), f"{title}\n{setting_words(first, [*FAMILY_KEYS, *sweep.own_keys])}", notes
        )
    if len(tables) > MAX_TABLES:
        out.print(f"The table `zscores` and the report have {len(tables) - MAX_TABLES:,} more rankings.")


def print_gaps(contrasts: pl.DataFrame, sweep: Sweep) -> None:
    keys = [
        key for key in ("alpha", *FAMILY_KEYS, *sweep.own_keys) if key in contrasts and contrasts[key].n_unique() > 1
    ]
    rows = [
        {key: row[key] for key in (*keys, "format", "rounds", "versus", "versus_rounds")}
        | {"kendall_tau": with_error(row["difference"], row["se"], signed=True)}
        for row in contrasts.head(MAX_ROWS).iter_rows(named=True)
    ]
    if rows:
        print_table(rows, "Paired differences from the shorter and the longer round robin with the same tie-breaks")


def print_options(contrasts: pl.DataFrame, cells: pl.DataFrame, sweep: Sweep) -> None:
    """A table for each status quo. In a calibrated league, alpha stands for all the keys that were fitted at it."""
    for rows in contrasts.partition_by("versus", "versus_teams", "shared", maintain_order=True)[:MAX_SIZES]:
        own, table = cells.filter(pl.col("family").is_in(rows["versus_family"].implode())), []
        keys, varying = setting_keys_of(own.columns), varying_keys(own)
        is_one_setting = own["setting"].n_unique() == own["family"].n_unique()
        shown = [key for key in varying if is_one_setting or key not in ("alpha", "sigma")]
        shown = ["alpha"] if is_one_setting and own["alpha"].n_unique() == own["family"].n_unique() > 1 else shown
        for some in rows.partition_by("versus_family", maintain_order=True):
            setting = own.filter(family=some["versus_family"][0]).select(shown).head(1).to_dicts() or [{}]
            table += [setting[0] | row for row in option_rows(some, {name: name for name in sweep.recording.metrics})]
        fixed = setting_words(own.row(0, named=True), [key for key in keys if key not in (*varying, "teams", "shared")])
        notes = [f"{fixed}{'' if is_one_setting else '; averaged over the settings'}. Paired: {ERRORS}"]
        notes += [f"The table `contrasts` has {len(table) - MAX_ROWS:,} more."] if len(table) > MAX_ROWS else []
        print_table(table[:MAX_ROWS], status_quo_words(rows.row(0, named=True)), notes)


def print_assumptions(results: Results, sweep: Sweep) -> None:
    """What they change, and whether they change the case for other points."""
    contrasts = results.sql(
        f"FROM contrasts WHERE metric = 'kendall_tau' AND se > 0 ORDER BY {assumed_count()}, family, rowid"
    )
    if contrasts.filter(kind="assumptions").is_empty():
        return
    averages = results.table("averages")
    families = {row["family"]: row for row in averages.iter_rows(named=True)}
    keys = [
        key for key in (*FAMILY_KEYS, *sweep.own_keys) if key in ("model", *ASSUMPTIONS) or averages[key].n_unique() > 1
    ]
    for kind in "assumptions", "win_points":
        for table in contrasts.filter(kind=kind).partition_by("versus_family", maintain_order=True)[:MAX_TABLES]:
            versus = families[table["versus_family"][0]]
            rows = []
            for row in table.head(MAX_ROWS).iter_rows(named=True):
                own, gap = families[row["family"]], with_error(row["difference"], row["se"], signed=True)
                changes = setting_words(own, [key for key in keys if own[key] != versus[key]])
                rows.append({"with": changes, "format": row["format"], "kendall_tau": gap})
            print_table(rows, f"Paired differences from the {setting_words(versus, keys)}")


def print_precision(results: Results) -> None:
    file = Store.open(results.location).manifest.sweep.file
    table = "differences" if file.precision_of == "differences" else "estimates"
    for name, target in file.precision.items():
        widest = results.sql(f"SELECT max(high - low) / 2 FROM {table} WHERE metric = ?", [name]).item()
        if widest is not None:
            out.print(
                f"In `{table}`, the widest 95% half-width of {name} is {widest:.3g}; {target:g} was asked for.",
                soft_wrap=True,
            )


def print_results(results: Results, as_json: bool) -> None:
    store = Store.open(results.location)
    if outcome := Outcome.load(store):
        print_search(outcome, store.manifest, as_json)
    else:
        with results.kept_open() as tables:
            print_sweep(tables, store.manifest.sweep, as_json)
    say(f"Results: {results.location}\nReport:  {results.location.address(REPORT)}")


def print_search(outcome: Outcome, manifest: Manifest, as_json: bool) -> None:
    notes = search_prizes(manifest)
    if as_json:
        print_json(outcome.search.to_dicts())
        return
    if outcome.about["complete"]:
        print_table(leaders(outcome, "definition"), "The leaders, on fresh seasons", [ERRORS, *notes])
    else:
        print_table(leaders(outcome), notes=[ERRORS, *notes])
    if gains := gain_rows(outcome):
        print_table(gains, "Where the gain over the baseline comes from")
    for sentence in *verdict(outcome, manifest), *search_assumptions(outcome, manifest):
        out.print(sentence, soft_wrap=True)


def print_sweep(results: Results, sweep: Sweep, as_json: bool) -> None:
    """Options across sizes, or z-scores where there are settings to average over, or else the cells themselves."""
    scores, cells = results.table("zscores"), results.table("cells")
    options = results.sql("FROM contrasts WHERE kind = 'status_quo'")
    spans_sizes = (options["teams"] != options["versus_teams"]).any()
    if as_json:
        print_json(scores.to_dicts())
    elif spans_sizes:
        print_options(options, cells, sweep)
    elif averages_settings(scores):
        print_zscores(results.sql(f"FROM zscores ORDER BY {assumed_count()}, family, rowid"), cells, sweep)
    elif cells.height:
        named = results.sql("FROM cells SEMI JOIN (FROM grid WHERE named) USING (cell)")
        for size in named.partition_by("teams", maintain_order=True)[:MAX_SIZES]:
            print_cells(
                size.sort("setting", "kendall_tau", descending=[False, True], maintain_order=True),
                sweep.recording.metrics,
            )
        contrasts = results.table("contrasts").filter(kind="round_robin", metric="kendall_tau")
        alphas = cells.group_by("family").agg(
            pl.col("alpha").unique().sort()
        )  # each block of a calibration has its own
        print_gaps(contrasts.join(alphas, on="family", maintain_order="left"), sweep)
    if not as_json:
        if not spans_sizes:
            print_options(options, cells, sweep)
        print_assumptions(results, sweep)
        print_precision(results)
        print_caveats(cells, results.sql("SELECT compares_scoring FROM about").item())
