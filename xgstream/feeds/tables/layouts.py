"""The tables that common tools export: how each is known, and what it takes for granted."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from xgstream.feeds.pitch import METRES, WYSCOUT, Pitch

# Columns to look in, and for each regular expression the word that it stands for. The first that is found
# in a row gives that row's cell, and "$1" is the expression's own group.
Rule = tuple[str, Mapping[str, str]]


@dataclass(frozen=True, eq=False)
class Layout:
    # Any one sign will do. It lists columns that must all be there; `column=word` also needs such a cell.
    signs: tuple[str, ...] = ()
    source: str | None = None
    headings: Mapping[str, str] = field(default_factory=dict)  # in place of the usual ones; "" for none
    rules: Mapping[str, list[Rule]] = field(default_factory=dict)  # for columns that it only implies
    pitch: tuple[float, float] | None = None  # unless the shots clearly fit another
    origin: str | None = None
    landmarks: Pitch | None = None  # if they are not the usual ones for that size
    direction: str | None = None
    located: bool = True
    own_goals: str | None = None  # whether an own goal is "for" or "against" its row's team
    minutes_from_zero: bool = False  # so that minute 12 is the 13th
    clock_restarts: bool = False  # in each period
    zone: str | None = None  # of the kick-off times
    date_order: str | None = None


_DISMISSED = {"Red|Second": "yes"}
_EMPTY_IS_NO = {"^$": "no"}
_DIVISIONS = {
    "^E[0-3C]$": "England", "^SC[0-3]$": "Scotland", "^D[12]$": "Germany", "^I[12]$": "Italy",
    "^SP[12]$": "Spain", "^F[12]$": "France", "^N1$": "Netherlands", "^B1$": "Belgium", "^P1$": "Portugal",
    "^T1$": "Turkey", "^G1$": "Greece",
}  # fmt: skip

UNKNOWN = Layout()
UNDERSTAT = Layout(
    ("shotType situation xG match_id h_a", "shotType situation xG lastAction", "result=missedshots xG h_a"),
    source="understat", pitch=(1, 1), own_goals="against", minutes_from_zero=True,
)  # fmt: skip
STATSBOMB = Layout(
    ("statsbomb_xg", "shot_statsbomb_xg", "shot.statsbomb_xg", "play_pattern", "outcome=offt",
     "outcome=wayward", "shot_outcome location_x", "shot_outcome shot_body_part"),
    source="statsbomb", pitch=(120, 80), origin="top-left", minutes_from_zero=True,
    headings={"time": "", "location": "location"},
    rules={
        "red_card": [
            (f"{offence}_card{name}", _DISMISSED)
            for offence in ("foul_committed", "bad_behaviour") for name in ("", "_name")
        ],
        "first_time": [("first_time", _EMPTY_IS_NO)],
        "under_pressure": [("under_pressure", _EMPTY_IS_NO)],
        "assisted": [("shot_key_pass_id", {".": "yes", "": "no"})],
    },
)  # fmt: skip
METRICA = Layout(
    ("Subtype Start_Time Start_X From",),
    source="metrica", pitch=(1, 1), origin="top-left", landmarks=METRES, direction="both",
    headings={"player": "from", "shot_type": ""},
    rules={
        "type": [("Type Subtype", {
            "^SHOT .*GOAL": "goal", "^SHOT .*SAVED": "saved", "^SHOT .*BLOCKED": "blocked", "^SHOT": "miss",
            "[ -]GOAL$": "own goal against", "^CARD .*(RED|DISMISSAL)": "red card", "": "other",
        })],
        "body": [("Subtype", {"HEAD": "head", "": "foot"})],
    },
)  # fmt: skip
SPADL = Layout(
    ("period_id time_seconds start_x start_y",),
    pitch=(105, 68), direction="both", own_goals="against", clock_restarts=True,
    headings={"id": "actionid", "outcome": "", "player": "player playername playerid"},
    rules={  # socceraction numbers these in its config module
        "type": [(f"type_{by} result_{by}", {
            " (3|owngoal)$": "own goal", " (5|red_card)$": "red card",
            r"^(1[123]|shot\w*) (1|success)$": "goal", r"^(1[123]|shot\w*) ": "no goal", "": "other",
        }) for by in ("name", "id")],
        "situation": [
            (f"type_{by}", {"^12|penalty": "penalty", "^13|freekick": "free kick"}) for by in ("name", "id")
        ],
        "body": [
            (f"bodypart_{by}", {"[13]|head": "head", "2|other": "other", "4|left": "left", "5|right": "right",
                                "0|foot": "foot"})
            for by in ("name", "id")
        ],
    },
)  # fmt: skip

LAYOUTS = (
    UNDERSTAT,
    Layout(  # soccerdata's Understat shots. It has no word for headers and penalties
        ("game location_x location_y body_part xG shot_id",),
        source="understat", pitch=(1, 1), own_goals="against", minutes_from_zero=True,
        rules={
            "body": [("body", {"(?i)^(unknown)?$": "head"})],
            "situation": [("situation", {"(?i)^(unknown)?$": "penalty"})],
        },
    ),
    SPADL,
    METRICA,
    Layout(  # WhoScored, as soccerdata and other scrapers flatten it
        ("type=savedshot", "type=missedshots", "period=firstperiodofextratime", "expanded_minute"),
        source="opta", pitch=(100, 100), own_goals="against", minutes_from_zero=True,
        headings={"id": "id"},
        rules={
            "red_card": [("card_type", _DISMISSED), ("card_type_display_name", _DISMISSED)],
            "own_goal": [("qualifiers", {"OwnGoal": "yes"})],
            "blocked": [("qualifiers", {r"\bBlocked\b": "yes"})],
            "assisted": [("qualifiers", {r"\bAssisted\b": "yes", "": "no"})],
            "body": [("qualifiers", {r"\b(Head|RightFoot|LeftFoot|OtherBodyPart)\b": "$1"})],
            "situation": [("qualifiers", {
                r"\b(Penalty|DirectFreekick)\b": "$1",
                r"\b(FromCorner|SetPiece|ThrowinSetPiece|FastBreak|RegularPlay)\b": "$1",
            })],
        },
    ),
    Layout(  # Opta's own events
        ("typeId periodId timeMin",),
        source="opta", pitch=(100, 100), minutes_from_zero=True, headings={"id": "id", "outcome": ""},
        rules={"type": [("typeId", {"^16$": "goal", "^15$": "no goal", "^1[34]$": "miss", "": "other"})]},
    ),
    Layout(
        ("matchPeriod eventSec subEventName tags",),
        source="wyscout", pitch=(100, 100), origin="top-left", landmarks=WYSCOUT, clock_restarts=True,
        headings={"id": "id"},
        rules={
            "type": [("subEventName tags", {
                r"\b102\b": "own goal against", r"\b170[13]\b": "red card",
                r"^(Shot|Free kick shot|Penalty) .*\b101\b": "goal",
                "^(Shot|Free kick shot|Penalty) ": "no goal", "": "other",
            })],
            "situation": [("subEventName", {"(Penalty|Free kick)": "$1"})],
            "body": [("tags", {r"\b401\b": "left", r"\b402\b": "right", r"\b403\b": "head"})],
        },
    ),
    Layout(
        ("eventType min isOwnGoal", "eventType=attemptsaved", "expectedGoalsOnTarget y"),
        source="fotmob", pitch=(105, 68), own_goals="against",
    ),
    Layout(
        ("playerCoordinates.x", "isHome shotType bodyPart", "shot_type=save body_part"),
        source="sofascore", pitch=(100, 100), direction="left", own_goals="for",
        headings={"id": "shotid id", "match": "matchid gameid eventid match", "minute": "minute time",
                  "player": "playername player name"},
        rules={
            "own_goal": [("goalType", {"^own": "yes"})],
            "period": [("situation", {"shootout": "5"})],
        },
    ),
    STATSBOMB,
    Layout(  # FBref's shots, which have a distance but no position
        ("PSxG Outcome Distance",),
        source="fbref", located=False, headings={"type": ""},
        rules={
            "player": [("player", {r"^(.*) \(pen\)": "$1"})],
            "situation": [("player", {r"\(pen\)": "penalty"}), ("Notes", {"Free kick": "free kick"})],
            "technique": [("Notes", {"(Half volley|Volley|Lob|Overhead|Back heel)": "$1"})],
        },
    ),
    Layout(("Event Mins Secs X Y X2 Y2",), pitch=(100, 100), origin="top-left"),  # FC Python's tagger
    Layout(  # martj42's goalscorers
        ("home_team team scorer own_goal penalty",),
        located=False, own_goals="for", rules={"goal": [("team", {"": "yes"})]},
    ),
    Layout(("home_team winner first_shooter",), rules={"knockout": [("winner", {"": "yes"})]}),
    Layout(("tournament city country",), headings={"country": ""}),  # martj42's results: that is the venue
    Layout(("goals.h goals.a datetime",), source="understat", headings={"match": "id"}),
    Layout(  # FBref's schedules. Times are local, and in cups a country's code stands beside each club
        ("Match_Report",),
        headings={"home_xg": "homexg xg", "away_xg": "awayxg xg1", "status": "notes", "time": ""},
        rules={
            "home": [("home", {"^(.*) [a-z]{2,3}$": "$1"})],
            **{name: [(name, {"^[a-z]{2,3} (.*)": "$1"})] for name in ("away", "opponent")},
        },
    ),
    Layout(  # football-data.co.uk
        ("Div home", "League Res"),
        zone="Europe/London", date_order="dmy", rules={"country": [("Div", _DIVISIONS)]},
    ),
    Layout(("minuto time",), headings={"team": "equipe time", "time": ""}),  # in Portuguese, time is a team
    Layout(
        ("team_a team_b",),
        headings={"home": "teama", "away": "teamb", "home_goals": "scorea goalsa teamascore teamagoals",
                  "away_goals": "scoreb goalsb teambscore teambgoals"},
    ),
)  # fmt: skip
