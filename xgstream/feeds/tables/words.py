"""The words in which tables describe a shot, without case, spaces or punctuation."""

from xgstream.events import ASSISTS as OUR_ASSISTS
from xgstream.events import TECHNIQUES as OUR_TECHNIQUES
from xgstream.feeds.tables.cells import word

# What a row is. Where columns differ, the later of these stands.
MISS, GOAL, OWN_GOAL, OWN_GOAL_FOR, OWN_GOAL_AGAINST, RED_CARD = range(1, 7)


def _meanings(spellings: dict) -> dict:
    return {spelling: meaning for meaning, words in spellings.items() for spelling in words.split()}


OUTCOMES = _meanings(
    {
        MISS: "miss missed missedshot missedshots nogoal save saved savedshot attemptsaved block blocked "
        "blockedshot wide over high offtarget offt ontarget post bar crossbar woodwork hitpost hitbar "
        "shotonpost wayward savedofftarget savedtopost cleared clearedoffline shot shotontarget "
        "shotofftarget penaltymissed penaltysaved missedpenalty",
        GOAL: "goal g scored penaltygoal penaltyscored gol tor ⚽",
        OWN_GOAL: "owngoal og own",
        OWN_GOAL_FOR: "owngoalfor ogfor",
        OWN_GOAL_AGAINST: "owngoalagainst ogagainst",
        RED_CARD: "red redcard rc secondyellow secondyellowcard 2ndyellow yellowred sentoff sendingoff 🟥",
    }
)
NOT_PLAYS = {
    "yellow",
    "yellowcard",
    "yc",
    "sub",
    "substitution",
    "kickoff",
    "halftime",
    "fulltime",
    "ht",
    "ft",
}
BODIES = _meanings(
    {
        "right_foot": "rightfoot right r rf footright rightfooted",
        "left_foot": "leftfoot left l lf footleft leftfooted",
        "foot": "foot feet",
        "head": "head header headed h",
        "other": "other otherbodypart otherbodyparts chest knee thigh body",
    }
)
SITUATIONS = _meanings(
    {
        "open_play": "openplay open regularplay regular op",
        "counter": "counter counterattack fromcounter fastbreak",
        "corner": "corner fromcorner cornerkick",
        "set_piece": "setpiece setplay indirectfreekick fromfreekick throwin fromthrowin throwinsetpiece",
        "free_kick": "freekick directfreekick fk",
        "penalty": "penalty pen pk penaltykick",
    }
)
TECHNIQUES = {word(technique): technique for technique in OUR_TECHNIQUES} | {"overheadkick": "overhead"}
ASSISTS = {word(assist): assist for assist in OUR_ASSISTS} | _meanings(
    {
        "recovery": "ballrecovery",
        "touch": "balltouch",
        "tackle": "dispossessed interception blockedpass",
        "dead_ball": "standard",
    }
)
PERIODS = _meanings(
    {
        1: "1 1h h1 1st first firsthalf 1sthalf",
        2: "2 2h h2 2nd second secondhalf 2ndhalf",
        3: "3 e1 et1 firsthalfextra",
        4: "4 e2 et2 secondhalfextra",
        5: "5 p pens penalties shootout penaltyshootout",
    }
)
