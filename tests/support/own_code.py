"""The manual's example of a user's own code."""

import re

from support.commands import ROOT

PAGE = (ROOT / "docs/how-to/own-code.md").read_text()
MINE, SWEEP = (re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[0] for language in ("python", "toml"))


def write_example(folder):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(MINE)
    (folder / "elo.toml").write_text(SWEEP)
