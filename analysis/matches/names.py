"""What a column's name says that it holds, in English, German, Spanish, Portuguese, French, Italian and Polish."""

import re
import unicodedata
from functools import lru_cache

# Whole names, each list in order of preference.
NAMES = {
    "score": "ft score scoreft fulltime finalscore ftscore fulltimescore scorefulltime result finalresult "
    "fulltimeresult matchresult ftresult ergebnis endergebnis endstand resultat resultado marcador placar risultato "
    "punteggio wynik rezultat scorefinal resultatfinal resultadofinal marcadorfinal placarfinal risultatofinale "
    "wynikkoncowy wynikmeczu scoreline erg ris aggregate goals tore",
    "extra_time": "scoreet et aet extratime verlangerung prorroga prorrogacao prolongation supplementari dogrywka",
    "penalties": "scorep penalties pens pen pso penaltyscore shootout penaltyshootout elfmeter elfmeterschiessen "
    "penales penaltis tirsaubut rigori karne",
    "date": "date matchdate datetime gamedate dateutc utcdate fixturedate kickoffdate datum spieldatum fecha data",
    "season": "season seasonname seasonseasonname seasonendyear seasonyear leagueseason saison spielzeit temporada "
    "epoca stagione sezon",
    "year": "year jahr ano annee anno rok",
    "month": "month monat mes mois mese miesiac",
    "day": "day tag dia jour giorno dzien",
    "country": "country land pais pays paese kraj",
    "tier": "tier div division league competition leaguename competitionname competitioncompetitionname comp "
    "tournament competitionid competitioncode leagueid liga wettbewerb competicion torneo competicao campeonato "
    "divisao ligue championnat campionato competizione lega rozgrywki",
    "status": "status matchstatus fixturestatusshort statusshort isresult finished isfinished "
    "matchisfinished completed "
    "played gespielt estado statut stato",
    "round": "round roundname leagueround runde spieltag jornada rodada journee giornata kolejka",
    "stage": "stage phase fase faza matchtype competitiontype type",
    "group": "group groupname gruppe grupo groupe girone grupa",
    "overtime": "overtime ot otso decidedin",
    "remark": "notes note comments comment remarks",
    "draw_odds": "drawodds oddsdraw oddsd draw",
}
# A side's columns are named by a word for the side, and words for what they hold.
SIDES = {
    "home": "home heim mandante casa domicile dom gospodarz gospodarze gospodarzy gospodarza host locale locali locaux "
    "hosts gastgeber recevant recevante visitado local 1 h",
    "away": "away visitor visitors visiting guest gast gaste auswarts visitante visitantes visita fora fuera exterieur "
    "guests road auswaerts exterieure visiteuse ext visiteur visiteurs ospite ospiti trasferta fuori fuoricasa "
    "gosc goscie gosci goscia 2 a v",
}
HOLDS = {
    "_regular": "regulartime",
    "_extra_time": "extratime et aet",
    "_penalties": "penalties penalty pens pen shootout elfmeter penales penaltis rigori karne",
    "_odds": "odds",
    "_goals": "g goals goal tore goles gols golos gol gole buts reti bramki score placar marcador resultado punteggio "
    "wynik result count",
    "_points": "points pts",
    "": "team teams club side name title mannschaft verein equipo equipa equipe time clube squadra druzyna zespol ft "
    "fulltime final de del da do di in l str int",
}
# Names that mean a side only where both are there: alone, HT is the half-time score.
PAIRS = {
    ("ht", "at"): "team",
    ("teama", "teamb"): "team",
    ("scorea", "scoreb"): "score",
    ("goalsa", "goalsb"): "goals",
    ("gl", "gv"): "goals",
    ("score1p", "score2p"): "penalties",
}
ROLES = [*NAMES, *(side + holds for side in SIDES for holds in HOLDS)]

WHOLE = {name: (role, rank) for role, names in NAMES.items() for rank, name in enumerate(names.split())}
SIDE_WORDS = {word: (side, rank) for side, words in SIDES.items() for rank, word in enumerate(words.split())}
HOLDS_WORDS = {word: (holds, rank) for holds, words in HOLDS.items() for rank, word in enumerate(words.split())}
WORDS = sorted([*SIDE_WORDS, *HOLDS_WORDS], key=len, reverse=True)
LONGEST_NAME = 40


def plain_letters(text: str) -> str:
    """In lower case, and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def key_of(name: str) -> str:
    return re.sub(r"[\W_]", "", plain_letters(name))


@lru_cache(maxsize=4096)
def words_of(key: str) -> tuple[str, ...]:
    """Empty unless it is wholly made of known words."""
    for word in WORDS:
        if key == word or (key.startswith(word) and words_of(key[len(word) :])):
            return word, *words_of(key[len(word) :])
    return ()


@lru_cache(maxsize=4096)
def role_of(key: str) -> tuple[str, tuple[int, ...]] | None:
    """With a rank: of two columns for one role, the lower is preferred."""
    if key in WHOLE:
        return WHOLE[key][0], (WHOLE[key][1],)
    words = words_of(key) if 1 < len(key) <= LONGEST_NAME and not key.isdigit() else ()
    named = [word for word in words if word in SIDE_WORDS]
    named = [word for word in named if word != "a"] or named  # in "équipe à domicile", à is no side
    if len(named) > 1 and any(map(str.isdigit, named)):  # as in the first half's "home goals 1"
        return None
    if len({SIDE_WORDS[word][0] for word in named}) != 1:
        return None
    side, side_rank = SIDE_WORDS[named[0]]
    said = [HOLDS_WORDS[word] for word in words if word in HOLDS_WORDS]
    holds, rank = min(said, key=lambda entry: [*HOLDS].index(entry[0]), default=("", 1))
    return side + holds, (rank, side_rank) if holds else (side_rank, rank)


def candidates(header: list[str]) -> dict[str, list[int]]:
    """For each role, the columns that may hold it, the likeliest first."""
    keys = [key_of(name) for name in header]
    for pair, holds in PAIRS.items():
        if {*pair} <= {*keys}:
            keys = [[*SIDES][pair.index(key)] + holds if key in pair else key for key in keys]
    found: dict[str, list[int]] = {}
    for (role, _), index in sorted((named, index) for index, key in enumerate(keys) if (named := role_of(key))):
        found.setdefault(role, []).append(index)
    return found
