"""Made-up matches for the tables."""

from click.testing import CliRunner

from xgstream import End, Match, Shot
from xgstream.cli import main


def shot(team="home", goal=False, **more):
    """The match, the id and any minute that is not given are filled in by `match`."""
    return {"team": team, "goal": goal, "x": 95, "y": 30} | more


def match(day, home, away, *shots, end=None, **header):
    id = f"{home}-{away}-{day}"
    return [
        Match(match=id, home=home, away=away, kickoff=f"2030-01-{day:02}", **header),
        *(Shot(**{"match": id, "id": str(at), "minute": at + 1} | it) for at, it in enumerate(shots)),
        End(match=id, **end or {}),
    ]


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == status, (result.output, result.exception)
    return result
