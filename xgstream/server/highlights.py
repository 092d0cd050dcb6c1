"""Which of a match's updates are worth an alert, and the words for each."""

from typing import NamedTuple

from msgspec import Struct, json

from xgstream import captions

SWING = 0.25  # in a side's chance of winning, since the last alert


class _Chance(Struct):
    mean: float


class _Side(Struct):
    team: str
    goals: int
    red_cards: int


class _Chances(Struct):
    home: _Chance
    away: _Chance
    draw: _Chance | None = None


class _Update(Struct):
    """The part of an update that every release has sent."""

    type: str
    status: str
    period: int
    minute: float
    home: _Side
    away: _Side
    result: _Chances
    qualify: _Chances | None = None
    corrected: bool = False


class Highlight(NamedTuple):
    kind: str  # goal, goal_withdrawn, red_card, red_card_withdrawn or swing
    text: str


class Watcher:
    """Is given one match's updates in order.

    A poller that finds a match under way sends all that has happened, and then the clock. None of that is
    news, and nor is a result that comes with no play before it.
    """

    def __init__(self, polled: bool = False) -> None:
        self._polled = self._catching_up = polled
        self._last_status = "scheduled"
        self._told: _Update | None = None  # at the last alert, or before play

    def see(self, data: bytes) -> Highlight | None:
        now, before = json.decode(data, type=_Update), self._told
        if now.type == "match" and not now.corrected:
            self._catching_up, before = self._polled, None
        bare_result = now.type == "end" and self._last_status == "scheduled"
        is_history = self._catching_up or bare_result or now.status == "scheduled"
        self._catching_up &= now.type != "clock"
        self._last_status = now.status
        if before is None or is_history:
            self._told = now
            return None
        if not (news := _news(before, now)):
            return None
        self._told = now
        score = f"{now.home.team} {now.home.goals}–{now.away.goals} {now.away.team}"
        headline = ", ".join(it.text for it in news)
        when = (
            f"{captions.minute(now.period, now.minute)}. {_chances(now)}" if now.status == "live" else "final"
        )
        return Highlight(news[0].kind, f"{headline[0].upper()}{headline[1:]}: {score}, {when}")


def _news(before: _Update, now: _Update) -> list[Highlight]:
    news = []
    for old, new in (before.home, now.home), (before.away, now.away):
        for kind, change in ("goal", new.goals - old.goals), ("red_card", new.red_cards - old.red_cards):
            what = kind.replace("_", " ")
            if change > 0:
                news.append(Highlight(kind, f"{what} for {new.team}"))
            elif change < 0:
                news.append(Highlight(f"{kind}_withdrawn", f"{what} withdrawn for {new.team}"))
    if news or now.status != "live" or bool(before.qualify) != bool(now.qualify):
        return news
    was, has = before.qualify or before.result, now.qualify or now.result
    gains = (has.home.mean - was.home.mean, now.home.team), (has.away.mean - was.away.mean, now.away.team)
    if max(abs(gain) for gain, _ in gains) < SWING:
        return []
    gain, team = max(gains, key=lambda it: abs(it[0]))
    return [Highlight("swing", f"{team} {'up' if gain > 0 else 'down'} {abs(gain) * 100:.0f} points")]


def _chances(update: _Update) -> str:
    chances = update.qualify or update.result
    named = (update.home.team, chances.home), ("draw", chances.draw), (update.away.team, chances.away)
    listed = ", ".join(f"{name} {captions.percent(chance.mean)}" for name, chance in named if chance)
    return f"{'To go through' if update.qualify else 'Result'}: {listed}"
