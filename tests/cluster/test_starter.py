import re
import sys
import tomllib
from importlib import metadata

import pytest
import yaml
from ray.autoscaler._private.local.config import prepare_local
from ray.autoscaler._private.util import validate_config

from leaguesweep import study
from support.commands import ROOT


@pytest.mark.parametrize("name", ["cluster.yaml", "aws.yaml"])
def test_the_files_meet_rays_schema_and_mount_what_exists(tmp_path, name):
    study.cluster_init(tmp_path)
    for folder in ROOT / "cluster", tmp_path:
        config = yaml.safe_load((folder / name).read_text())
        assert all((folder / source).exists() for source in config["file_mounts"].values())
        # As `ray up` does, after filling in its defaults; for AWS those would need an account.
        defaults = prepare_local(config)[0] if name == "cluster.yaml" else config
        validate_config({"cluster_synced_files": [], **defaults})


def test_init_renews_the_code_but_keeps_the_users_edits(tmp_path):
    study.cluster_init(tmp_path)
    (tmp_path / "cluster.yaml").write_text("mine")
    (tmp_path / "leaguesweep-code/engine/old.py").touch()
    assert study.cluster_init(tmp_path) == [tmp_path / "leaguesweep-code"]
    assert (tmp_path / "cluster.yaml").read_text() == "mine"
    assert not (tmp_path / "leaguesweep-code/engine/old.py").exists()


def test_init_will_not_ship_a_whole_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(study.InputError, match="folder of its own"):
        study.cluster_init(tmp_path)


def test_the_nodes_constraints_are_those_of_the_lock():
    locked = {f"{own['name']}=={own['version']}" for own in tomllib.loads((ROOT / "uv.lock").read_text())["package"]}
    pins = {line.split()[0] for line in (ROOT / "cluster/constraints.txt").read_text().splitlines()}
    needed = {re.match(r"[\w-]+", requirement)[0] for requirement in metadata.requires("leaguesweep")}
    assert pins <= locked, "run `make lock`"
    assert {*needed, "boto3"} <= {pin.partition("==")[0] for pin in pins}


def test_a_slurm_script_that_may_have_been_edited_is_kept(tmp_path):
    (script,) = study.cluster_init(tmp_path, slurm=True)
    assert f"python={sys.executable} " in script.read_text()
    with pytest.raises(study.InputError, match="exists already"):
        study.cluster_init(tmp_path, slurm=True)


def test_the_slurm_script_is_never_taken_for_its_template():
    with pytest.raises(study.InputError, match="has the script's template"):
        study.cluster_init(ROOT / "cluster", slurm=True)


def test_results_are_not_fetched_to_an_address(rich):
    with pytest.raises(study.InputError, match="not to an address"):
        study.fetch(rich, "s3://bucket/copy")
