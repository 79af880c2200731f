"""Prepare a folder for `ray up` or for Slurm."""

from pathlib import Path

from leaguesweep.cluster.starter import write_cluster_files, write_slurm_script
from leaguesweep.study.argument_kinds import checks_arguments


@checks_arguments
def cluster_init(folder: str | Path = ".", *, slurm: bool = False) -> list[Path]:
    """Write cluster.yaml, aws.yaml and sweep.py, and a copy of this installation for the nodes.

    The copy of the code is renewed. The files that users edit are never replaced.

    Args:
        folder: Where to write them. `ray up` sends all of it to every node.
        slurm: Write only sweep.sbatch, a batch script that runs this installation across an allocation.

    Returns:
        What was written.

    Raises:
        InputError: The folder is the home folder, or holds it.
        RunError: It cannot be written.
    """
    return (write_slurm_script if slurm else write_cluster_files)(Path(folder))
