"""URLs as sources: fetched once, polled, or listened to."""

from collections.abc import Iterator, Sequence

from xgstream.feeds.live.lines import Batch, starts_as_push
from xgstream.feeds.live.polling import poll_urls
from xgstream.feeds.live.push import PushStream
from xgstream.feeds.live.versions import Recall
from xgstream.feeds.options import ReadOptions
from xgstream.web.client import Client
from xgstream.web.endpoint import Endpoint, IsStream
from xgstream.web.failures import FetchError
from xgstream.web.keys import Keys, with_environment


def fetch_once(urls: Sequence[str], keys: Keys | None) -> list[bytes]:
    """Return the payloads. A further part, such as a list of shots, may not exist before kick-off."""
    payloads: list[bytes] = []
    with Client(with_environment(keys)) as client:
        for endpoint in [Endpoint(client, url, starts_as_push) for url in urls]:
            try:
                payloads.append(endpoint.fetch())
            except FetchError as error:
                if error.status != 404 or not payloads:
                    raise
    return payloads


def poll(
    urls: Sequence[str],
    keys: Keys | None,
    every: float,
    linger: float,
    options: ReadOptions,
    recall: Recall | None,
) -> Iterator[Batch]:
    try:
        with Client(with_environment(keys)) as client:
            yield from poll_urls(client, urls, every, linger, options, recall)
    except IsStream as found:
        yield from listen(found.url, urls, keys, every, recall)


def listen(
    stream: str, urls: Sequence[str], keys: Keys | None, every: float | None, recall: Recall | None
) -> Iterator[Batch]:
    """Follow a push stream. The other URLs are timelines, to catch up from `every` so many seconds."""
    with Client(with_environment(keys)) as client:
        yield from PushStream(client, stream, [url for url in urls if url != stream], every, recall)
