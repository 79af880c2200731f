"""The matches that a real season has already played, ranked by the engine's own code."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Ints
from leaguesweep.engine.formats.format import Contest
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.replay import Replay
from leaguesweep.engine.stages import plan_of, play_stage
from leaguesweep.engine.standings import Standings
from leaguesweep.engine.words import counted


@dataclass(frozen=True, eq=False)
class Start:
    """One season's matches, and the hundredths of points `deducted[team, season]` in its first stage.

    For each match, `titles` name it, `deciders` are 1 or -1 where its host or its guest won after the goals shown,
    and `play_offs` say whether it is known to be one.
    """

    names: tuple[str, ...]
    matches: Matches
    deducted: Ints
    titles: Sequence[str]
    deciders: NDArray[np.integer]
    play_offs: NDArray[np.bool_]

    def standings(self, contest: Contest) -> tuple[Standings, list[str]]:
        """The table as far as the matches go, and notes for the user."""
        replay, table = Replay(self), None
        lots = np.random.default_rng(0).permutation(len(self.names)).astype(np.int32)[:, None]

        def by_lot(level: Ints) -> Ints:
            return self.matches.kernels.refine(level, lots)

        for replay.stage, stage in enumerate(contest.format.stages, 1):
            if table and not replay.left.any():
                if not replay.missing:
                    replay.notes.append(f"the file ends before stage {replay.stage}")
                break
            if table and replay.missing:
                table = replay.groups_on_file(table, stage)
            played = play_stage(replay, plan_of(stage), 0, table)
            table = Standings(stage, contest.points, played, table, by_lot, None if table else self.deducted)
            if replay.open_ties:
                replay.notes.append(
                    f"a knockout of stage {replay.stage} is unfinished, so its open ties go to the higher seed"
                )
                break
        assert table
        if left := int(replay.left.sum()):
            replay.notes.append(
                f"left out {counted(left, 'match')} with no place in {contest.format.name}: {replay.named(replay.left)}"
            )
        return table, replay.notes
