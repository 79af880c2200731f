"""Which parts of a folder count, and which seasons are still missing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from leaguesweep.sweeps.cells import League
from leaguesweep.sweeps.tasks import Work


@dataclass
class Inventory:
    """`parts` count, with their seasons, and `software` says what played each. `spans` has the seasons of each cell.

    The others do not count:
      damaged   not as they were written
      foreign   played under another seed, other rules or the like
      surplus   sound, but they repeat seasons, or run past the last that is wanted
      idle      sound, and wholly beyond what is wanted: a larger sweep may use them
    """

    parts: dict[str, range] = field(default_factory=dict)
    spans: dict[int, list[range]] = field(default_factory=dict)
    damaged: list[str] = field(default_factory=list)
    foreign: list[str] = field(default_factory=list)
    surplus: list[str] = field(default_factory=list)
    idle: list[str] = field(default_factory=list)
    software: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [*self.parts, *self.damaged, *self.foreign, *self.surplus, *self.idle]

    @property
    def faults(self) -> dict[str, str]:
        """What is wrong with each damaged or foreign part."""
        foreign = "does not show that it was played under this folder's seed and rules"
        return {**dict.fromkeys(self.damaged, "is damaged"), **dict.fromkeys(self.foreign, foreign)}

    def add(self, name: str, span: range, cells: Iterable[int], software: dict[str, str]) -> None:
        """Parts come in order of their first season, so only a cell's last span can overlap."""
        known = [self.spans.setdefault(cell, []) for cell in cells]
        if any(spans and spans[-1].stop > span.start for spans in known):
            self.surplus.append(name)
            return
        self.parts[name], self.software[name] = span, software
        for spans in known:
            joins = spans and spans[-1].stop == span.start
            spans.append(range(spans.pop().start, span.stop) if joins else span)

    def played(self, cell: int) -> int:
        """How many seasons a cell has without a gap."""
        spans = self.spans.get(cell)
        return spans[0].stop if spans and spans[0].start == 0 else 0

    def gaps(self, cell: int, wanted: range) -> Iterator[range]:
        start = wanted.start
        for span in [*self.spans.get(cell, []), range(wanted.stop, wanted.stop)]:
            if gap := range(start, min(span.start, wanted.stop)):
                yield gap
            start = max(start, span.stop)

    def missing(self, wanted: Iterable[Work]) -> list[Work]:
        missing = []
        for work in wanted:
            league, lacking = work.league, dict[range, list[int]]()
            for index, cell in enumerate(league.cell_ids):
                for gap in self.gaps(cell, work.span):
                    lacking.setdefault(gap, []).append(index)
            for gap, indices in lacking.items():
                whole = len(indices) == len(league.contests)
                some = league if whole else League(league.world, tuple(league.contests[k] for k in indices))
                missing.append(Work(some, gap))
        return missing
