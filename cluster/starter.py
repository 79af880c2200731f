"""Write a Slurm script, or what `ray up` needs with a copy of this very installation."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, metadata
from pathlib import Path

import tomli_w

from leaguesweep.engine.errors import InputError, RunError
from leaguesweep.sweeps.store.drafts import draft_folder, write_whole

HERE = Path(__file__).parent
SLURM_SCRIPT = "sweep.sbatch"
CODE = "leaguesweep-code"
PACKAGES = ("analysis", "cli", "cluster", "engine", "study", "sweeps")
NODE_FOLDER = Path("~/leaguesweep-node/folder")  # where cluster.yaml mounts the user's folder


def copy_installation(code: Path) -> None:
    for package in PACKAGES:
        source = import_module(f"leaguesweep.{package}").__path__[0]
        for path in Path(source).rglob("*"):
            if path.is_file() and not {"__pycache__", "results"} & {*path.relative_to(source).parts}:
                (copy := code / package / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
    folders = sorted(init.parent.relative_to(code) for init in code.rglob("__init__.py"))
    project = {
        "build-system": {"requires": ["setuptools>=77"], "build-backend": "setuptools.build_meta"},
        "project": {
            "name": "leaguesweep",
            "version": metadata.version("leaguesweep"),
            "dependencies": metadata.requires("leaguesweep") or [],
            "scripts": {"leaguesweep": "leaguesweep.cli.main:main"},
        },
        "tool": {
            "setuptools": {
                "packages": [".".join(["leaguesweep", *folder.parts]) for folder in folders],
                "package-dir": {f"leaguesweep.{package}": package for package in PACKAGES},
                "package-data": {"*": ["**/*"]},
            }
        },
    }
    (code / "pyproject.toml").write_text(tomli_w.dumps(project), encoding="utf-8")
    (code / "README.md").write_text("A copy of leaguesweep for the nodes. `leaguesweep cluster init` replaces it.\n")


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"{folder}: cannot be written: {error.strerror}. Mend that, then run the same command again"
        ) from None


def write_slurm_script(folder: Path) -> list[Path]:
    """It runs this very Python, so the nodes need no copy. One that is there already is never replaced."""
    script = folder.expanduser().resolve() / SLURM_SCRIPT
    if script.parent == HERE.resolve():
        raise InputError(f"{script.parent}: has the script's template. Use a folder of your own")
    if script.exists():
        raise InputError(f"{script}: exists already. Submit it with sbatch, or remove it to get a new one")
    text = (HERE / SLURM_SCRIPT).read_text().replace("=PYTHON ", f"={shlex.quote(sys.executable)} ")
    with writing_in(folder):
        write_whole(script, text.encode())
    return [script]


def write_cluster_files(folder: Path) -> list[Path]:
    """The files written. The copy of the code is renewed; the files that users edit are never replaced."""
    folder = folder.expanduser().resolve()
    if Path.home().resolve().is_relative_to(folder):
        raise InputError(f"{folder}: `ray up` copies this folder to every node. Use a folder of its own")
    if folder.is_relative_to(HERE.resolve()):
        raise InputError(f"{folder}: has the cluster files already. Edit cluster.yaml there, and run `ray up`")
    code = folder / CODE
    if code.exists() and not (code / "cluster" / "node.sh").exists() and any(code.iterdir()):
        raise InputError(f"{code}: holds other files. Move them, or use another folder")
    written = [code]
    with writing_in(folder):
        with draft_folder(folder) as drafts:
            copy_installation(drafts / "new")
            if code.exists():
                code.rename(drafts / "old")
            (drafts / "new").rename(code)
        for name in "cluster.yaml", "aws.yaml", "sweep.py":
            if not (folder / name).exists():
                write_whole(folder / name, (HERE / name).read_bytes().replace(b": ../", f": ./{CODE}/".encode()))
                written.append(folder / name)
    return written
