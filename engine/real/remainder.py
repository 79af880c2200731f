"""What a real season has left to play: the matches that its stages still owe, and its open ties."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from leaguesweep.engine.arrays import Longs, meetings_of
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.format import Contest
from leaguesweep.engine.formats.parallel_groups import ParallelGroups
from leaguesweep.engine.real.start import Start
from leaguesweep.engine.real.ties import RealTie, Replay
from leaguesweep.engine.stages import plan_of, play_stage
from leaguesweep.engine.standings import Standings
from leaguesweep.engine.words import NAMED_MATCHES, counted, listing

Pair = tuple[int, int]  # the host, and the guest


@dataclass(frozen=True)
class FixedResult:
    """The score of the next match that `host` plays at home to `guest`; or of theirs on a `date`, at either ground."""

    host: int
    guest: int
    goals: tuple[int, int]
    date: int | None = None


@dataclass(frozen=True)
class KnownTie:
    """Two teams that are known to meet in a round, the higher seed first. `host` has their first match at home."""

    teams: Pair
    host: int | None
    winner: int | None


@dataclass(frozen=True, eq=False)
class StageSoFar:
    """Its real table, and its matches for points that are still to play."""

    table: Standings
    owed: Fixtures
    first_date: int


def on_free_dates(pairs: Sequence[Pair], first_date: int, neutral: bool) -> Fixtures:
    """A team has one piece of luck a date, so each match takes the first on which both sides are free."""
    busy, dates = Counter[int](), []  # a bit for each date
    for one, other in pairs:
        taken = busy[one] | busy[other]
        free = ~taken & (taken + 1)
        busy[one], busy[other] = busy[one] | free, busy[other] | free
        dates.append(first_date + free.bit_length() - 1)
    order = np.argsort(dates, kind="stable")
    home, away = np.array(pairs, np.uint8).reshape(-1, 2)[order].T.copy()
    return Fixtures(np.array(dates, np.int32)[order], home, away, neutral)


def round_robin_legs(table: Standings) -> Longs:
    """[team, team]: how often they meet within a group of this stage."""
    level = table.played.level[:, 0]
    legs = np.zeros(len(level), np.int64)
    for places, group in table.stage.placed_groups:
        legs[places] = (
            group.pairing.within.legs if isinstance(group.pairing, ParallelGroups) else group.pairing.meetings
        )
    together: Longs = (level[:, None] == level) * (1 - np.eye(len(level), dtype=np.int64))
    return together * legs[level]


@dataclass
class Dealer:
    """Gives each stage the listed fixtures that it has room for, and then makes up what it still owes.

    `wishes` say where a match is to be played, should the file leave that open.
    """

    names: Sequence[str]
    listed: list[Pair]
    wishes: list[Pair]
    hosted: Counter[Pair] = field(default_factory=Counter)
    made_up: int = 0

    def take(self, offered: list[Pair], room: Longs, short: Longs) -> Iterator[Pair]:
        """`room` is the matches that each pair may still play, and `short` those of each team."""
        for host, guest in offered.copy():
            if room[host, guest] > 0 and min(short[host], short[guest]) > 0:
                offered.remove((host, guest))
                yield self.counted(host, guest, room, short)

    def counted(self, host: int, guest: int, room: Longs, short: Longs) -> Pair:
        room[host, guest] = room[guest, host] = room[host, guest] - 1
        short[host], short[guest] = short[host] - 1, short[guest] - 1
        self.hosted[host, guest] += 1
        return host, guest

    def lead(self, one: int, other: int) -> int:
        return self.hosted[one, other] - self.hosted[other, one]

    def make_up(self, room: Longs, short: Longs) -> Iterator[Pair]:
        """Venues even out each pair's home matches, and an odd one each team's."""
        pairs = np.argwhere(np.triu(room) > 0).tolist()
        for one, other in pairs:
            while room[one, other] > 1 or (room[one, other] and self.lead(one, other)):
                yield self.counted(*((other, one) if self.lead(one, other) > 0 else (one, other)), room, short)
        yield from self.take(self.wishes, room, short)
        surplus = Counter[int]()
        for (host, guest), times in self.hosted.items():
            surplus.update({host: times, guest: -times})
        for pair in (pair for pair in pairs if room[*pair]):
            host, guest = sorted(pair, key=surplus.__getitem__)
            surplus.update({host: 1, guest: -1})
            yield self.counted(host, guest, room, short)

    def owed_by(self, table: Standings) -> list[Pair]:
        league, layout, number = table.played.league, table.stage.layout, len(table.history)
        self.hosted.update(zip(league.home.tolist(), league.away.tolist(), strict=True))
        met, legs = meetings_of(league.home, league.away, len(self.names)), round_robin_legs(table)
        due = dict(zip(layout.levels.tolist(), layout.games.tolist(), strict=True))
        short = np.array([due.get(level, 0) for level in table.played.level[:, 0].tolist()]) - met.sum(axis=1)
        if table.stage.follows_points:
            short -= league.bye_counts[:, 0] if league.byes else 0
            if (short > 0).any():
                raise InputError(f"the Swiss rounds of stage {number} are under way, and we can only play them whole")
        room = np.maximum(legs - met, 0)
        listed, made_up = [*self.take(self.listed, room, short)], [*self.make_up(room, short)]
        drawn = [*self.take(self.listed, (legs == 0) * short, short)]
        if (short > 0).any():
            raise InputError(
                f"the draw of stage {number} is not all on file: {listing(np.array(self.names)[short > 0])} lack "
                "opponents. Add the fixtures to come, as rows without a score"
            )
        self.made_up += len(made_up)
        return [*listed, *made_up, *drawn]


@dataclass(eq=False)
class Remainder:
    """`stages` have begun, or have their fixtures listed. Only the last of them has places that can still change.

    `ties` are those of its knockouts that are known, by their first date. `results` are their matches so far.
    """

    contest: Contest
    stages: list[StageSoFar]
    notes: list[str]
    ties: dict[int, list[KnownTie]] = field(default_factory=dict)
    results: list[FixedResult] = field(default_factory=list)
    has_open_ties: bool = False

    @classmethod
    def of(cls, start: Start, contest: Contest, wishes: Sequence[Pair] = ()) -> "Remainder":
        table, replay = start.standings(contest)
        dealer, stages = (
            Dealer(start.names, [*zip(*start.listed.tolist(), strict=True)], [*wishes]),
            contest.format.stages,
        )
        notes = [note for note in replay.notes if note not in replay.notes_on_what_is_left]
        rest = cls(contest, [], notes)
        for earlier in table.history:
            rest.add(earlier, dealer)
        if dealer.listed and not (rest.to_play or replay.open_ties) and len(rest.stages) < len(stages):
            rest.add_listed_stage(replay, dealer)
        rest.add_ties(replay, dealer.listed if not rest.to_play else [])
        if rest.has_open_ties and not stages[0].is_for_points:
            raise InputError("a file does not show the rest of a first stage's bracket, so it cannot be played on")
        if dealer.made_up and len(dealer.listed) < start.listed.shape[1]:
            notes.append(f"the format owes {counted(dealer.made_up, 'match')} beyond the listed fixtures, played too")
        if dealer.listed and len(rest.stages) == len(stages) and not rest.has_open_ties:
            titles = (f"{start.names[host]} v {start.names[guest]}" for host, guest in dealer.listed)
            left_out = counted(len(dealer.listed), "listed match")
            notes.append(
                f"left out {left_out} with no place in {contest.format.name}: {listing(titles, NAMED_MATCHES)}"
            )
        return rest

    @property
    def table(self) -> Standings:
        """The real one, so far."""
        return self.stages[-1].table

    @property
    def to_play(self) -> int:
        """Matches for points, in the stages that have begun."""
        return sum(len(stage.owed.dates) for stage in self.stages)

    @property
    def is_played_out(self) -> bool:
        return len(self.stages) == len(self.contest.format.stages) and not (self.to_play or self.has_open_ties)

    @cached_property
    def is_over(self) -> bool:
        """Played out, and with no place left to lots, which a file does not show."""
        rulings = [*self.table.rulings()] if self.is_played_out and not self.table.played.knockout else []
        levels = [level for rule, level in rulings if rule != "lots"]
        return self.is_played_out and (not levels or len(np.unique(levels[-1])) == len(levels[-1]))

    @property
    def next_date(self) -> int:
        """The first after the stages that have begun."""
        if not self.stages:
            return 0
        last = self.stages[-1]
        knockout_rounds = last.table.stage.rounds if last.table.played.knockout else 0
        return max(last.first_date + knockout_rounds, int(last.owed.dates.max(initial=0)) + 1)

    @property
    def dates(self) -> int:
        return self.next_date + sum(stage.rounds for stage in self.contest.format.stages[len(self.stages) :])

    def add(self, table: Standings, dealer: Dealer) -> None:
        owed = on_free_dates(dealer.owed_by(table), self.next_date, table.stage.neutral)
        self.stages.append(StageSoFar(table, owed, self.next_date))

    def add_listed_stage(self, replay: Replay, dealer: Dealer) -> None:
        """Once a stage is over, the fixtures that are left show the next one's venues and draws."""
        stage, table = self.contest.format.stages[len(self.stages)], self.table
        if stage.is_drawn:
            return
        replay.stage = len(self.stages) + 1
        played = play_stage(replay, plan_of(stage), 0, table, self.contest.points)
        self.add(replace(table, stage=stage, played=played, before=table, deducted=None), dealer)
        legs = round_robin_legs(self.table)
        strays = [pair for pair in dealer.listed if not legs[pair] and legs[[*pair]].any(axis=1).all()]
        if len(strays) > 1 and 2 * dealer.made_up >= len(strays):
            host, guest = (dealer.names[team] for team in strays[0])
            raise InputError(
                f"the file lists {host} v {guest}, but the table puts them in different groups of stage "
                f"{replay.stage}. Check the format, and whether a deduction (--deduct) is missing"
            )

    def add_ties(self, replay: Replay, listed: list[Pair]) -> None:
        """Listed fixtures give the draw of the first round that is open, and tell nothing yet of later ones."""
        real, first_date = [tie for tie in replay.ties if tie.stage == len(self.stages)], self.stages[-1].first_date
        for tie in (tie for tie in real if len(tie.matches) or tie.winner is not None):
            host = int(replay.home[tie.matches[0]]) if len(tie.matches) else None
            self.ties.setdefault(first_date + int(tie.dates[0]), []).append(KnownTie(tie.teams, host, tie.winner))
            self.results += results_of(tie, replay, first_date) if tie.winner is None else ()
        open_ties = [tie for tie in real if tie.winner is None]
        self.has_open_ties, date = bool(open_ties), min((int(tie.dates[0]) for tie in open_ties), default=0)
        waiting = {team for tie in open_ties if tie.dates[0] == date and not len(tie.matches) for team in tie.teams}
        for pair in listed:
            if {*pair} <= waiting:
                high, low = sorted(
                    pair, key=lambda team: self.table.earlier(None).places[team, 0] if self.table.before else 0
                )
                self.ties.setdefault(first_date + date, []).append(KnownTie((high, low), pair[0], None))
                waiting -= {*pair}


def results_of(tie: RealTie, replay: Replay, first_date: int) -> Iterator[FixedResult]:
    """In a series, a shoot-out counts as a goal."""
    for date, match in zip(tie.dates.tolist(), tie.matches.tolist(), strict=False):
        home, away = replay.start.matches.goals[:, match, 0].tolist()
        decider = int(replay.start.deciders[match]) * (home == away and tie.rules.best_of > 1)
        goals = home + (decider > 0), away + (decider < 0)
        yield FixedResult(int(replay.home[match]), int(replay.away[match]), goals, first_date + date)
