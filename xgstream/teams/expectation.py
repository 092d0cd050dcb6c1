"""What the ratings expect of one match, and what its reader should know about them."""

from collections.abc import Iterator

import numpy as np

from xgstream.teams import likelihood
from xgstream.teams.evidence import Expectation, Fixture, date_of
from xgstream.teams.world import Meeting, World


def expectation(world: World, meeting: Meeting, fixture: Fixture) -> Expectation:
    competition, sums = world.competitions[meeting.competition], world.sums(meeting, fixture)
    middle, lean = likelihood.goal_rates(sums, world.settings_of(competition))
    variance, covariance = middle.variance + lean.variance, middle.variance - lean.variance
    return Expectation(
        np.array((middle.mean + lean.mean, middle.mean - lean.mean)),
        np.array(((variance, covariance), (covariance, variance))),
        -sums.conversion.mean,
        world.stoppage(competition, fixture.day),
        (world.teams[meeting.home].matches > 0, world.teams[meeting.away].matches > 0),
        tuple(_notes(world, meeting, fixture)),
    )


def _notes(world: World, meeting: Meeting, fixture: Fixture) -> Iterator[str]:
    home, away = world.teams[meeting.home], world.teams[meeting.away]
    if home.matches and away.matches and not world.strengths.are_linked(meeting.home, meeting.away):
        yield (
            f"no chain of matches links {fixture.names[0]} to {fixture.names[1]}, so their leagues are taken "
            "as about equal and the bands are wide"
        )
    for team in (home, away):
        if team.bundled is not None and (team.day or 0.0) < team.bundled:
            date = date_of(team.bundled)
            yield f"this uses the bundled ratings of {date}; `xgstream update` adds newer results"
            break
