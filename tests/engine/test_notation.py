import pytest

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import sized
from leaguesweep.engine.formats.notation import PAPER_FORMATS, read_format

SIZED = "2RR+(6:2RR/10:1RR)", "1/2*2RR+(6:2RR/6:2RR/4:2RR)", "0*1RR+(2RR/-)+(4:2KO)", "KO", "2RR+(6:-/4:KO/-)"


@pytest.mark.parametrize("name", [*PAPER_FORMATS, *SIZED])
def test_a_standard_spelling_is_kept(name):
    assert read_format(name).name == name


@pytest.mark.parametrize(
    "text", ["½·2rr + ( 1RR / 1rr )", " 1/2 * 2 RR+(1RR/1RR)", "2/4*02RR+(1RR/1RR)", "½2RR+(1RR/1RR)"]
)
def test_other_spellings_are_stored_as_the_standard_one(text):
    assert read_format(text).name == "1/2*2RR+(1RR/1RR)"


@pytest.mark.parametrize(
    ("text", "teams", "cause"),
    [
        ("", 12, "cannot read"),
        ("2RR+(1RR/1RR", 12, "cannot read"),
        ("2RR+(1RR/x)", 12, "the part 'X'"),
        ("0RR", 12, "1 to 100"),
        ("101RR", 12, "1 to 100"),
        ("1/2*2RR", 12, "no split"),
        ("3/2*2RR+(1RR/1RR)", 12, "from 0 to 1"),
        ("2RR+(-/-)", 12, "nobody plays"),
        ("2RR+(1:1RR/11:1RR)", 12, "too small"),
        ("2RR+(1RR/1RR)", 3, "at least 4"),
        ("2RR+(8:KO)", 6, "at least 8"),
        ("2RR+(6:1RR/8:1RR)", 12, "for 14 teams"),
        ("2RR+(6:1RR/6:1RR)+(4:1RR/4:1RR)", 12, "add up to 8 teams, not 12"),
        ("100RR+(100RR)+(100RR)", 128, "limit is 26,000"),
    ],
)
def test_a_bad_format_is_refused_with_its_cause(text, teams, cause):
    with pytest.raises(InputError, match=cause):
        sized(read_format(text), teams)


@pytest.mark.parametrize(
    ("typed", "name", "teams"),
    [
        ("8 \N{MULTIPLICATION SIGN} 1rr + (16:ko)", "8x1RR+(16:KO)", 32),
        ("0\N{MULTIPLICATION SIGN}8X1RR+(16:4x1RR/-)+(4:1RR)", "0*8x1RR+(16:4x1RR)+(4:1RR)", 32),
        ("1/2\N{MULTIPLICATION SIGN}2RR+(1RR/1RR)", "1/2*2RR+(1RR/1RR)", 0),
        ("36:8lp+(24:bo3)", "36:8LP+(24:BO3)", 36),
        ("1RR+(18:1RR)", "1RR+(18:1RR)", 18),
    ],
)
def test_cups_in_the_notation(typed, name, teams):
    assert (read_format(typed).name, read_format(name).name, read_format(typed).usual_teams) == (name, name, teams)
