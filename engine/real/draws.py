"""Take from a real season what was drawn: the groups, or the opponents in a league phase or in Swiss rounds."""

from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from leaguesweep.engine.arrays import Flags, Longs, linked_groups, meetings_of
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Group, Stage
from leaguesweep.engine.formats.parallel_groups import ParallelGroups
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.real.ties import Replay
from leaguesweep.engine.stages import plan_of, play_stage
from leaguesweep.engine.standings import Played, Standings
from leaguesweep.engine.words import counted, listing


def first_matches(replay: Replay, offered: Flags, count: int, meetings: int = 1) -> Flags:
    """So many of each team, with at most so many meetings of any pair."""
    taken, met = np.zeros_like(offered), [list[int]() for _ in replay.start.names]
    for match in np.flatnonzero(offered):
        one, other = int(replay.home[match]), int(replay.away[match])
        if met[one].count(other) < meetings and max(len(met[one]), len(met[other])) < count:
            taken[match] = True
            met[one].append(other)
            met[other].append(one)
    return taken


def before_moving_on(replay: Replay, taken: Flags) -> Flags:
    """Once both teams have played other matches, their meeting belongs to a later stage, even if one is missing."""
    others, moved_on = np.flatnonzero(replay.left & ~taken)[::-1], np.full(replay.shape[0], len(taken))
    moved_on[np.column_stack([replay.home, replay.away])[others]] = others[:, None]
    in_time: Flags = np.arange(len(taken)) < np.maximum(moved_on[replay.home], moved_on[replay.away])
    return taken & in_time


def labelled_groups(replay: Replay, offered: Flags, teams: Longs) -> dict[str, Longs]:
    """As the file names them in each team's first match. Empty unless it does for all."""
    labels: dict[int, str] = {}
    for match in np.flatnonzero(offered)[::-1]:
        labels[replay.home[match]] = labels[replay.away[match]] = replay.start.group_labels[match]
    own = np.array([labels.get(team, "") for team in teams])
    return {str(label): teams[own == label] for label in np.unique(own)} if all(own) else {}


def clustered_groups(replay: Replay, opening: Flags, teams: Longs, pairing: ParallelGroups) -> dict[str, Longs]:
    """Group-mates have the same opponents, met or listed. They are lettered in the order of their first matches."""
    from scipy.cluster import hierarchy  # slow to import

    listed = replay.start.listed[:, np.isin(replay.start.listed, teams).all(axis=0)]
    home, away = np.hstack([[replay.home[opening], replay.away[opening]], listed])[:, : pairing.matches(len(teams))]
    meetings = meetings_of(home, away, replay.shape[0])[np.ix_(teams, teams)]
    tree = hierarchy.linkage(meetings + pairing.within.legs * np.eye(len(teams)), "average", "cosine")
    clusters = hierarchy.cut_tree(tree, [pairing.count])[:, 0]
    if any(linked_groups(meetings[np.ix_(clusters == k, clusters == k)] > 0).any() for k in range(pairing.count)):
        return {}
    in_turn = dict.fromkeys(clusters[np.searchsorted(teams, home)].tolist())
    return {(ascii_uppercase[n : n + 1] or str(n + 1)): teams[clusters == k] for n, k in enumerate(in_turn)}


def groups_on_file(replay: Replay, offered: Flags, teams: Longs, pairing: ParallelGroups) -> tuple[list[Longs], Flags]:
    """Their teams, the larger groups first, and their matches."""
    opening, sizes = offered & (np.cumsum(offered) <= pairing.matches(len(teams))), pairing.sizes(len(teams))
    groups = {} if pairing.across else labelled_groups(replay, offered, teams)
    if len(groups) != pairing.count:
        groups = clustered_groups(replay, opening, teams, pairing)
        replay.notes.append(f"the groups of stage {replay.stage} are found from the matches, and lettered by us")
    members, together = sorted(groups.values(), key=len, reverse=True), np.zeros((replay.shape[0],) * 2, bool)
    for label, own in groups.items():
        together[np.ix_(own, own)] = True
        replay.drawn_groups |= dict.fromkeys(own.tolist(), label)
    inside = together[replay.home, replay.away]
    taken = replay.earliest(together * pairing.within.legs, offered)
    taken |= first_matches(replay, offered & ~inside, pairing.across, -(-pairing.across // (len(teams) - sizes[0])))
    strays = opening & ~taken & (replay.times < np.median(replay.times[opening])) if opening.any() else opening
    if [*map(len, members)] != sizes or strays.any():
        raise InputError(
            f"the matches of stage {replay.stage} do not show {pairing.count} groups of "
            f"{' or '.join(map(str, dict.fromkeys(sizes)))} that {pairing.within.words(False)}. Check the format or, "
            f"if they have only begun, add a group column or the fixtures to come{replay.on_order}"
        )
    return members, taken


def with_byes(matches: Matches, teams: Longs) -> Matches:
    """For the one team that a whole round leaves out. Rounds go by the order of play or, with a gap, by the dates."""
    sides, a_round = np.column_stack([matches.home, matches.away]), len(teams) // 2
    rounds = [sides[first : first + a_round] for first in range(0, len(sides), a_round)]
    if any(len(np.unique(round)) < round.size for round in rounds):
        rounds = [sides[matches.dates == date] for date in np.unique(matches.dates)]
    absent = (np.setdiff1d(teams, round).astype(np.uint8) for round in rounds if len(round) == a_round)
    return replace(matches, byes=tuple((0, team) for team in absent if len(team) == 1))


def play_drawn_stage(replay: Replay, stage: Stage, before: Standings | None, scoring: Points) -> Played:
    league, levels, missing = [], dict[int, int](), 0
    for places, group in ((places, group) for places, group in stage.placed_groups if group.pairing.is_drawn):
        teams = np.sort(before.order[places, 0]).astype(np.int64) if before else np.arange(group.size)
        offered = replay.offered & np.isin(replay.home, teams) & np.isin(replay.away, teams)
        if isinstance(group.pairing, ParallelGroups):
            members, taken = groups_on_file(replay, offered, teams, group.pairing)
        else:
            members, taken = [teams], first_matches(replay, offered, int(stage.layout.games[places.start]))
        taken = before_moving_on(replay, taken)
        games, matches = replay.meetings(taken).sum(axis=1), replay.take(taken)
        has_byes = group.pairing.follows_points and group.size % 2
        league.append(with_byes(matches, teams) if has_byes else matches)
        for seat, own in enumerate(members, places.start):
            levels |= dict.fromkeys(own.tolist(), stage.layout.levels[seat])
        if lacking := group.matches - int(taken.sum()):
            due = {team: stage.layout.games[seat] for seat, own in enumerate(members, places.start) for team in own}
            short = listing(replay.start.names[team] for team in teams if games[team] < due[team])
            replay.note_left(
                f"stage {replay.stage} has {counted(lacking, 'match')} missing or still to play, of {short}"
            )
            if 4 * lacking > group.matches and (offered & replay.left).any():
                raise InputError(f"{replay.notes[-1]}; and yet they play on. Check the format{replay.on_order}")
            replay.notes += ["a bye counts only once its round is all on file"] if has_byes else []
            missing += lacking
    others = tuple(Group(group.size) if group.pairing.is_drawn else group for group in stage.groups)
    replay.missing = 0
    played = play_stage(replay, plan_of(replace(stage, groups=others)), 0, before, scoring)
    replay.missing += missing
    level = played.level.copy()
    level[[*levels], 0] = [*levels.values()]
    return replace(played, league=Matches.joined([*league, played.league]), level=level)
