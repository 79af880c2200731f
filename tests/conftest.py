import pytest
from hypothesis import HealthCheck, settings

from support.commands import run_here
from support.pages import HOSTILE_NAME

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

RICH = {
    "seasons": 2000,
    "grid": {
        "teams": [12, 8],
        "alpha": [20, float("inf")],
        "sigma": [0.2, 0.3],
        "win_points": [2, 3],
        "format": [
            *["3RR+(1RR/1RR)", "1/2*3RR+(1RR/1RR)", "3RR", "2RR+(2RR/2RR)", "1/2*2RR+(2RR/2RR)"],
            *["2RR+(1RR/1RR)", "1/2*2RR+(1RR/1RR)", "2RR", "1RR", "4RR", "5RR"],
        ],
    },
    "metrics": ["title_open_last_round"],
}


@pytest.fixture(scope="session")
def rich(tmp_path_factory):
    """Analysed results that can support every section of the report. Tests only read them."""
    return run_here(RICH, tmp_path_factory.mktemp("results") / "rich")


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    sweep = {
        "seasons": 200,
        "grid": {"sigma": [0.2, 0.3], "format": [HOSTILE_NAME, "1RR"]},
        "formats": {HOSTILE_NAME: {"stages": {"legs": 4}}},
    }
    return run_here(sweep, tmp_path_factory.mktemp('it\'s "hostile" [x]'))


@pytest.fixture(scope="session")
def named(tmp_path_factory):
    """Named clubs, as a pool."""
    clubs = {"teams": {f"Club <{letter}>": 0.6 - number / 8 for number, letter in enumerate("ABCDEFGH")}}
    grid = {"clubs": "clubs", "teams": [6, 8], "format": ["2RR", "1RR", "3RR", "1RR+(1RR/1RR)", "1RR+(4:KO)"]}
    sweep = {"seasons": 1000, "metrics": "all", "rival": "Club <A>", "clubs": {"clubs": clubs}, "grid": grid}
    return run_here(sweep, tmp_path_factory.mktemp("named"))
