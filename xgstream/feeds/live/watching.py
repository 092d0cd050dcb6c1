"""Files that are rewritten with the whole match each time."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from xgstream.errors import InputError, notify
from xgstream.feeds.documents import find
from xgstream.feeds.live.lines import Batch
from xgstream.feeds.live.replies import Replies
from xgstream.feeds.live.snapshots import Snapshots
from xgstream.feeds.live.versions import Recall
from xgstream.feeds.options import ReadOptions


def watch_files(
    paths: Sequence[Path], every: float, options: ReadOptions, recall: Recall | None = None
) -> Iterator[Batch]:
    """Yield what each rewriting of the files adds, for ever."""

    def written() -> float:
        return max(path.stat().st_mtime for path in paths)

    replies, told = Replies(str(paths[0]), options, now=written), Snapshots(recall)
    causes = ["", ""]
    while True:
        try:
            reading = replies.read([next(find(path)).read() for path in paths])
        except (InputError, FileNotFoundError) as error:
            cause = str(error)
            if causes[0] != causes[1] == cause:  # once only, and not for a file caught half written
                notify(f"{error}; waiting for it to change")
        else:
            cause = ""
            yield reading.news(told)
        causes = [causes[1], cause]
        time.sleep(every)
