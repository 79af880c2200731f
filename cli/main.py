"""The `leaguesweep` command. Its commands import the API when they run, so that `--help` is instant."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from leaguesweep.cli import clusters, compare, forecasts, formats, matches, results, searches, sweeps
from leaguesweep.cli.printing import Messages, say
from leaguesweep.cli.signals import stopping_on_signals
from leaguesweep.engine.errors import InputError, RunError

app = typer.Typer(
    help="Which league format ranks teams most truly? Start with `leaguesweep run quick`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
for commands in (sweeps.app, compare.app, searches.app, results.app, formats.app, matches.app, forecasts.app):
    app.add_typer(commands)
app.add_typer(clusters.app, name="cluster")


def print_version(asked: bool) -> None:
    if asked:
        from leaguesweep import study

        print(f"leaguesweep {study.__version__}")
        raise typer.Exit


@app.callback()
def general_options(
    version: Annotated[bool, typer.Option("--version", callback=print_version, help="Print the version.")] = False,
) -> None:
    pass


SUBMITTED = {"sweep": "full", "address": "auto"}


def call(application: typer.Typer, name: str) -> None:
    log = logging.getLogger("leaguesweep")
    log.handlers, log.propagate = [Messages()], False
    log.setLevel(logging.INFO)
    # Collecting the libraries' long-lived objects, as they load and again at exit, costs half a second.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its threads spin as it loads
    # Where output has a legacy code page, as a Windows pipe does, a club's name may not fit it.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with stopping_on_signals() as stops:
        try:
            application(prog_name=name)
        except BaseException as error:
            # Libraries dress an interruption up as errors of their own.
            if stops:
                say("Stopped.")
                sys.exit(128 + stops[0])
            if not isinstance(error, InputError | RunError | OSError):
                raise
            say(f"Error: {error}", "red")
            sys.exit(2 if isinstance(error, InputError) else 1)


def main() -> None:
    call(app, "leaguesweep")


def submitted() -> None:
    """`run` as cluster/sweep.py calls it: on the cluster's head, and for `full` unless told otherwise."""
    script = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    script.command(context_settings={"default_map": SUBMITTED, "obj": "submitted"})(sweeps.run)
    call(script, "sweep.py")
