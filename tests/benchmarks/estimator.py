"""XGClassifier beside XGBoost, on the same shots."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from tests.benchmarks.harness import Row, best_time, run_process
from tests.real_data import real
from xgstream import feeds
from xgstream.events import ASSISTS, BODIES, SITUATIONS, Play
from xgstream.match.tally import shots_with_leads

FIELDS = ("x", "y", "minute", "body", "situation", "assist", "assisted", "goal")
_WORDS = {"body": BODIES, "situation": SITUATIONS, "assist": ASSISTS}
FIRST_TEST_DAY = "2018-07-20"
_PREDICT = (
    "import pickle, sys, polars; from pathlib import Path;"
    "pickle.loads(Path(sys.argv[1]).read_bytes()).predict_proba(polars.read_parquet(sys.argv[2]))"
)


def split_shots(*files):
    """Return frames of the shots before FIRST_TEST_DAY, and of the rest."""
    rows = [], []
    for record in feeds.load(*files):
        shots, leads = shots_with_leads([event for event in record.events() if isinstance(event, Play)])
        rows[record.match.kickoff >= FIRST_TEST_DAY].extend(
            (*(getattr(shot, name) for name in FIELDS), lead) for shot, lead in zip(shots, leads, strict=True)
        )
    return [pl.DataFrame(part, [*FIELDS, "lead"], orient="row", infer_schema_length=None) for part in rows]


def for_trees(shots):
    """Return the same columns with words as codes, and the distance and angle that trees cannot work out."""
    depth, left = 105 - pl.col("x"), pl.col("y") - 34
    return shots.with_columns(
        *(pl.col(name).cast(pl.Enum(words)).to_physical() for name, words in _WORDS.items() if name in shots),
        distance=(depth**2 + left**2).sqrt(),
        angle=pl.arctan2(7.32 * depth, depth**2 + left**2 - 3.66**2),
    ).cast(pl.Float32)


def xgboost_for(shots):
    """Its default trees are too deep for shots, and score far worse than these."""
    from xgboost import XGBClassifier

    kinds = ["c" if shots.schema.get(name) == pl.String else "q" for name in for_trees(shots).columns]
    return XGBClassifier(
        n_estimators=200, max_depth=4, learning_rate=0.08, enable_categorical=True, feature_types=kinds
    )


def fitting(train, test, columns):
    from sklearn.metrics import log_loss

    from xgstream.estimator import XGClassifier

    shots, goals = train.select(columns), train["goal"].to_numpy()
    ours, theirs, numbers = XGClassifier(), xgboost_for(shots), for_trees(shots).to_numpy()
    seconds, peer = (
        best_time(lambda: ours.fit(shots, goals), 3),
        best_time(lambda: theirs.fit(numbers, goals), 3),
    )
    loss = log_loss(test["goal"], ours.predict_proba(test))
    peer_loss = log_loss(test["goal"], theirs.predict_proba(for_trees(test.select(columns)).to_numpy()))
    assert loss <= peer_loss, (loss, peer_loss)
    size, note = (
        f"{len(train):,} shots, {len(columns)} columns",
        f"log loss {loss:.4f} against {peer_loss:.4f}",
    )
    return Row("`XGClassifier.fit`", "API", size, seconds, "XGBoost", peer, 0.5, note=note)


def predicting(train):
    import pickle

    from xgstream.estimator import XGClassifier

    shots, goals = train.drop("goal"), train["goal"].to_numpy()
    million = shots[np.arange(1_000_000) % len(shots)]
    ours, theirs = (
        XGClassifier().fit(shots, goals),
        xgboost_for(shots).fit(for_trees(shots).to_numpy(), goals),
    )
    seconds = best_time(lambda: ours.predict_proba(million), 2)
    peer = best_time(lambda: theirs.predict_proba(for_trees(million).to_numpy()), 2)
    with tempfile.TemporaryDirectory() as scratch:
        saved, table = Path(scratch) / "model.pickle", Path(scratch) / "shots.parquet"
        saved.write_bytes(pickle.dumps(ours))
        million.write_parquet(table)
        _, peak = run_process([sys.executable, "-c", _PREDICT, saved, table])
    assert peak < 1024, peak
    return Row("`XGClassifier.predict_proba`", "API", "a million shots", seconds, "XGBoost", peer, None, peak)


def measure():
    train, test = split_shots(real("understat"))
    yield fitting(train, test, train.drop("goal").columns)
    yield fitting(train, test, ["x", "y"])
    yield predicting(train)
