"""URLs as sources: fetched once, polled, or listened to."""

from collections.abc import Callable, Iterator, Sequence

from xgstream.feeds.live import push
from xgstream.feeds.live.lines import Batch, starts_as_push
from xgstream.feeds.live.versions import Recall
from xgstream.web.client import Client
from xgstream.web.endpoint import Endpoint, IsStream
from xgstream.web.failures import FetchError
from xgstream.web.keys import Keys, with_environment


def batches(
    read: Callable[[Client], Iterator[Batch]],
    urls: Sequence[str],
    keys: Keys | None,
    every: float | None,
    recall: Recall | None,
) -> Iterator[Batch]:
    """Yield what `read` does, unless a URL proves to be a push stream. The others are then its timelines."""
    with Client(with_environment(keys)) as client:
        try:
            yield from read(client)
        except IsStream as stream:
            client.closed.set()  # which ends any polling, and leaves the stream open
            with Client(with_environment(keys)) as listener:
                yield from push.PushStream(listener, stream, urls, every or push.CATCH_UP_SECONDS, recall)


def fetch_once(client: Client, urls: Sequence[str]) -> list[bytes]:
    """Return the payloads. A further part, such as a list of shots, may not exist before kick-off."""
    payloads: list[bytes] = []
    for endpoint in [Endpoint(client, url, starts_as_push) for url in urls]:
        try:
            payloads.append(endpoint.fetch())
        except FetchError as error:
            if error.status != 404 or not payloads:
                raise
    return payloads
