import pytest

from leaguesweep import study
from support.hosts import SWEEP, Network


@pytest.fixture(scope="session")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    (folder / "mine.toml").write_text(SWEEP)
    return study.run(folder / "mine.toml", folder / "out").table("cells")


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    network = Network(tmp_path_factory.mktemp("hosts"))
    try:
        network.boot()
        yield network
    finally:
        network.halt()
