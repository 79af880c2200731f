"""Other authors' figures for cups, within the tolerances that their own simulations allow."""

import numpy as np
import pytest

from leaguesweep import study
from leaguesweep.engine.models.match_models import MODELS
from leaguesweep.sweeps.spec.club_tables import ClubsTable
from leaguesweep.sweeps.spec.format_tables import FormatTable
from leaguesweep.sweeps.spec.schema import checked
from support.seasons import blocks

# W. A. Glenn, "A comparison of the effectiveness of tournaments", Biometrika 47 (1960), 253-262.
# The chances among the other three players; the best one's of the title in KO, BO3 and DE; and DE's mean matches.
GLENN = [
    ((0.5, 0.5, 0.5), (0.5958, 0.7406, 0.7212), 6.4072),
    ((0.5758, 0.7247, 0.6598), (0.5817, 0.7179, 0.6992), 6.4250),
    ((0.75, 0.85, 0.84), (0.5694, 0.7022, 0.6810), 6.4286),
]


def matrix(beats):
    return {"teams": {f"player {k}": {"beats": row} for k, row in enumerate(beats.tolist())}}


@pytest.mark.parametrize(("others", "titles", "matches"), GLENN)
def test_glenn(others, titles, matches):
    beats = np.zeros((4, 4))
    beats[np.triu_indices(4, 1)] = 0.70, 0.76, 0.86, *others
    cells = study.compare(["KO", "BO3", "DE"], clubs=matrix(beats + np.tril(1 - beats.T, -1)), seasons=10**6).cells
    assert (abs(cells["best_wins"] - np.array(titles)) < 4 * cells["best_wins_se"] + 0.0001).all()
    assert cells["matches"].to_list() == [3, 9, 7]
    assert abs(cells["mean_matches"][2] - matches) < 4 * cells["mean_matches_se"][2] + 0.0001


# B. Sziklai, P. Biró and L. Csató, "The efficacy of tournament designs", Computers & Operations Research 144 (2022).
PLACEMENT = {"knockout": {"placement": True}}
SZIKLAI = [
    ({"stages": {"legs": 1}, "tie_breaks": "sonneborn_berger"}, 27.11, 0.3, 2.19),
    ({"stages": {"legs": 2}, "tie_breaks": "sonneborn_berger"}, 17.59, 0.3, 1.79),
    ({"stages": PLACEMENT}, 96.79, 0.3, 2.87),
    (
        {"stages": [{"pairing": "8x1RR"}, {"groups": [16, 16], **PLACEMENT}], "tie_breaks": "sonneborn_berger"},
        77.13,
        0.3,
        2.79,
    ),
    ("5SW", 70.55, 1.2, 2.87),
    ("7SW", 57.73, 1.2, None),
    ("10SW", 46.93, 1.2, 2.39),
]


@pytest.mark.parametrize(("format", "inversions", "tolerance", "champion"), SZIKLAI)
def test_sziklai(format, inversions, tolerance, champion):
    ranks = np.arange(32)
    clubs = matrix(np.clip(0.5 + 0.05 * (ranks - ranks[:, None]), 0, 1))
    (cell,) = study.compare(format, clubs=clubs, metrics="champion_rank", seasons=100_000).cells.to_dicts()
    assert abs(248 * (1 - cell["kendall_tau"]) - inversions) < tolerance
    assert champion is None or abs(cell["champion_rank"] - champion) < 0.07


# P. Scarf and M. Yusof, "A numerical study of tournament structure and seeding policy for the soccer World Cup
# Finals", Statistica Neerlandica 65 (2011), 43-57. Team i scores against j at the rate 1.13 a[i] b[j].
A = [2.81, 2.31, 2.27, 2.32, 2.28, 2.26, 2.11, 1.88, 2.45, 1.62, 1.84, 1.84, 1.26, 1.47, 1.51, 1.64,
     1.39, 1.45, 1.54, 1.61, 1.31, 1.69, 1.45, 1.22, 1.30, 1.59, 1.29, 1.00, 0.96, 0.99, 0.86, 0.76]  # fmt: skip
B = [0.54, 0.40, 0.44, 0.45, 0.52, 0.53, 0.49, 0.43, 0.67, 0.57, 0.65, 0.66, 0.45, 0.63, 0.68, 0.76,
     0.66, 0.71, 0.74, 0.84, 0.76, 0.98, 0.85, 0.72, 0.76, 1.01, 0.95, 0.92, 1.09, 1.12, 1.19, 1.17]  # fmt: skip
COIN = {"knockout": {"level": "penalties"}}
GROUPS_AGAIN = [{"places": [1, 4 * count], "pairing": f"{count}x1RR", "carry": 0} for count in (4, 2)]
SCARF = [
    ([COIN], (13.81, 11.26, 9.15, 7.47, 6.11)),
    ([{"pairing": "8x1RR"}, {"places": [1, 16], **COIN}], (12.57, 10.15, 8.22, 6.86, 5.78)),
    ([{"pairing": "8x1RR", "pots": 2}, {"places": [1, 16], **COIN}], (11.57, 9.39, 7.82, 6.63, 5.70)),
    (
        [{"pairing": "8x1RR"}, *GROUPS_AGAIN, {"places": [1, 4], "legs": 1, "carry": 0}, {"places": [1, 2], **COIN}],
        (12.57, 9.13, 6.72, 5.43, 4.85),
    ),
]


@pytest.mark.parametrize(("stages", "mean_ranks"), SCARF)
def test_scarf(stages, mean_ranks):
    teams = {str(k + 1): {"attack": np.log(A[k]), "defence": -np.log(B[k]), "seed": k + 1} for k in range(32)}
    world = {"model": "poisson", "intercept": np.log(1.13), "home_advantage": 0.0, "alpha": np.inf}
    _, clubs = checked(ClubsTable, {"teams": teams}).build("teams", MODELS["poisson"])
    played = blocks(
        checked(FormatTable, {"stages": stages, "tie_breaks": []}).build("own"),
        20_480,
        teams=32,
        strengths=clubs,
        **world,
    )
    ranks = np.hstack([np.take_along_axis(block.club_identities, block.table.order, axis=0) + 1 for block in played])
    found = [ranks[:last].mean() for last in (16, 8, 4, 2, 1)]
    np.testing.assert_allclose(found, mean_ranks, atol=0.25)
