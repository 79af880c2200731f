"""A format as a page shows it: its name, a sentence, and a small diagram of its stages."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from leaguesweep.analysis.format_words import in_a_sentence
from leaguesweep.engine.formats.format import Format, Group

WIDTH, HEIGHT = 76, 28
GAP, CUT_GAP, LEAST_STAGE = 3, 7, 0.2  # between stages; where points are cut; as a share of the longest stage
MOST_BLOCKS = 10
DIAGRAMS = (
    "A diagram runs from left to right through the season, and down the table. In a block everyone meets once, a pale "
    "block has only some pairs meet, a wedge is a knockout, and an orange bar cuts the points."
)


KEY = f"A pair of clubs is in true order if the stronger finishes higher. {DIAGRAMS}"


def box(x: float, y: float, width: float, height: float, kind: str = "") -> str:
    style = f' class="{kind}"' if kind else ""
    return f'<rect{style} x="{x:.1f}" y="{y:.1f}" width="{max(width, 0.5):.1f}" height="{max(height, 0.5):.1f}"/>'


def group_shapes(group: Group, x: float, y: float, width: float, height: float) -> Iterator[str]:
    pairing = group.pairing
    if not pairing.plays:
        yield box(x, y + height / 2 - 0.5, width, 1, "pale")
    elif not pairing.ranks_by_points:
        yield f'<path d="M{x:.1f} {y:.1f}v{height:.1f}l{width:.1f} {-height / 2:.1f}z"/>'
    elif pairing.parallel_groups > 1:
        step = height / min(pairing.parallel_groups, MOST_BLOCKS)
        yield from (box(x, y + k * step, width, step - 1) for k in range(min(pairing.parallel_groups, MOST_BLOCKS)))
    elif legs := min(pairing.meetings, MOST_BLOCKS):
        yield from (box(x + k * width / legs, y, width / legs - 1, height) for k in range(legs))
    else:
        yield box(x, y, width, height, "pale")


def diagram(format: Format) -> Markup:
    longest, teams = max(stage.rounds for stage in format.stages), format.stages[0].groups[0].size
    lengths = [max(stage.rounds, LEAST_STAGE * longest) for stage in format.stages]
    gaps = [0, *(GAP if all(g.carry == 1 for g in stage.groups) else CUT_GAP for stage in format.stages[1:])]
    scale, x, shapes = max(WIDTH - sum(gaps), 1) / sum(lengths), 0.0, list[str]()
    for stage, length, gap in zip(format.stages, lengths, gaps, strict=True):
        x += gap
        for places, group in stage.placed_groups:
            y, height = (HEIGHT + 2) * places.start / teams, (HEIGHT + 2) * group.size / teams - 2
            shapes += group_shapes(group, x, y, length * scale * (group.rounds / stage.rounds or 1), height)
            shapes += [box(x - 5.5, y, 3, height, "cut")] if group.carry != 1 else []
        x += length * scale
    return Markup(f'<svg class="stages" viewBox="0 0 {WIDTH} {HEIGHT}" aria-hidden="true">{"".join(shapes)}</svg>')


@dataclass(frozen=True, eq=False)
class Card:
    """Templates print it as HTML. `title` is a real competition's name, or what sets this entry apart."""

    format: Format
    title: str = ""

    @cached_property
    def sentence(self) -> str:
        return in_a_sentence(self.format)

    @cached_property
    def html(self) -> Markup:
        """On a line of its own, which a page stores once however many tables have it."""
        words = f"{self.title}. {self.sentence}" if self.title else self.sentence
        return Markup('\n<span class="card">{}<b>{}</b><small>{}</small></span>\n').format(
            diagram(self.format), self.format.name, words
        )

    def __html__(self) -> Markup:
        return self.html
