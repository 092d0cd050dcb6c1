"""What the ratings expect of one match, and what its reader should know about them."""

from xgstream.teams import likelihood
from xgstream.teams.evidence import Expectation, Fixture, date_of
from xgstream.teams.terms import Team
from xgstream.teams.world import Meeting, World

_UNLINKED = (
    "no chain of matches links {} to {}, so their leagues are taken as about equal and the bands are wide"
)


def expectation(world: World, meeting: Meeting, fixture: Fixture) -> Expectation:
    competition = world.competitions[meeting.competition]
    settings, home, away = (
        world.settings_of(competition),
        world.teams[meeting.home],
        world.teams[meeting.away],
    )
    sums = world.on_the_day(meeting, fixture, settings)[0]
    middle, lean = likelihood.goal_rates(sums, settings)
    variance, rated = middle.variance + lean.variance, (home.matches > 0, away.matches > 0)
    notes = _bundled_note(home) or _bundled_note(away)
    if all(rated) and not world.strengths.are_linked(meeting.home, meeting.away):
        notes = (_UNLINKED.format(*fixture.names), *notes)
    return Expectation(
        (middle.mean + lean.mean, middle.mean - lean.mean),
        (variance, middle.variance - lean.variance, variance),
        -sums.conversion.mean,
        world.stoppage(competition, fixture.day),
        rated,
        notes,
    )


def _bundled_note(team: Team) -> tuple[str, ...]:
    if team.bundled is None or (team.day or 0.0) >= team.bundled:
        return ()
    return (
        f"this uses the bundled ratings of {date_of(team.bundled)}; `xgstream update` adds newer results",
    )
