"""The matches that a real season has already played, ranked by the engine's own code."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Flags, Ints, Longs, meetings_of
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Contest, Stage
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.real.draws import play_drawn_stage
from leaguesweep.engine.real.ties import Replay
from leaguesweep.engine.stages import plan_of, play_stage
from leaguesweep.engine.standings import Standings
from leaguesweep.engine.words import counted


@dataclass(frozen=True, eq=False)
class Start:
    """One season's matches, and the hundredths of points `deducted[team, season]` in its first stage.

    For each match, `titles` name it, `deciders` are 1 or -1 where its host or its guest won after the goals shown,
    `play_offs` say whether it is known to be one, and `group_labels` name its group, where the file does.
    `listed[side, fixture]` are the fixtures that the file has without a result, in order of date.
    """

    names: tuple[str, ...]
    matches: Matches
    deducted: Ints
    titles: Sequence[str]
    deciders: NDArray[np.integer]
    play_offs: Flags
    group_labels: Sequence[str]
    listed: Longs

    @property
    def listed_meetings(self) -> Longs:
        return meetings_of(self.listed[0], self.listed[1], len(self.names))

    def standings(self, contest: Contest) -> tuple[Standings, Replay]:
        """The table as far as the matches go. The replay has notes for the user."""
        replay, table = Replay(self), None
        for replay.stage, stage in enumerate(contest.format.stages, 1):
            if table and not replay.left.any():
                if not replay.missing:
                    replay.note_left(f"the file ends before stage {replay.stage}")
                break
            if table and table.stage.is_drawn:
                self.check_who_plays_on(replay, table, contest.format.stages[replay.stage - 1 :])
            elif table and replay.missing:
                table = replay.groups_on_file(table, stage)
            if stage.is_drawn:
                played = play_drawn_stage(replay, stage, table, contest.points)
            else:
                played = play_stage(replay, plan_of(stage), 0, table, contest.points)
            table = Standings(stage, contest.points, played, table, replay, None if table else self.deducted)
            if replay.open_ties and replay.stage == 1 and replay.left.any():
                raise InputError(
                    f"its bracket has no place for {replay.named(replay.left)}, and yet some of its ties are not on "
                    f"file. Check the format{replay.on_order}"
                )
            if replay.open_ties:
                replay.note_left(
                    f"a knockout of stage {replay.stage} is unfinished, so its open ties go to the higher seed"
                )
                break
        assert table
        if left := int(replay.left.sum()):
            replay.notes.append(
                f"left out {counted(left, 'match')} with no place in {contest.format.name}: {replay.named(replay.left)}"
            )
        return table, replay

    def check_who_plays_on(self, replay: Replay, table: Standings, stages: Sequence[Stage]) -> None:
        """After groups, another rule for level teams would send others on than the real one did."""
        plays = np.zeros(len(self.names), bool)
        for places, group in (placed for stage in stages for placed in stage.placed_groups):
            plays[places] |= group.pairing.plays
        goes_on, meetings = plays[table.places[:, 0]], replay.meetings(replay.left)
        for team in np.flatnonzero(~goes_on & meetings[:, goes_on].any(axis=1)):
            raise InputError(
                f"{self.names[team]} play on after stage {replay.stage - 1}, but the format leaves them in place "
                f"{table.places[team, 0] + 1}. Check its tie-breaks, and whether a match or a deduction is missing"
            )
