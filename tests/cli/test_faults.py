"""A fault around a command either does no harm, or gets its cause and its mend."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from leaguesweep import study
from leaguesweep.analysis.report.page import vega_script
from support.commands import COMMAND, leaguesweep, run_here
from support.hosts import wait_until

KERNEL = "from leaguesweep.engine.kernels.compiled import open_streams; print(open_streams(0, 0, 0, 2, 32)[0, 0, 0])"
SMALL = '[grid]\nteams = 4\nformat = ["1RR", "2RR"]'


@contextmanager
def mounted(folder, options):
    folder.mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("harm", [lambda content: b"", flip_a_bit])
def test_a_damaged_kernel_cache_is_compiled_again(tmp_path, ending, harm):
    def call():
        return subprocess.check_output([sys.executable, "-c", KERNEL], env={**os.environ, "NUMBA_CACHE_DIR": tmp_path})

    right = call()
    (cached,) = tmp_path.rglob(f"*.{ending}")
    cached.write_bytes(damaged := harm(cached.read_bytes()))
    assert call() == right
    assert cached.read_bytes() != damaged


def test_a_damaged_chart_library_in_the_cache_never_reaches_a_report(tmp_path, monkeypatch):
    whole = vega_script()
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda name: tmp_path)
    monkeypatch.setattr("vl_convert.javascript_bundle", lambda: whole)
    vega_script()
    (cached,) = tmp_path.iterdir()
    cached.write_bytes(cached.read_bytes()[:1000])
    assert vega_script() == whole


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_analysis_stops_it_cleanly(tmp_path, number):
    run_here({"seasons": 2, "grid": {"teams": 4, "sigma": [k / 100 for k in range(100)]}}, tmp_path)
    analysis = start("analyze", tmp_path)
    wait_until(lambda: any(tmp_path.glob("staging/draft-*/results.duckdb")), 60, "the analysis")
    analysis.send_signal(number)
    assert (analysis.communicate(timeout=60)[1], analysis.returncode) == ("Stopped.\n", 128 + number)
    assert not list((tmp_path / "staging").iterdir())


SWALLOWING = """
import contextlib, signal, time, typer
from leaguesweep.cli.main import call

app = typer.Typer()

@app.command()
def work():
    try:
        with contextlib.suppress(BaseException):
            signal.raise_signal(signal.SIGTERM)
        time.sleep(20)
        print("went on")
    finally:
        time.sleep(0.5)
        print("cleaned up")

call(app, "work")
"""


def test_a_signal_that_a_library_swallows_still_stops_the_command_and_lets_it_clean_up():
    done = subprocess.run([sys.executable, "-c", SWALLOWING], capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr, done.returncode) == ("cleaned up\n", "Stopped.\n", 143)


@pytest.mark.slow
def test_sigterm_stops_a_run_on_ray_as_ctrl_c_does(tmp_path):
    run = start("run", "paper", "--out", tmp_path)
    try:
        wait_until(lambda: any(tmp_path.glob("data/*/*/*")), 200, "the first part")
    finally:
        run.terminate()
    said = [line for line in run.communicate(timeout=60)[1].splitlines() if not line.startswith(("Playing", "Compil"))]
    assert (said, run.returncode) == (
        ["Stopping. Finished work is kept, and the same command resumes.", "Stopped."],
        143,
    )
    assert study.status(tmp_path).seasons_done > 0


@pytest.mark.hosts
@pytest.mark.parametrize("options", ["ro", "size=8k"])
def test_a_home_folder_that_is_read_only_or_full_does_no_harm(tmp_path, options):
    (tmp_path / "small.toml").write_text(f"seasons = 50_000_000\n{SMALL}")
    own = {key: value for key, value in os.environ.items() if key not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    with mounted(tmp_path / "home", options) as home:
        leaguesweep("run", "small.toml", cwd=tmp_path, env={**own, "HOME": home})
    assert study.status(tmp_path / "results/small").complete


@pytest.mark.hosts
def test_results_on_a_read_only_disk_open_even_where_their_tables_must_be_rebuilt(tmp_path):
    with mounted(tmp_path / "disk", "size=50m") as disk:
        run_here({"seasons": 100, "grid": {"format": "2RR"}}, disk / "results")
        (disk / "results/results.duckdb").unlink()
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
        assert "100" in leaguesweep("sql", disk / "results", "SELECT seasons FROM cells").stdout
        assert "Read-only file system" in leaguesweep("analyze", disk / "results", code=1).stderr


@pytest.mark.hosts
def test_cluster_init_on_a_full_disk_says_so_and_works_once_there_is_room(tmp_path):
    with mounted(tmp_path / "disk", "size=100k") as disk:
        assert "No space left" in leaguesweep("cluster", "init", disk, code=1).stderr
        assert not list(disk.iterdir())
        subprocess.run(["mount", "-o", "remount,size=20m", disk], check=True)
        leaguesweep("cluster", "init", disk)
