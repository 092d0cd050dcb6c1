"""Where the real data lies, for tests and benchmarks. None of it is in the repository."""

import os
import tarfile
import tempfile
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def real(relative):
    """Return a path in the real data. Without it a test is skipped, or fails in CI."""
    path = DATA / relative
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"the real data is not at ../shared/data/{relative}"
        )
    return path


def unpacked(provider):
    """Return the folder of "statsbomb" or "wyscout", unpacked once into a cache."""
    archive = next(real(provider).glob("*.tar.xz"))
    cache = Path(tempfile.gettempdir()) / f"xgstream-{provider}-{archive.stat().st_size}"
    if not cache.exists():
        scratch = Path(tempfile.mkdtemp(dir=cache.parent))
        with tarfile.open(archive) as packed:
            packed.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
            packed.extractall(scratch)
        scratch.rename(cache)
    return cache / provider
