"""What the reader can pick. No pick ever changes another, so keys that go together share a picker."""

from collections.abc import Sequence

import polars as pl

from leaguesweep.analysis.report.blocks import Picker, Row
from leaguesweep.analysis.report.findings import AVERAGE, Findings
from leaguesweep.analysis.wording import setting_words
from leaguesweep.engine.words import counted

LABELS = {"teams": "Teams", "win_points": "Points for a win", "strength": "Kind of league", "setting": "Setting"}
STRENGTH_HINT = (
    "The higher sigma is, the more unequal the teams are. The higher alpha is, the steadier their form: at inf it "
    "never changes."
)


def strength_words(view: Row) -> str:
    return f"average of {counted(view['settings'], 'kind')}" if view["strength"] == AVERAGE else str(view["strength"])


def is_free(views: pl.DataFrame, key: str, keys: Sequence[str]) -> bool:
    """Whether each of its values was run with every combination of the others."""
    others = [other for other in keys if other != key]
    return not others or views[key].n_unique() * views.select(others).n_unique() == views.select(keys).n_unique()


def is_calibrated(views: pl.DataFrame, keys: Sequence[str]) -> bool:
    """In a calibrated league, alpha stands for all the keys that were fitted at it."""
    fitted = [key for key in keys if key not in ("teams", "win_points")]
    return "intercept" in keys and views["alpha"].n_unique() == views.select("alpha", *fitted).n_unique()


def bound_words(views: pl.DataFrame, keys: Sequence[str]) -> list[str]:
    if is_calibrated(views, keys) and not {"teams", "win_points"} & {*keys}:
        return [f"alpha {alpha:.10g}" for alpha in views["alpha"]]
    return [
        ", ".join(filter(None, [setting_words(view, [key for key in keys if key != "strength"]), strength]))
        or "the plain model"
        for view in views.iter_rows(named=True)
        for strength in [strength_words(view) if "strength" in keys else ""]
    ]


def key_picker(views: pl.DataFrame, key: str) -> tuple[Picker, list[str]]:
    """With its value in each view."""
    rows = views.to_dicts()
    if key == "strength":
        ordered = views.sort(pl.col("strength") != AVERAGE, "sigma", "alpha").iter_rows(named=True)
        options, values = {view[key]: strength_words(view) for view in ordered}, [view[key] for view in rows]
    else:
        texts = {
            value: "none" if value is None else value if isinstance(value, str) else f"{value:.10g}"
            for value in views[key].unique().sort()
        }
        options, values = {text: text for text in texts.values()}, [texts[view[key]] for view in rows]
    return Picker(key, LABELS.get(key, key.replace("_", " ").capitalize()), options, values[0]), values


def setting_pickers(findings: Findings) -> tuple[list[Picker], pl.DataFrame]:
    """With the views, and their `picks`."""
    views = findings.views
    candidates = [*(key for key in findings.setting_keys if key not in ("alpha", "sigma")), "strength"]
    keys = [key for key in candidates if views[key].n_unique() > 1]
    found = [key_picker(views, key) for key in keys if is_free(views, key, keys)]
    if bound := [key for key in keys if not is_free(views, key, keys)]:
        words = bound_words(views, bound)
        found.append((Picker("setting", LABELS["setting"], {text: text for text in words}, words[0]), words))
    picks = [pl.Series(picker.name, values) for picker, values in found]
    return [picker for picker, _ in found], views.with_columns(picks=pl.DataFrame(picks).to_struct() if picks else None)
