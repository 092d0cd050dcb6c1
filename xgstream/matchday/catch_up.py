"""The results of a season so far, which the league table needs and the ratings gain from."""

from collections.abc import Container
from datetime import date, timedelta

from xgstream.errors import InputError, notify
from xgstream.events import End, Event, Play
from xgstream.matchday.day import Day
from xgstream.matchday.providers import Ask, Provider
from xgstream.server.running import Server

_LONGEST_SEASON = timedelta(days=366)


def catch_up(server: Server, provider: Provider, ask: Ask, league: str, followed: Container[str]) -> None:
    """Post the league's results that the server lacks, going on from the date that was last reached."""
    note, day = f"results of {provider.name} {league}", Day.today()
    noted = server.note(note)
    reached = date.fromisoformat(noted.decode()) if noted else day.now.date() - _LONGEST_SEASON
    if reached == day.now.date():
        return
    for when, records in provider.results(ask, league, reached, day):
        for record in sorted(records, key=lambda it: it.match.kickoff or ""):
            id, events = record.match.match, record.events()
            ends = [it for it in events if isinstance(it, End)]
            # Clocks alone give the score after normal time. They go last, so as to raise no alert.
            clocks = [] if any(isinstance(it, Play) for it in events) else events[:-1]
            is_past = record.match.starts and record.match.starts < day.start
            if ends and is_past and id not in followed and not _is_settled(server.events_of(id)):
                try:
                    server.post([record.match, *ends, *clocks])
                except InputError as error:
                    notify(f"the result of {record.match.title} is left out: {error}")
        server.put_note(note, when.isoformat().encode())


def _is_settled(held: list[Event]) -> bool:
    return any(isinstance(it, End) for it in held)
