"""Commands for real clusters."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from leaguesweep.cli.printing import say

app = Typer(help="Prepare a Ray cluster.", no_args_is_help=True)


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where to write them.", file_okay=False)] = Path(),
    slurm: Annotated[bool, Option("--slurm", help="Write only sweep.sbatch, a script for Slurm.")] = False,
) -> None:
    """Write cluster.yaml, aws.yaml and sweep.py, and a copy of this installation for the nodes."""
    from leaguesweep import study

    for path in study.cluster_init(folder, slurm=slurm):
        say(f"Wrote {path}")
    if slurm:
        say("Set its sizes, and your account or partition. Then: sbatch sweep.sbatch SWEEP")
    else:
        say("Put your machines in cluster.yaml. Then, from that folder: ray up cluster.yaml")


def mounted(sweep: str) -> str:
    """A user's sweep file is on the head, in the copy of the folder where `ray up` ran."""
    from leaguesweep.cluster.starter import NODE_FOLDER
    from leaguesweep.engine.errors import InputError

    if Path(sweep).expanduser().is_file():
        return sweep
    if (copy := NODE_FOLDER.expanduser() / sweep).is_file():
        say(f"Using {sweep} as last sent. After an edit, send it again with: ray rsync-up cluster.yaml")
        return str(copy)
    if sweep.lower().endswith(".toml"):
        raise InputError(f"{sweep}: is not on the head. Put it beside cluster.yaml, then: ray rsync-up cluster.yaml")
    return sweep


def fetch_command(uri: str) -> str:
    if uri.startswith("s3://"):
        return f"leaguesweep fetch {shlex.quote(uri)}"
    launched = Path("~/ray_bootstrap_config.yaml").expanduser()  # Ray writes it as JSON
    config = "aws.yaml" if launched.exists() and '"type": "aws"' in launched.read_text() else "cluster.yaml"
    # Into a new folder, since copying over an old one would replace its manifest and its users' tables.
    choose = f'''to={shlex.quote(f"results/{Path(uri).name}")}; [ -e "$to" ] && to="$to-$(date +%Y%m%d-%H%M%S)"'''
    return f'{choose}; mkdir -p "$to" && ray rsync-down {config} {shlex.quote(uri + "/")} "$to/" && echo "$to"'
