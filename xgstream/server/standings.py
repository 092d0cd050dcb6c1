"""League tables as they stand. Each takes a simulation, so viewers share it until the league moves on."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from msgspec import json

from xgstream.match.live import LiveMatch
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.server.replica import Replica

_TABLES_KEPT = 256
_FRESH_MINUTES = 5  # of play in which no score or card changes
_SIMULATOR = ThreadPoolExecutor(1, "standings")  # one at a time, which leaves the feed its share


class Standings:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._tables: dict[tuple[str, int, int], tuple[object, asyncio.Future[bytes]]] = {}

    async def of(self, competition: str, top: int, relegated: int) -> bytes:
        """Return a league's table as JSON, or raise `InputError` if it has none."""
        async with self._replica.lock:  # so that the model holds nothing that is not yet durable
            model, key = self._replica.tracker.model, (competition, top, relegated)
            matches = [it.match for it in self._replica.board.shown.values() if it.received]
            situation = [_situation(it.fold()) for it in matches if it.header.competition == competition]
            seen, table = self._tables.pop(key, (None, None))
            if table is None or seen != (model.matches, situation):
                table = asyncio.wrap_future(_SIMULATOR.submit(_simulate, model.copy(), matches, *key))
            self._tables[key] = (model.matches, situation), table
            if len(self._tables) > _TABLES_KEPT:
                del self._tables[next(iter(self._tables))]
        return await asyncio.shield(table)


def _situation(state: MatchState) -> object:
    period, minute = state.tally.now
    return state.header, state.status, state.goals, state.tally.red_cards, period, minute // _FRESH_MINUTES


def _simulate(model: Model, matches: list[LiveMatch], competition: str, top: int, relegated: int) -> bytes:
    from xgstream.league import as_it_stands

    states = [match.fold() for match in matches if not match.log.end]
    return json.encode(as_it_stands(model, states, competition, top=top, relegated=relegated))
